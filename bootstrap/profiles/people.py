"""From the mentions of whole families to their rows of people.jsonl."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

import polars as pl

from bootstrap.attributes.implicit import infer_attributes
from bootstrap.fact_types import FactTypes
from bootstrap.profiles.corrections import Corrections
from bootstrap.profiles.namesakes import separate
from bootstrap.profiles.naming import with_name_groups
from bootstrap.profiles.ranking import choose_blocks
from bootstrap.profiles.records import BIOGRAPHICAL, slug
from bootstrap.profiles.values import DOUBTFUL, merge_facts, with_value_keys
from bootstrap.text.names import same_person

STRAY_FACTS = 3  # what a lone word needs, besides a biography block, to be taken for a whole name
TELLING_BLOCK = 0.8  # a block less surely biographical is no ground for a guess
_FACT_FIELDS = ("type", "value", "normalized", "probability", "conflict", "inferred", "reviewed", "sources")


class Described(NamedTuple):
    lines: bytes
    people: int
    corrections: set[int]  # those that found their person


@dataclass(frozen=True)
class Describer:
    """A pure function of one partition, so that workers can run it."""

    fact_types: FactTypes
    corrections: Corrections | None
    person: str | None
    infer: Sequence[str]

    def __call__(self, mentions: pl.DataFrame) -> Described:
        mentions = identify(mentions, self.person)
        people, used = _names(mentions), set[int]()
        facts, found = merge_facts(mentions, self.fact_types)
        biographies = choose_blocks(*biography_candidates(mentions, facts, found))
        facts = facts.with_columns(inferred=False, reviewed=False)
        if self.infer:
            guesses = _inferred(biographies, facts, self.fact_types, self.infer)
            facts = pl.concat([facts, guesses], how="diagonal_relaxed")
        if self.corrections:
            facts, used = self.corrections.apply_to_people(facts, found, people)
        people = self._worth_a_profile(self._assembled(people, facts, biographies))
        lists = pl.col("facts", "biography").fill_null([])
        people.select(_ids(people), "name", "aliases", lists, "blocks").write_ndjson(lines := io.BytesIO())
        return Described(lines.getvalue(), len(people), used)

    def _assembled(
        self, people: pl.DataFrame, facts: pl.DataFrame, biographies: pl.DataFrame
    ) -> pl.DataFrame:
        types = pl.Enum(list(dict.fromkeys([*self.fact_types, *facts["type"].unique().sort()])))
        # Values about as well attested as each other stay in the order of the text.
        support = (
            pl.when("conflict")
            .then(pl.col("probability").round(6))
            .otherwise((2 * pl.col("support")).round())
        )
        facts = facts.sort(pl.col("type").cast(types), ~pl.col("reviewed"), -support, "first", "key")
        facts = facts.with_columns(pl.col("probability").round(6), pl.col("sources").fill_null([]))
        bio = pl.col("bio").cast(pl.Float64).round(6)
        passage = pl.struct("block", "source", "title", "text", start="text_start", probability=bio)
        for name, rows, record in (
            ("facts", facts, pl.struct(_FACT_FIELDS)),
            ("biography", biographies, passage),
        ):
            lists = rows.select("person", record.alias(name)).group_by("person").agg(name)
            people = people.join(lists, on="person", how="left", maintain_order="left")
        return people

    def _worth_a_profile(self, people: pl.DataFrame) -> pl.DataFrame:
        facts, told = pl.col("facts").list.len().fill_null(0), pl.col("biography").is_not_null()
        if self.person is not None:
            return people.filter(~pl.col("stray") | told | (facts > 0))
        sure = pl.col("facts").list.first().struct.field("probability") >= DOUBTFUL
        enough = pl.when("stray").then(told & (facts >= STRAY_FACTS)).otherwise(told | (facts > 1) | sure)
        return people.filter(enough | pl.col("given"))


def identify(mentions: pl.DataFrame, person: str | None = None) -> pl.DataFrame:
    """Add to each mention its ``person``: the ``order`` of that person's first mention."""
    if person is not None:
        labels = [label for label in mentions["label"].unique() if same_person(label, person)]
        mentions = mentions.filter(pl.col("label").is_in(labels))
    mentions = with_name_groups(mentions)
    if person is None:
        says_something = pl.col("facts").is_not_null() | pl.col("text").is_not_null()
        mentions = mentions.filter(says_something.any().over("group"))
    return mentions.with_columns(person=separate(mentions)).with_columns(
        person=pl.col("order").min().over("person")
    )


def biography_candidates(
    mentions: pl.DataFrame, facts: pl.DataFrame, found: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The arguments of `choose_blocks`, from the results of `merge_facts`."""
    blocks = mentions.select(
        "person", "order", "bio", "text", "context", "block", "source", "title", "text_start"
    )
    numbered = facts.select("person", "type", "key", "probability").with_row_index("fact")
    stated = found.select("person", "type", "key", "order").join(numbered, on=["person", "type", "key"])
    return blocks.filter(pl.col("bio") >= BIOGRAPHICAL), stated.select("order", "fact", "probability")


def _names(mentions: pl.DataFrame) -> pl.DataFrame:
    """Each person's blocks and names: that given with a block, else a page's title, else the commonest."""
    rank = pl.col("given") * 2e9 + pl.col("subject") * 1e9 + pl.len().over("person", "label")
    full = pl.col("name").str.contains(" ", literal=True)
    return (
        mentions.select(
            "person",
            "block",
            "given",
            "stray",
            "clan",
            label=pl.when("given").then("name").otherwise("label"),
            alias=pl.when(full).then("name"),
            rank=rank + pl.col("label").str.len_chars() / 1e3,
        )
        .group_by("person")
        .agg(
            pl.col("given").any(),
            pl.col("stray", "clan").first(),
            name=pl.col("label").get(pl.col("rank").arg_max()),
            aliases=pl.col("alias").drop_nulls().unique(maintain_order=True),
            blocks=pl.col("block").unique(maintain_order=True),
        )
        .with_columns(pl.col("aliases").list.set_difference(pl.concat_list("name")).list.sort())
        .sort("clan", "person")
    )


def _ids(people: pl.DataFrame) -> pl.Series:
    """Safe file names that stay the same while a person's name and first block do."""
    rows = people.select("name", pl.col("blocks").list.first()).with_columns(
        twin=pl.int_range(pl.len()).over("name", "blocks")
    )
    ids = []
    for name, block, twin in rows.iter_rows():
        stem = slug(name)
        mark = blake2b(f"{name}\n{block}\n{twin}".encode(), digest_size=4 if len(stem) > 7 else 8)
        ids.append(f"{stem}-{mark.hexdigest()}")
    return pl.Series("id", ids, pl.String)


def _inferred(
    biographies: pl.DataFrame, facts: pl.DataFrame, fact_types: FactTypes, wanted: Sequence[str]
) -> pl.DataFrame:
    """Guesses at the ``wanted`` attributes, for the people whose text does not state them."""
    stated = facts.select("person", "type").filter(pl.col("type").is_in(wanted)).unique()
    complete = stated.group_by("person").len().filter(len=len(set(wanted)))
    texts = (
        biographies.filter(pl.col("bio") >= TELLING_BLOCK)
        .select("person", "text")
        .join(complete, on="person", how="anti", maintain_order="left")
    )
    guesses = infer_attributes(texts["text"].to_list(), texts["person"].to_numpy(), wanted).select(
        "value",
        person="owner",
        type="attribute",
        normalized="value",
        probability="confidence",
        support="confidence",
        conflict=False,
        inferred=True,
        reviewed=False,
    )
    return with_value_keys(guesses.join(stated, on=["person", "type"], how="anti"), fact_types)
