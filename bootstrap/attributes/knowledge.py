"""What is known of other people: transitive voting (section 7.1) and correlations (section 9.1)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from bootstrap.attributes.domains import ATTRIBUTES, LISTED, SLOT, VALUE, match_key, standard_value
from bootstrap.corpus.seeds import Seed, read_seeds
from bootstrap.fact_types import read_fact_types
from bootstrap.text.names import name_key
from mln.files import PathArgument

# ``row`` tells namesakes apart, and ``name`` is a `name_key`.
KNOWLEDGE = pl.Schema({"row": pl.Int32, "name": pl.String, "attribute": pl.String, "value": pl.String})
TRIPLE = ["nationality", "birth_place", "religion"]
CORRELATED = [
    ("birth_place", "nationality"),
    ("nationality", "religion"),
    ("occupation", "religion"),
    ("occupation", "nationality"),
]
LEAST_AFFINITY = 0.7  # weaker pairs, which include all those seen once, are left out of the table


def values_of(seed: Seed) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for fact in seed.facts:
        if fact.correct and fact.type in ATTRIBUTES:
            values.setdefault(fact.type, []).extend(
                [fact.value, *fact.aliases * (fact.type == "birth_place")]
            )
    return values


def knowledge_table(people: Iterable[tuple[str, Mapping[str, Sequence[str]]]]) -> pl.DataFrame:
    """A table of ``KNOWLEDGE`` from pairs of a name and its values by attribute."""
    rows = [
        (row, key, attribute, standard_value(attribute, value))
        for row, (key, attributes) in enumerate((name_key(name), values) for name, values in people)
        for attribute in ATTRIBUTES
        for value in attributes.get(attribute, ())
    ]
    return pl.DataFrame(rows, KNOWLEDGE, orient="row").unique(maintain_order=True)


def read_knowledge(path: PathArgument) -> pl.DataFrame:
    """A table of people, from a file in any form that seeds take."""
    return knowledge_table((seed.person, values_of(seed)) for seed in read_seeds(path, read_fact_types()))


def known_neighbours(
    neighbours: pl.DataFrame, subjects: pl.DataFrame, knowledge: pl.DataFrame
) -> pl.DataFrame:
    """The values that the table gives for the people whom each article names, other than its subject."""
    written = neighbours["name"].unique()
    keys = pl.Series(map(name_key, written), dtype=pl.String)
    return (
        neighbours.with_columns(pl.col("name").replace(written, keys))
        .join(subjects, on=["article", "name"], how="anti")
        .join(knowledge.filter(pl.col("attribute").is_in(LISTED)), on="name")
    )


def described_neighbours(mentions: pl.DataFrame) -> pl.DataFrame:
    """The values that an article itself gives for other people: "the French painter Paul Signac"."""
    described = mentions.filter(
        "of_neighbour", pl.col("attribute") != "gender", pl.col("attribute").is_in(LISTED)
    )
    return described.select(*VALUE, name=pl.col("last").cast(pl.String))


def score_transitive(neighbours: pl.DataFrame) -> pl.DataFrame:
    """P(v | A, S) = neighbours with the value v / neighbours for whom the attribute is known."""
    voters = neighbours.with_columns(voters=pl.col("name").n_unique().over(SLOT))
    return voters.group_by(VALUE).agg(score=pl.col("name").n_unique() / pl.col("voters").first())


def _keys(knowledge: pl.DataFrame, attribute: str, column: str) -> pl.DataFrame:
    rows = knowledge.filter(attribute=attribute)
    return rows.select("row", "name", match_key(pl.col("value")).alias(column)).unique()


def triples(knowledge: pl.DataFrame) -> pl.DataFrame:
    """Each (nationality, birthplace, religion) that someone has, with their ``name``."""
    first, second, third = (_keys(knowledge, attribute, attribute) for attribute in TRIPLE)
    return first.join(second, on=["row", "name"]).join(third, on=["row", "name"]).drop("row")


def fit_affinity(knowledge: pl.DataFrame) -> pl.DataFrame:
    """For pairs of values, log((people with both + 1) / (the number expected if independent + 1))."""
    tables = []
    for one, other in CORRELATED:
        pairs = _keys(knowledge, one, "key").join(_keys(knowledge, other, "other_key"), on="row")
        left, right = (
            pairs.group_by(key).agg(pl.col("row").n_unique().alias(f"{key}_people"))
            for key in ("key", "other_key")
        )
        expected = pl.col("key_people") * pl.col("other_key_people") / pairs["row"].n_unique()
        tables.append(
            left.filter(pl.col("key_people") > 1)
            .join(right, how="cross")
            .join(pairs.group_by("key", "other_key").len(), on=["key", "other_key"], how="left")
            .select(
                attribute=pl.lit(one),
                key="key",
                other=pl.lit(other),
                other_key="other_key",
                affinity=((pl.col("len").fill_null(0) + 1) / (expected + 1)).log().round(2),
            )
            .filter(pl.col("affinity").abs() >= LEAST_AFFINITY)
        )
    return pl.concat(tables).sort(pl.all())
