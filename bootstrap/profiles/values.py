"""A person's mentions of facts, merged into values with one probability each."""

from __future__ import annotations

import polars as pl

from bootstrap.fact_types import FactTypes
from bootstrap.snowball.values import folded

# A rival this unlikely, beside a value this likely, is taken for a misreading and not for a conflict.
DOUBTFUL, ESTABLISHED = 0.7, 0.9

_INSTITUTION = r"\b(?:university|college|school|party|inc|ltd|company|corporation|records)\b"
_SOURCE = ("block", "source", "title", "start", "end", "probability", "sentence", "sentence_start")
_FACT = ["person", "type", "key"]


def types_of_kind(fact_types: FactTypes, kind: str) -> pl.Expr:
    return pl.col("type").is_in([name for name, known in fact_types.items() if known.values[:1] == (kind,)])


def with_value_keys(facts: pl.DataFrame, fact_types: FactTypes) -> pl.DataFrame:
    """Add a ``key`` to ``type``, ``value`` and ``normalized`` that is equal for spellings of one value."""
    # "Ulm, Germany" is "Ulm", and "the University of Leiden" is "Leiden University".
    value = pl.col("value")
    opening = pl.when(types_of_kind(fact_types, "place")).then(value.str.split(",").list.first())
    spelt = facts.select(text=opening.otherwise(value))
    words = folded(pl.col("text")).str.replace(r"^(university|college) (?:of|at) (\w+)$", "$2 $1")
    keys = spelt.unique().with_columns(key=pl.when(words != "").then(words).otherwise("text"))
    key = spelt.join(keys, on="text", how="left", maintain_order="left")["key"]
    return facts.with_columns(
        key=pl.coalesce(pl.when(types_of_kind(fact_types, "date")).then("normalized"), key)
    )


def merge_facts(found: pl.DataFrame, fact_types: FactTypes) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The merged facts, and ``found`` with the ``key`` of the fact that each mention supports.

    A value's probability is the noisy-or 1 - prod(1 - p) over distinct sentences, so copies count once.
    Rival values of a single-valued type are marked as a conflict and share that probability in
    proportion to their support, the sum of p.
    """
    probability = pl.col("probability")
    found = with_value_keys(found, fact_types).with_columns(spelling="key")
    found = _generalised(found, fact_types).sort("probability", descending=True, maintain_order=True)
    repeated = pl.when(pl.len().over(_FACT) > 1).then("sentence")
    found = found.with_columns(copy=repeated.str.to_lowercase().str.replace_all(r"\W+", "").hash())
    counted = pl.struct(*_FACT, "copy").is_first_distinct()
    # The fullest date or place is shown; of other spellings, the likeliest.
    exact = pl.col("spelling") == pl.col("key")
    detail = pl.when(types_of_kind(fact_types, "place")).then(pl.col("value").str.count_matches(","))
    facts = (
        found.with_columns(
            support=probability * counted,
            doubt=(1 - probability * counted).log(),
            rank=exact.cast(pl.Int32) * (1 + detail.otherwise(0).cast(pl.Int32)),
            sources=pl.struct(_SOURCE),
        )
        .group_by(_FACT, maintain_order=True)
        .agg(
            pl.col("value", "normalized").get(pl.col("rank").arg_max()),
            pl.col("support", "doubt").sum(),
            "sources",
            first=pl.col("order").min(),
        )
        .with_columns(probability=1 - pl.col("doubt").exp())
    )
    return _with_conflicts(facts, fact_types).drop("doubt"), found


def _generalised(found: pl.DataFrame, fact_types: FactTypes) -> pl.DataFrame:
    """Give a short form the key of the fuller value that it stands for: "1879" of "1879-03-14"."""
    key, value = pl.col("key"), pl.col("value")
    values = found.select(*_FACT, "value", "probability", "block", "start", "end")
    values = values.filter(key.n_unique().over("person", "type") > 1)
    dates, people, places, bodies = (
        values.filter(types_of_kind(fact_types, kind)) for kind in ("date", "person", "place", "organization")
    )
    words = key.str.split(" ")
    first, last = words.list.first(), words.list.last()
    # Text gives the town before the country, so a place that directly follows another encloses it.
    follows = (pl.col("block").shift(-1) == pl.col("block")) & (
        pl.col("person").shift(-1) == pl.col("person")
    )
    follows &= (pl.col("start").shift(-1) - pl.col("end")).is_between(0, 30)
    forms = [
        *(dates.with_columns(short=key.str.extract(part)) for part in (r"^(-?\d+)-", r"^(-?\d+-\d+)-")),
        *(people.with_columns(short=part) for part in (first, last, first + " " + last)),
        people.with_columns(short=words.list.head(2).list.join(" ")),
        places.with_columns(short=value.str.split(","))
        .explode("short")
        .with_columns(folded(pl.col("short"))),
        places.with_columns(
            short=pl.when(follows & (pl.col("type").shift(-1) == pl.col("type"))).then(key.shift(-1))
        ),
        bodies.with_columns(short=key.str.replace_all(_INSTITUTION, "").str.strip_chars()),
        bodies.with_columns(short=folded(value.str.split(",").list.first())),
    ]
    fuller = (
        pl.concat(forms)
        .filter(pl.col("short") != key)
        .group_by("person", "type", "short", "key")
        .agg(pl.col("probability").sum().round(6))
        .sort("probability", "key", descending=True)
        # "Smith" beside two Smiths stays as it is, but a year goes to the likelier of two days in it.
        .filter(types_of_kind(fact_types, "date") | (pl.len().over("person", "type", "short") == 1))
        .unique(["person", "type", "short"], keep="first")
        .select("person", "type", key="short", fuller="key")
    )
    # A second step leads from a year through its month to the day.
    for _ in range(2):
        found = found.join(fuller, on=_FACT, how="left", maintain_order="left")
        found = found.with_columns(key=pl.coalesce("fuller", "key")).drop("fuller")
    return found


def _with_conflicts(facts: pl.DataFrame, fact_types: FactTypes) -> pl.DataFrame:
    single = pl.col("type").is_in([name for name, known in fact_types.items() if known.single])
    probability, support, rivals = pl.col("probability"), pl.col("support"), ("person", "type")
    vague = pl.col("normalized").is_null()  # a date without a year
    outdone = (probability < DOUBTFUL) & (probability.max().over(rivals) >= ESTABLISHED)
    facts = facts.filter(~single | ~(outdone | (vague & ~vague.all().over(rivals))))
    return facts.with_columns(
        unrivalled=probability,
        conflict=single & (pl.len().over(rivals) > 1),
        probability=pl.when(single)
        .then(probability * support / support.sum().over(rivals))
        .otherwise(probability),
    )
