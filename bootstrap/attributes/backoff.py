"""The paper's combination: back-off (section 8), then filters by correlation and age (section 9)."""

from __future__ import annotations

import polars as pl

from bootstrap.attributes.domains import DATES, SLOT, VALUE, match_key
from bootstrap.attributes.knowledge import TRIPLE
from bootstrap.attributes.observations import judge
from bootstrap.attributes.proposals import PAPER_MODELS

YOUNGEST, OLDEST = 25, 100
ALTERNATIVES = 3  # values of each attribute that a filter may fall back on


def fit_order(proposals: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """Each model's stand-alone precision on held-out seeds, as right / (answered + 1)."""
    best = judge(proposals.filter(pl.col("model").is_in(PAPER_MODELS), place=1), truth)
    precision = (pl.col("right").sum() / (pl.len() + 1)).round(4)
    table = best.group_by("attribute", "model").agg(precision=precision)
    return table.sort("attribute", "precision", "model", descending=[False, True, False])


def back_off(order: pl.DataFrame, proposals: pl.DataFrame) -> pl.DataFrame:
    """The values of the most precise model that has any, then those of the next, scored by its precision."""
    return (
        proposals.join(order, on=["attribute", "model"])
        .sort(*SLOT, "precision", "model", "place", descending=[False, False, True, False, False])
        .unique(VALUE, keep="first", maintain_order=True)
        .select(*VALUE, "model", score="precision", place=pl.int_range(1, pl.len() + 1).over(SLOT))
    )


def year(date: pl.Expr) -> pl.Expr:
    return date.str.extract(r"^(-?\d+)").cast(pl.Int32)


def filter_by_age(ranked: pl.DataFrame) -> pl.DataFrame:
    """Keep the best pair of dates that gives an age from 25 to 100; with none, drop the death date."""
    pairs = _tuples(ranked, list(DATES))
    age = year(pl.col("death_date")) - year(pl.col("birth_date"))
    likely = pairs.filter(age.is_between(YOUNGEST, OLDEST))
    impossible = pairs.join(likely, on="article", how="anti").select(
        "article", attribute=pl.lit("death_date")
    )
    return _keep_best(ranked, likely, list(DATES)).join(
        impossible, on=SLOT, how="anti", maintain_order="left"
    )


def filter_by_correlation(
    ranked: pl.DataFrame, attested: pl.DataFrame, subjects: pl.DataFrame
) -> pl.DataFrame:
    """Keep the best (nationality, birthplace, religion) that someone else in ``attested`` has, if any."""
    keys = [f"{attribute}_key" for attribute in TRIPLE]
    tuples = _tuples(ranked, TRIPLE).with_columns(match_key(pl.col(TRIPLE)).name.suffix("_key"))
    found = tuples.join(attested, left_on=keys, right_on=TRIPLE)
    return _keep_best(ranked, found.join(subjects, on=["article", "name"], how="anti"), TRIPLE)


def _tuples(ranked: pl.DataFrame, attributes: list[str]) -> pl.DataFrame:
    """Every combination of an article's leading values, with the sum of their places as its ``cost``."""
    tuples = ranked.select(pl.col("article").unique(), cost=0)
    for attribute in attributes:
        values = ranked.filter(pl.col("place") <= ALTERNATIVES, attribute=attribute)
        tuples = tuples.join(
            values.select("article", "place", pl.col("value").alias(attribute)), on="article"
        )
        tuples = tuples.with_columns(pl.col("cost") + pl.col("place")).drop("place")
    return tuples


def _keep_best(ranked: pl.DataFrame, tuples: pl.DataFrame, attributes: list[str]) -> pl.DataFrame:
    best = tuples.sort("cost", *attributes).unique("article", keep="first")
    chosen = best.unpivot(attributes, index="article", variable_name="attribute", value_name="chosen")
    joined = ranked.join(chosen, on=SLOT, how="left", maintain_order="left")
    return joined.filter(pl.col("chosen").is_null() | (pl.col("value") == pl.col("chosen"))).drop("chosen")
