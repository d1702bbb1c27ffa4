"""Where in an article the right value stands: Gaussian position and relative rank (section 6)."""

from __future__ import annotations

import math

import polars as pl

from bootstrap.attributes.domains import SLOT, VALUE

LEAST_DEVIATION = 1e-3  # a single seed has none, and its density would be infinite


def ranked(mentions: pl.DataFrame) -> pl.DataFrame:
    """Each distinct value's first mention, with its ``rank`` from 1 among its attribute's values."""
    firsts = mentions.unique(VALUE, keep="first", maintain_order=True)
    return firsts.with_columns(rank=pl.int_range(1, pl.len() + 1).over(SLOT))


def _first_right(mentions: pl.DataFrame, correct: pl.DataFrame) -> pl.DataFrame:
    right = ranked(mentions).join(correct.filter("right"), on=VALUE, how="semi", maintain_order="left")
    return right.unique(SLOT, keep="first", maintain_order=True)


def fit_position(mentions: pl.DataFrame, correct: pl.DataFrame) -> pl.DataFrame:
    """The sample mean and deviation of the right value's position, as a share of the article's length."""
    position = pl.col("position")
    return (
        _first_right(mentions, correct)
        .group_by("attribute")
        .agg(mean=position.mean(), deviation=position.std().fill_null(0).clip(LEAST_DEVIATION))
        .sort("attribute")
    )


def score_position(table: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """A value scores the density N(position; μ, σ²) of its best-placed mention."""
    deviation = pl.col("deviation")
    distance = (pl.col("position") - pl.col("mean")) / deviation
    density = (-(distance**2) / 2).exp() / (deviation * math.sqrt(2 * math.pi))
    return mentions.join(table, on="attribute").group_by(VALUE).agg(score=density.max())


def fit_rank(mentions: pl.DataFrame, correct: pl.DataFrame) -> pl.DataFrame:
    """P(rank | attribute): the share of seed articles whose right value first comes at that rank."""
    counts = _first_right(mentions, correct).group_by("attribute", "rank").len()
    share = pl.col("len") / pl.col("len").sum().over("attribute")
    return counts.select("attribute", "rank", share=share).sort("attribute", "rank")


def score_rank(table: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    return ranked(mentions).join(table, on=["attribute", "rank"]).select(*VALUE, score="share")
