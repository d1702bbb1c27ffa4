"""Keywords that no one listed: contexts in which a known person's phrase is mostly their known value.

This is the duality of patterns and facts. Good facts reveal "hails from", which then confirms matches
just as "born" does.
"""

from __future__ import annotations

import numpy as np
import polars as pl

from bootstrap.joint.columns import among, latest
from bootstrap.joint.reading import Reading
from bootstrap.text.annotations import TAGS

REACH = 4  # units from the keyword to the phrase
FEWEST_PEOPLE = 3  # for whom the context must hold, or coincidences become keywords
LEAST_PRECISION = 0.6

KEYWORDS = pl.Schema({"context": pl.String, "type": pl.String})


def contexts(reading: Reading) -> pl.DataFrame:
    """Each candidate's ``row`` and ``context``: the verb or noun before the phrase, and any preposition.

    Only candidates whose person is the last one mentioned have a context.
    """
    units, candidates, text = reading.units, reading.candidates, reading.text
    start = units.list_start[candidates.unit]
    keyword = latest(units.of_kind("noun") | among(units.tag, TAGS, "VB VBD VBG VBN VBP VBZ"))[start]
    rows = np.flatnonzero(
        (keyword >= np.maximum(units.sentence_first[start], start - REACH))
        & (units.person[latest(units.person >= 0)[start]] == candidates.person)
    )
    keyword, start = keyword[rows], start[rows]
    preposition = latest(among(units.tag, TAGS, "IN TO"))[start]
    stems, word = pl.Series(text.stems, dtype=pl.String), text.tokens.word[units.head]
    link = pl.when(pl.Series(preposition > keyword)).then(stems.gather(word[preposition]))
    context = pl.concat_str(pl.lit(stems.gather(word[keyword])), link, separator=" ", ignore_nulls=True)
    return pl.DataFrame({"row": rows}, {"row": pl.UInt32}).with_columns(context=context)


def total(*tallies: pl.DataFrame) -> pl.DataFrame:
    """For each ``context`` and ``type``, the people who were ``tried`` and those for whom it ``held``."""
    return pl.concat(tallies).group_by(KEYWORDS.names()).sum()


def reliable(tally: pl.DataFrame) -> pl.DataFrame:
    held = pl.col("held")
    return tally.filter(held >= FEWEST_PEOPLE, held >= LEAST_PRECISION * pl.col("tried")).select(
        KEYWORDS.names()
    )
