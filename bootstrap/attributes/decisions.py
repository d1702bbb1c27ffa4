"""From probabilities to answers: when to report a value, and when to say nothing.

Seeds teach which value a person has, given that some source records one. That leaves the commonest value
probable for a text that says nothing, so an answer also needs grounds in the article.
"""

from __future__ import annotations

import polars as pl

from bootstrap.attributes.cues import NONE
from bootstrap.attributes.domains import DATES, LISTED, SLOT, VALUE
from bootstrap.attributes.observations import Observations

LEAST_STATED, LEAST_INFERRED = 0.2, 0.35  # probabilities
LEAST_BY_WORDS = 0.3  # the word model's own probability for a value that is inferred
NEAR_BEST = 0.9  # and that probability as a share of its highest
# The fewest tokens from which a value is inferred. Gender never is: it takes a pronoun.
SHORTEST = {"occupation": 25, "nationality": 25, "religion": 300}


def decide(probabilities: pl.DataFrame, seen: Observations, proposals: pl.DataFrame) -> pl.DataFrame:
    """Each attribute's most probable value among those with grounds."""
    attribute, value, score = pl.col("attribute"), pl.col("value"), pl.col("score")
    extracted, unlisted = pl.col("joint") > 0.5, pl.col("people") == 0
    mentioned = (
        seen.mentions.filter(~pl.col("of_neighbour") | ~attribute.is_in(list(SHORTEST)))
        .group_by(VALUE)
        .agg(defining=((pl.col("zone") == "predicate") & (extracted | unlisted)).any())
    )
    lengths = seen.words.filter(language="en").group_by("article").agg(tokens=pl.col("count").sum())
    by_words = proposals.filter(model="words").filter(score >= NEAR_BEST * score.max().over(SLOT))
    by_words = by_words.select(*VALUE, by_words="score")
    stated, defining = pl.col("defining").is_not_null(), pl.col("defining").fill_null(False)
    inferred = (
        (score >= LEAST_INFERRED)
        & (pl.col("by_words") >= LEAST_BY_WORDS)
        & (pl.col("tokens") >= attribute.replace_strict(SHORTEST, default=None))
    )
    # Several occupations can be right and share the probability, but a date must beat "none".
    beats_none = score > score.filter(value == NONE).sum().over(SLOT)
    believed = (score >= LEAST_STATED) & (~attribute.is_in(DATES) | beats_none)
    defined = defining & attribute.is_in(LISTED)
    return (
        probabilities.with_columns(score.round(6))
        .join(mentioned, on=VALUE, how="left")
        .join(by_words, on=VALUE, how="left")
        .join(lengths, on="article")
        # What the first sentence says that the person is outweighs anything that the text does not say.
        .filter(defined | (stated & believed) | (inferred & ~defined.any().over(SLOT)), value != NONE)
        .sort(*SLOT, "score", "value", descending=[False, False, True, False])
        .unique(SLOT, keep="first", maintain_order=True)
        .select(*VALUE, "score")
    )
