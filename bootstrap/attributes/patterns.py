"""Contextual patterns: Ravichandran and Hovy's, and partially untethered ones (sections 4 and 5)."""

from __future__ import annotations

import numpy as np
import polars as pl

from bootstrap.attributes.domains import VALUE
from bootstrap.attributes.landmarks import Landmarks
from bootstrap.joint.columns import latest
from bootstrap.text.annotations import PHRASE_KINDS, ranges

LEFT, RIGHT = [f"left{n}" for n in (4, 3, 2, 1)], [f"right{n}" for n in (1, 2)]
LONGEST_MIDDLE = 10  # words between the name and the value
LEAST_RIGHT = 2  # a pattern that was right once would otherwise be certain


def with_contexts(mentions: pl.DataFrame, marks: Landmarks) -> pl.DataFrame:
    """Add the words on each side, and ``tether``: the text from the subject's nearest mention to the value.

    The subject counts as the one word ``<name>``, and any date as ``<date>``.
    """
    text, phrases = marks.text, marks.text.phrases
    vocabulary = pl.concat([marks.lower, pl.Series(["<name>", "<date>", "<edge>"])])
    name, date, edge = range(len(marks.lower), len(vocabulary))
    word = np.where(marks.subject, name, np.where(marks.in_phrase("date"), date, text.tokens.word))
    kept = (word < name) | (np.diff(word, prepend=-1) != 0) | (np.diff(marks.sentence, prepend=-1) != 0)
    kept[phrases.first[phrases.kind == PHRASE_KINDS.index("date")]] = True
    place = np.cumsum(kept) - 1
    word, sentence = word[kept], marks.sentence[kept]
    first, last = place[mentions["first"].to_numpy()], place[mentions["last"].to_numpy() - 1]

    def words_at(at: np.ndarray) -> pl.Series:
        inside = (at >= 0) & (at < len(word)) & (sentence.take(at, mode="clip") == sentence[first])
        return vocabulary.gather(np.where(inside, word.take(at, mode="clip"), edge))

    names = np.append(np.flatnonzero(word == name), len(word))
    before, after = latest(word == name)[first], names[names.searchsorted(last, "right")]
    leads = (words_at(before) == "<name>").to_numpy() & (first - before <= LONGEST_MIDDLE + 1)
    trails = ~leads & (words_at(after) == "<name>").to_numpy() & (after - last <= LONGEST_MIDDLE + 1)
    start, end = np.where(leads, before, last + 1), np.where(leads, first, np.where(trails, after, last) + 1)
    middles = (
        pl.DataFrame(
            {
                "row": np.arange(len(start)).repeat(end - start),
                "word": vocabulary.gather(word[ranges(start, end)]),
            }
        )
        .group_by("row", maintain_order=True)
        .agg(pl.col("word").str.join(" "))
    )
    middle = pl.repeat(None, len(start), dtype=pl.String, eager=True).scatter(middles["row"], middles["word"])
    return mentions.with_columns(
        *(words_at(first - int(column[-1])).alias(column) for column in LEFT),
        *(words_at(last + int(column[-1])).alias(column) for column in RIGHT),
        tether=pl.when(pl.Series(leads)).then(middle + " <value>").otherwise("<value> " + middle),
        outer_left=words_at(np.where(leads, before, first) - 1),
        outer_right=words_at(np.where(trails, after, last) + 1),
    )


def tethered(mentions: pl.DataFrame) -> pl.DataFrame:
    """A₁ p A₂ q A₃, where A₁ and A₃ are one word or none."""
    shapes = [["tether"], ["tether", "outer_right"], ["outer_left", "tether", "outer_right"]]
    return _patterns(mentions.filter(pl.col("tether").is_not_null()), shapes)


def untethered(mentions: pl.DataFrame) -> pl.DataFrame:
    """N-grams that touch the value, in a sentence that mentions the subject anywhere."""
    shapes = [[*LEFT[cut:], "target"] for cut in range(len(LEFT))]
    shapes += [["target", *RIGHT[:1]], ["target", *RIGHT], [*LEFT[-2:], "target", RIGHT[0]]]
    return _patterns(mentions.filter("hook").with_columns(target=pl.lit("<value>")), shapes)


def _patterns(mentions: pl.DataFrame, shapes: list[list[str]]) -> pl.DataFrame:
    return pl.concat(
        mentions.select(*VALUE, "position", pattern=pl.concat_str(shape, separator=" ")) for shape in shapes
    )


def fit_patterns(matches: pl.DataFrame, correct: pl.DataFrame) -> pl.DataFrame:
    """The rote extractor: P(r | pattern) = matches whose value is right / all matches, over the seeds.

    ``correct`` says whether each value is ``right``, for the attributes that the seeds know.
    """
    return (
        matches.join(correct, on=VALUE)
        .group_by("attribute", "pattern")
        .agg(pl.col("right").sum(), matches=pl.len())
        .filter(pl.col("right") >= LEAST_RIGHT)
        .sort("attribute", "pattern")
    )


def score_patterns(table: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """A value scores as its most precise pattern."""
    return (
        matches.join(table, on=["attribute", "pattern"])
        .group_by(VALUE)
        .agg(score=(pl.col("right") / pl.col("matches")).max())
    )
