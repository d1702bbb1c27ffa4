"""A user's verdicts on facts, applied to each batch's facts and again to the merged profiles."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from bootstrap.corpus.seeds import read_seeds
from bootstrap.fact_types import FactTypes
from bootstrap.joint.model import Summary
from bootstrap.profiles.naming import name_parts, origins
from bootstrap.profiles.records import Rejected
from bootstrap.profiles.values import types_of_kind, with_value_keys
from bootstrap.text.dates import normalize_date
from bootstrap.text.names import parse_name, same_person
from mln.files import PathArgument

_ROW = {
    **dict.fromkeys(["whose", "type", "value", "normalized", "about"], pl.String),
    "correct": pl.Boolean,
}
_FACT = ["person", "type", "key"]


def read_corrections(path: PathArgument, fact_types: FactTypes) -> Corrections:
    """The marked and added rows of a facts sheet, or of any seeds file."""
    rows = []
    for seed in read_seeds(path, fact_types):
        # One row's block says which namesake all of a record's rows are about.
        block = next((fact.block for fact in seed.facts if fact.block), None)
        rows += [
            (
                seed.person,
                fact.type,
                fact.value,
                normalize_date(fact.value),
                fact.block or block,
                fact.correct,
            )
            for fact in seed.facts
        ]
    table = pl.DataFrame(rows, _ROW, orient="row").with_row_index("correction")
    normalized = pl.when(types_of_kind(fact_types, "date")).then("normalized").otherwise("value")
    table = with_value_keys(table.with_columns(normalized=normalized), fact_types)
    return Corrections(table, fact_types)


@dataclass(frozen=True)
class Corrections:
    rows: pl.DataFrame  # correction, whose, type, value, normalized, key, about (a block's id), correct
    fact_types: FactTypes

    def apply(self, summary: Summary, batch: pl.DataFrame) -> Summary:
        """The summary without the facts marked wrong, and with probability 1 for those marked right."""
        facts = summary.facts.with_columns(with_value_keys(summary.facts, self.fact_types)["key"])
        facts = facts.with_row_index("row")
        pairs = facts.join(self.rows, on=["type", "key"])
        pairs = pairs.filter(pl.col("about").is_null() | (pl.col("about") == pl.col("block")))
        pairs = pairs.join(origins(batch), on="block").sort("correction")
        names = pairs.select("person", "whose", "title", "about").iter_rows()
        verdicts = pairs.filter(pl.Series([_is_about(*row) for row in names], dtype=pl.Boolean))
        verdicts = verdicts.select("row", "correct").unique("row", keep="last")
        facts = facts.join(verdicts, on="row", how="left", maintain_order="left")
        facts = facts.filter(pl.col("correct").fill_null(True)).with_columns(
            probability=pl.when("correct").then(1.0).otherwise("probability")
        )
        return summary._replace(facts=facts.select(summary.facts.columns))

    def apply_to_people(
        self, facts: pl.DataFrame, found: pl.DataFrame, people: pl.DataFrame
    ) -> tuple[pl.DataFrame, set[int]]:
        """Merged facts after the corrections, and the numbers of the corrections that found their person.

        A value marked right is certain, and ends the rivals of a single-valued type.
        """
        verdicts = self._with_people(people)
        # "Harvard" is a verdict on "Harvard University" if the two were merged; a year is none on a day.
        spellings = found.filter(~types_of_kind(self.fact_types, "date")).select(
            "person", "type", key="spelling", merged="key"
        )
        verdicts = verdicts.join(spellings.unique(), on=_FACT, how="left")
        verdicts = verdicts.with_columns(key=pl.coalesce("merged", "key"))
        verdicts = verdicts.join(facts.select(*_FACT, known=True), on=_FACT, how="left")
        certain = pl.len().over("correction") == 1
        verdicts = verdicts.filter(certain | pl.col("known") | ~pl.col("correct"))
        used = set(verdicts["correction"])
        verdicts = verdicts.sort("correction").unique(_FACT, keep="last", maintain_order=True)

        added = verdicts.filter("correct", pl.col("known").is_null())
        added = added.select(*_FACT, "value", "normalized", first="correction", support=1.0)
        facts = pl.concat([facts, added], how="diagonal_relaxed")
        facts = facts.join(verdicts.select(*_FACT, "correct"), on=_FACT, how="left")
        right, rivals = pl.col("correct").fill_null(False), ("person", "type")
        single = pl.col("type").is_in([name for name, known in self.fact_types.items() if known.single])
        displaced = (single | pl.col("inferred")) & ~right & right.any().over(rivals)
        facts = facts.filter(pl.col("correct").fill_null(True), ~displaced)
        conflict = pl.col("conflict").fill_null(False) & (pl.len().over(rivals) > 1)
        # A value whose only rival was struck out has its own probability again.
        own = pl.when(conflict).then("probability").otherwise(pl.coalesce("unrivalled", "probability"))
        return facts.with_columns(
            reviewed=right,
            inferred=pl.col("inferred").fill_null(False) & ~right,
            conflict=conflict,
            probability=pl.when(right).then(1.0).otherwise(own),
        ), used

    def _with_people(self, people: pl.DataFrame) -> pl.DataFrame:
        """Each correction with every ``person`` whom it can be about."""
        names = pl.concat(
            [
                people.select("person", "name", own=True),
                people.select("person", name="aliases", own=False).explode("name").drop_nulls(),
            ]
        )
        names = names.with_columns(name_key=name_parts(names["name"])["key"])
        rows = self.rows.with_columns(name_key=name_parts(self.rows["whose"])["key"])
        pairs = rows.join(names.drop("name"), on="name_key")
        blocks = people.select("person", about="blocks").join(pairs, on="person", how="semi").explode("about")
        pairs = pairs.join(blocks.with_columns(holds=True), on=["person", "about"], how="left")
        fit = 2 * pl.col("holds").fill_null(False).cast(pl.Int8) + pl.col("own")
        # If the block is gone from the corpus, a name that only one person has still serves.
        alone = pl.col("person").n_unique().over("correction") == 1
        located = pl.col("about").is_null() | pl.col("holds") | alone
        return pairs.filter(located, fit == fit.max().over("correction")).unique(["correction", "person"])

    def rejected(self) -> list[Rejected]:
        rows = self.rows.unique(["whose", "type", "key", "about"], keep="last", maintain_order=True)
        wrong = rows.filter(~pl.col("correct")).select("type", "value", person="whose", block="about")
        return [Rejected(**row) for row in wrong.iter_rows(named=True)]

    def report(self, used: Collection[int]) -> str | None:
        """What to tell the user of the corrections that could not be applied."""
        rows = self.rows.filter(~pl.col("correction").is_in(list(used)), "correct")
        if rows.is_empty():
            return None
        names = ", ".join(rows["whose"].unique(maintain_order=True).head(5))
        return (
            f"{len(rows):,} corrections were not applied, as nobody or several people have the name "
            f"({names}); check its spelling, or give one of the person's blocks in the `block` column"
        )


def _is_about(name: str, whose: str, title: str | None, block: str | None) -> bool:
    """A lone "Smith" takes Ann Smith's corrections only on her page or in the block that they name."""
    if not same_person(name, whose):
        return False
    full = len(parse_name(name).words) > 1 and len(parse_name(whose).words) > 1
    return full or name == whose or block is not None or (title is not None and same_person(title, whose))
