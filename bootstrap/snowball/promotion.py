"""Which extracted facts become known facts, and how consistent the extractions are."""

from __future__ import annotations

import polars as pl

from bootstrap.joint.settings import Loop
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.values import agreeing, with_keys

# One value, such as "American", may take this share of a type's places in a round.
SHARE_OF_ONE_VALUE = 0.05
# With fewer pairs of extractions than this to compare, consistency is mostly chance.
FEWEST_COMPARISONS = 100

_FACT = ["identity", "type", "form"]


def promote(pool: pl.DataFrame, knowledge: Knowledge, rules: Loop, seed: int) -> pl.DataFrame:
    """New facts that are confident or agreed on, have no rival, and fit within their type's cap."""
    by_document = pool.sort("probability", "block", "value", descending=True).unique(
        [*_FACT, "document"], keep="first", maintain_order=True
    )
    facts = by_document.group_by(_FACT, maintain_order=True).agg(
        pl.first("kind", "value", "probability", "block"),
        documents=(pl.col("probability") >= rules.agreed_confidence).sum(),
    )
    single = knowledge.is_single
    rivals = _coarse_form().n_unique().over("identity", "type") > 1
    facts = facts.filter(
        (pl.col("probability") >= rules.confidence) | (pl.col("documents") > 1), ~(single & rivals)
    )
    facts = _unknown(facts, knowledge)
    # The most confident facts teach the least, so among those that qualify the lot decides.
    facts = facts.sort(
        pl.col("documents") < 2,
        pl.col("identity").hash(seed),
        "type",
        -pl.col("form").str.len_chars().cast(pl.Int32),
        "form",
    )
    place = pl.int_range(pl.len())
    return (
        facts.filter(~single | (place.over("identity", "type") == 0))
        .filter(place.over("type", "form") < SHARE_OF_ONE_VALUE * rules.facts_per_type)
        .filter(place.over("type") < rules.facts_per_type)
        .sort(_FACT)
    )


def consistency(pool: pl.DataFrame, knowledge: Knowledge) -> float | None:
    """How often two blocks that give a person's single-valued fact give the same value.

    It needs no labels and falls as precision does, though namesakes and a town given beside its country
    keep it below the true precision.
    """
    claims = pool.filter(knowledge.is_single)
    claims = claims.select("identity", "type", "block", value=_coarse_form()).unique()
    blocks = pl.col("block").n_unique().over("identity", "type")
    repeated = claims.filter(blocks > 1).with_columns(agreed=pl.len().over("identity", "type", "value") > 1)
    verdicts = repeated.group_by("identity", "type", "block").agg(pl.any("agreed"))["agreed"]
    return int(verdicts.sum()) / len(verdicts) if len(verdicts) >= FEWEST_COMPARISONS else None


def _coarse_form() -> pl.Expr:
    """A year does not contradict a day within it."""
    return pl.when(pl.col("kind") == "date").then(pl.col("form").str.extract(r"^(-?\d{4})")).otherwise("form")


def _unknown(facts: pl.DataFrame, knowledge: Knowledge) -> pl.DataFrame:
    """Without what is known to be right or wrong, and what cannot be assigned to one of several namesakes."""
    namesakes = knowledge.entities.filter(pl.len().over("identity") > 1)
    keyed = with_keys(facts).join(knowledge.entities, on="identity")
    repeats = agreeing(keyed.join(knowledge.keys, on=["entity", "type", "key"]))
    settled = knowledge.facts.filter("correct", knowledge.is_single).join(knowledge.entities, on="entity")
    return (
        facts.join(namesakes, on="identity", how="anti")
        .join(repeats, on=_FACT, how="anti")
        .join(settled, on=["identity", "type"], how="anti")
    )
