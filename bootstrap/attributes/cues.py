"""Readable cues about each candidate value, for which ``formulas/attributes.mln`` learns a weight each."""

from __future__ import annotations

import polars as pl

from bootstrap.attributes.domains import DATES, LISTED, SLOT, VALUE
from bootstrap.attributes.observations import Observations
from bootstrap.attributes.patterns import LEFT, RIGHT
from bootstrap.attributes.position import ranked

NONE = "none"
_MENTIONS_READ = 6  # for each value, of those in a sentence with the subject


def cues(seen: Observations, candidates: pl.DataFrame) -> pl.DataFrame:
    """Rows of ``article``, ``attribute``, ``value`` and ``cue``."""
    attribute = pl.col("attribute")
    mentions = seen.mentions.with_columns(
        # The order of the distinct values within a sentence: the first place after "born" is the town.
        turn=pl.col("value").is_first_distinct().cum_sum().over(*SLOT, "sentence", "keyword").clip(1, 4),
        mentions=pl.len().over(VALUE),
        share=pl.len().over(VALUE) / pl.len().over(SLOT),
    )
    firsts = ranked(mentions).with_columns(opener=pl.col("value").first().over(SLOT))
    places = firsts.filter(attribute="birth_place").join(candidates, on=VALUE, how="semi")
    # Only the first sentence about a birth is usually the subject's own.
    births = mentions.filter(attribute="birth_place", keyword="born").with_columns(
        birth=pl.col("sentence").rank("dense").over(SLOT).clip(1, 3)
    )
    openers = firsts.filter(rank=1).select(*SLOT, "opener", "zone")
    firsts, mentions = (table.join(candidates, on=VALUE, how="semi") for table in (firsts, mentions))
    own = mentions.filter(pl.col("hook") | (pl.col("zone") != "body") | (pl.col("keyword") != "plain"))
    own = own.sort("position", "last").filter(pl.int_range(pl.len()).over(VALUE) < _MENTIONS_READ)
    listed = candidates.filter(attribute.is_in(LISTED), pl.col("value") != NONE)
    none = candidates.filter(value=NONE).join(seen.articles, on="article")
    found = [
        (firsts, pl.format("rank {}", pl.col("rank").clip(1, 6))),
        (firsts, pl.format("first in {}, turn {}", "zone", "turn")),
        (firsts, pl.format("mentions {}+", 2 ** pl.col("mentions").log(2).floor().cast(pl.Int32).clip(0, 5))),
        (firsts, pl.format("share of mentions {}/4", (pl.col("share") * 4).round().cast(pl.Int32))),
        (firsts, pl.format("first in {} as {}", "zone", "role")),
        (firsts.filter(attribute.is_in(LISTED)), pl.format("{} in {}", "value", "zone")),
        (
            firsts.filter(attribute.is_in(LISTED)),
            pl.format("held by {}+ people", 4 ** (pl.col("people") + 1).log(4).floor().cast(pl.Int32)),
        ),
        (own, pl.format("{} {} in {}", "owner", "keyword", "zone")),
        (own.filter(pl.col("keyword") != "plain"), pl.format("{} {}, turn {}", "owner", "keyword", "turn")),
        (own.filter("bracketed"), pl.format("bracketed in {}", "zone")),
        (own.filter("in_name"), pl.lit("inside a name")),
        (own.filter(~pl.col("in_name")), pl.format("{} as {}", "owner", "role")),
        (own, pl.format("{} _", LEFT[-1])),
        (own, pl.format("{} {} _", *LEFT[-2:])),
        (own, pl.format("_ {}", RIGHT[0])),
        (own, pl.format("_ {} {}", *RIGHT)),
        *((own.filter(attribute="religion"), pl.format("near {}", word)) for word in (*LEFT, *RIGHT)),
        (
            births.join(candidates, on=VALUE, how="semi"),
            pl.format("in sentence {} about a birth, turn {}", "birth", "turn"),
        ),
        (places, pl.format("ends in {}", pl.col("value").str.extract(r"(\w*)\W*$"))),
        (places, pl.format("{} words", pl.col("value").str.count_matches(r"\S+").clip(1, 3))),
        (listed, pl.format("is {}", "value")),
        (listed.join(firsts, on=VALUE, how="anti"), pl.format("{} unmentioned", "value")),
        (listed.join(firsts, on=VALUE, how="anti"), pl.lit("unmentioned")),
        (listed.join(openers, on=SLOT), pl.format("{} where {} comes first", "value", "opener")),
        (none, pl.lit(NONE)),
        (none.filter("present_tense"), pl.lit("none, in the present tense")),
        (none.join(openers, on=SLOT), pl.format("none where a value is in {}", "zone")),
        (_dates(seen.mentions).join(candidates, on=VALUE, how="semi"), pl.col("cue")),
    ]
    return pl.concat(table.select(*VALUE, cue=cue) for table, cue in found).unique()


def _dates(mentions: pl.DataFrame) -> pl.DataFrame:
    """How exact a date is, and whether it completes a year that the lead gives: "(1856–1919)"."""
    value = pl.col("value")
    dates = mentions.filter(pl.col("attribute").is_in(DATES)).with_columns(
        year=value.str.extract(r"^(-?\d+)"), complete=value.str.contains(r"\d-\d\d-\d\d$")
    )
    of_year = [*SLOT, "year"]
    lead = dates.filter(zone="lead").unique(of_year, keep="first", maintain_order=True)
    lead = lead.select(*of_year, turn=pl.int_range(1, pl.len() + 1).over(SLOT).clip(1, 3))
    exactness = (
        pl.when("complete")
        .then(pl.lit("full date"))
        .when((pl.col("complete") & (pl.col("keyword") != "plain")).any().over(of_year))
        .then(pl.lit("year, given in full elsewhere"))
        .otherwise(pl.lit("year alone"))
    )
    dates = dates.with_columns(cue=exactness)
    in_lead = dates.join(lead, on=of_year).with_columns(cue=pl.format("year {} of the lead", "turn"))
    return pl.concat(table.select(*VALUE, "cue") for table in (dates, in_lead))
