"""A biography's blocks, chosen by maximal marginal relevance (Carbonell and Goldstein, 1998).

With F(b) the facts of block b, the next block is the one that maximises

    P(b is biographical) * (1 + sum over F(b) of p(f))  -  max over chosen b' of Sim(b, b')

where Sim(b, b') is the sum of p(f) over the facts in both: equation 1 of the paper. Relevance is thus
in the units of Sim. A block whose words nearly repeat a chosen one's is never chosen.
"""

from __future__ import annotations

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from bootstrap.joint.columns import Indexes, running_total
from bootstrap.profiles.contexts import BUCKETS, flattened

BIOGRAPHY_BLOCKS = 5
REPEAT = 0.8  # the share of a block's words that makes it a repeat of a chosen block


def choose_blocks(blocks: pl.DataFrame, stated: pl.DataFrame, count: int = BIOGRAPHY_BLOCKS) -> pl.DataFrame:
    """Up to ``count`` rows of ``blocks`` for each person, best first, in time linear in the rows.

    ``blocks`` has ``person``, ``order``, ``bio``, ``text`` and ``context``. ``stated`` has a block's
    ``order``, and the ``fact`` (a small number) and ``probability`` of each fact in it.
    """
    blocks = blocks.sort("person", "order").filter(pl.struct("person", "text").is_first_distinct())
    rows = blocks.select("order").with_row_index("row")
    stated = stated.join(rows, on="order").unique(["row", "fact"]).sort("row", "fact")
    probability = np.zeros(stated["fact"].to_numpy().max(initial=0) + 1)
    probability[stated["fact"].to_numpy()] = stated["probability"].to_numpy()
    person_sizes = blocks["person"].rle().struct.field("len").to_numpy()
    block_words, features = flattened(blocks["context"])
    chosen = _choose(
        running_total(person_sizes).astype(np.int64),
        stated["row"].to_numpy().searchsorted(np.arange(len(blocks) + 1)),
        block_words,
        stated["fact"].to_numpy().astype(np.int64),
        features >> 8,
        blocks["bio"].to_numpy().astype(np.float64),
        probability,
        count,
    )
    return blocks[chosen]


@njit(cache=True, nogil=True)
def _choose(
    person_blocks: Indexes,
    block_facts: Indexes,
    block_words: Indexes,
    facts: Indexes,
    words: Indexes,
    bio: NDArray[np.float64],
    probability: NDArray[np.float64],
    count: int,
) -> Indexes:
    relevance, overlap = bio.copy(), np.zeros(len(bio))
    for block in range(len(bio)):
        for at in range(block_facts[block], block_facts[block + 1]):
            relevance[block] += bio[block] * probability[facts[at]]
    fact_seen, word_seen = np.zeros(len(probability), np.int64), np.zeros(BUCKETS, np.int64)
    chosen, size = np.empty(len(bio), np.int64), 0
    for person in range(len(person_blocks) - 1):
        first, last = person_blocks[person], person_blocks[person + 1]
        for _ in range(count):
            best, best_score = -1, -np.inf
            for block in range(first, last):
                if relevance[block] - overlap[block] > best_score:
                    best, best_score = block, relevance[block] - overlap[block]
            if best < 0:
                break
            chosen[size], overlap[best] = best, np.inf
            size += 1
            for at in range(block_facts[best], block_facts[best + 1]):
                fact_seen[facts[at]] = size
            for at in range(block_words[best], block_words[best + 1]):
                word_seen[words[at]] = size
            for block in range(first, last):
                similarity, repeated = 0.0, 0
                for at in range(block_facts[block], block_facts[block + 1]):
                    similarity += probability[facts[at]] * (fact_seen[facts[at]] == size)
                for at in range(block_words[block], block_words[block + 1]):
                    repeated += word_seen[words[at]] == size
                if repeated > REPEAT * (block_words[block + 1] - block_words[block]):
                    similarity = np.inf
                overlap[block] = max(overlap[block], similarity)
    return chosen[:size]
