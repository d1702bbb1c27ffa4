"""The words around a person, by which namesakes are told apart.

A feature is one 32-bit number: a bucket of the word's stem in the high bits and its weight in the low
eight. Weights come from a shipped table of rarities and topics, not from the corpus, so a name
is resolved alike whatever other names are read with it.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from bootstrap.joint.columns import Flags, Indexes, among, running_total
from bootstrap.text.annotations import TAGS, Annotations

BUCKETS = 1 << 18
TOPICS = 64
WORD_TABLE = Path(__file__).with_name("words.npz")

# Tokens read before and after a person's first mention: a passing mention says little beyond its clause.
DESCRIBED_REACH, PASSING_REACH = 200, 15
MOST_FEATURES = 80
COMMON, PROPER, STATED = 1, 2, 3  # multiples of a word's rarity; STATED is for the value of a fact


class WordTable(NamedTuple):
    rarity: NDArray[np.uint8]  # by bucket
    topic_row: NDArray[np.int32]  # by bucket, or -1
    topics: NDArray[np.float32]  # rows x TOPICS


@cache
def word_table() -> WordTable:
    with np.load(WORD_TABLE) as saved:
        topic_row = np.full(BUCKETS, -1, np.int32)
        topic_row[saved["topical"]] = np.arange(len(saved["topical"]))
        return WordTable(saved["rarity"], topic_row, np.ascontiguousarray(saved["topics"], np.float32))


def flattened(contexts: pl.Series) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Row ``i`` has the features from ``offsets[i]`` up to ``offsets[i + 1]``."""
    offsets = running_total(contexts.list.len().fill_null(0).to_numpy()).astype(np.int64)
    return offsets, contexts.explode().drop_nulls().to_numpy(writable=True)


def find_contexts(
    text: Annotations, anchor: Indexes, described: Flags, stated: tuple[Indexes, Indexes, Indexes]
) -> tuple[pl.Series, NDArray[np.float32]]:
    """Each person's features, and the median of the years named around them (NaN without one).

    ``anchor`` is each person's first token. ``stated`` holds the person, first token and last token of
    each fact, sorted by person.
    """
    tokens, people, mentions = text.tokens, text.people, text.mentions
    emphasis = COMMON * among(tokens.tag, TAGS, "NN NNS JJ CD FW") + PROPER * among(
        tokens.tag, TAGS, "NNP NNPS"
    )
    numbers = pl.Series(text.words, dtype=pl.String).cast(pl.Int32, strict=False).fill_null(0).to_numpy()
    years = np.where((numbers >= 1000) & (numbers < 2100), numbers, 0)[tokens.word]
    reach = np.where(described, DESCRIBED_REACH, PASSING_REACH)
    first = np.maximum(anchor - reach, text.block_tokens[people.block])
    last = np.minimum(anchor + reach, text.block_tokens[people.block + 1])
    # A person's own name is given no weight, since namesakes share it.
    owner = np.concatenate([stated[0], mentions.person])
    order = owner.argsort(kind="stable")
    spans = np.stack(
        [
            np.concatenate([stated[1], mentions.first]),
            np.concatenate([stated[2], mentions.last]),
            np.repeat([STATED, 0], [len(stated[0]), len(mentions.first)]),
        ]
    )[:, order]
    columns = ((text.stem_hash % BUCKETS)[tokens.word], emphasis, years, first, last, owner[order], spans)
    features, sizes, era = _collect(
        word_table().rarity, *(np.ascontiguousarray(part, np.int32) for part in columns)
    )
    return as_lists(pl.Series("context", features), sizes), era


def as_lists(values: pl.Series, sizes: Indexes) -> pl.Series:
    """``values`` cut into consecutive lists; null for a size of 0."""
    rows = pl.DataFrame({"row": np.arange(len(sizes)).repeat(sizes), "value": values})
    lists = rows.set_sorted("row").group_by("row", maintain_order=True).agg("value")["value"]
    places = pl.Series(np.cumsum(sizes > 0) - 1).set(pl.Series(sizes == 0), None)
    return lists.gather(places).alias(values.name)


@njit(cache=True, nogil=True)
def _collect(
    rarity: NDArray[np.uint8],
    bucket: Indexes,
    emphasis: Indexes,
    years: Indexes,
    first: Indexes,
    last: Indexes,
    owner: Indexes,
    spans: Indexes,
) -> tuple[NDArray[np.uint32], Indexes, NDArray[np.float32]]:
    count = len(first)
    features = np.empty(count * MOST_FEATURES, np.uint32)
    sizes, era = np.zeros(count, np.int64), np.empty(count, np.float32)
    taken_by = np.zeros(BUCKETS, np.int32)
    named = np.empty(2 * DESCRIBED_REACH, np.int32)
    size = span = 0
    for person in range(count):
        start, opening, dated = size, span, 0
        while span < len(owner) and owner[span] == person:
            span += 1
        # Names come last among a person's spans and are met first; the window follows the facts.
        for at in range(span - 1, opening - 2, -1):
            window = at < opening
            low, high = (first[person], last[person]) if window else (spans[0, at], spans[1, at])
            for token in range(low, high):
                if window and years[token]:
                    place = dated
                    while place and named[place - 1] > years[token]:
                        named[place] = named[place - 1]
                        place -= 1
                    named[place] = years[token]
                    dated += 1
                if emphasis[token] and taken_by[bucket[token]] != person + 1:
                    taken_by[bucket[token]] = person + 1
                    weight = (emphasis[token] if window else spans[2, at]) * rarity[bucket[token]]
                    if weight and size - start < MOST_FEATURES:
                        features[size] = bucket[token] << 8 | weight
                        size += 1
        sizes[person] = size - start
        era[person] = named[dated // 2] if dated else np.nan
    return features[:size], sizes, era
