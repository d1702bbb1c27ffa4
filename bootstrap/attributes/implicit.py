"""Occupation, nationality, religion and gender from a person's words alone, cheaply enough for profiles.

This is the latent model's idea with discriminative weights. Each value has a logistic regression,

    log-odds(v) = bias(v) + Σ_t w(t, v) · log(1 + count(t)) / (tokens + 50)^(1/4),

whose probability, unlike a cosine, says when to abstain. Time is linear in the tokens.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bootstrap.joint.columns import Indexes, spread
from bootstrap.text import hash_words, tokenize
from mln import InputError

INFERRED = ("occupation", "nationality")
SENSITIVE = ("religion", "gender")
SHIPPED_ATTRIBUTES = Path(__file__).resolve().parents[1] / "assets" / "attributes"
BIAS = "<bias>"
SURE = 0.7
FEWEST_TOKENS = 12  # below this the answer would be the commonest value, whoever the person is
_SLOTS = 1 << 20


def length_scale(tokens: NDArray[np.number]) -> NDArray[np.float64]:
    return (tokens.astype(np.float64) + 50) ** -0.25


class WordModel:
    """A table of ``attribute``, ``value``, ``word`` and ``weight``, arranged for look-up by word."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.values = table.filter(word=BIAS).with_row_index("column")
        weights = table.filter(pl.col("word") != BIAS).join(
            self.values.select("attribute", "value", "column"),
            on=["attribute", "value"],
            maintain_order="left",
        )
        hashes = hash_words(weights["word"].to_list())
        order = hashes.argsort(kind="stable")
        self._hashes, starts = np.unique(hashes[order], return_index=True)
        self._starts = np.append(starts, len(order))
        self._column, self._weight = weights["column"].to_numpy()[order], weights["weight"].to_numpy()[order]
        self._possible = np.zeros(_SLOTS, np.bool_)  # spares most tokens the search
        self._possible[self._hashes % _SLOTS] = True

    def log_odds(
        self, word_hash: NDArray[np.uint64], owner: Indexes, count: Indexes, owners: int
    ) -> NDArray[np.float64]:
        """Owners × values, from ``count`` uses of each word by each owner."""
        scale = length_scale(np.bincount(owner, count, owners))
        rows = np.flatnonzero(self._possible[word_hash % _SLOTS])
        word = self._hashes.searchsorted(word_hash[rows]) % max(len(self._hashes), 1)
        known = self._hashes[word] == word_hash[rows]
        pairs = (
            pl.DataFrame({"pair": owner[rows].astype(np.int64) * _SLOTS + word, "count": count[rows]})
            .filter(known)
            .group_by("pair", maintain_order=True)
            .sum()
        )
        owner, word = np.divmod(pairs["pair"].to_numpy(), _SLOTS)
        pair, entry = spread(self._starts[word], self._starts[word + 1])
        amounts = np.log1p(pairs["count"].to_numpy())[pair] * self._weight[entry]
        width = len(self.values)
        sums = np.bincount((owner * width)[pair] + self._column[entry], amounts, owners * width)
        return sums.reshape(owners, width) * scale[:, None] + self.values["weight"].to_numpy()


@cache
def _shipped(attributes: tuple[str, ...]) -> WordModel:
    for attribute in attributes:
        if attribute not in (*INFERRED, *SENSITIVE):
            raise InputError(
                f"{attribute!r} cannot be inferred; choose from {', '.join((*INFERRED, *SENSITIVE))}"
            )
    table = pl.read_csv((SHIPPED_ATTRIBUTES / "words.csv").read_bytes())
    return WordModel(table.filter(pl.col("attribute").is_in(attributes)))


def infer_from_words(
    word_hash: NDArray[np.uint64], owners: Sequence[int] | Indexes, attributes: Sequence[str] = INFERRED
) -> pl.DataFrame:
    """Rows of ``owner``, ``attribute``, ``value`` and ``confidence``; none where the words leave doubt.

    ``word_hash`` has each token's lower-case hash, and ``owners`` the person whom its text is about.
    """
    model, owners = _shipped(tuple(attributes)), np.asarray(owners, np.int64)
    runs = np.flatnonzero(np.diff(owners, prepend=owners[:1] - 1))
    people, owner = np.unique(owners[runs], return_inverse=True)
    owner = owner.repeat(np.diff(runs, append=len(owners)))
    odds = model.log_odds(word_hash, owner, np.ones(len(owner), np.int32), len(people))
    odds[np.bincount(owner, minlength=len(people)) < FEWEST_TOKENS] = -np.inf
    person, column = np.nonzero(odds >= np.log(SURE / (1 - SURE)))
    return (
        model.values[column]
        .select(
            owner=people[person],
            attribute="attribute",
            value="value",
            confidence=(1 / (1 + np.exp(-odds[person, column]))).round(4),
        )
        .sort("owner", "attribute", "confidence", descending=[False, False, True], maintain_order=True)
        .unique(["owner", "attribute"], keep="first", maintain_order=True)
    )


def infer_attributes(
    texts: Sequence[str], owners: Sequence[int] | Indexes, attributes: Sequence[str] = INFERRED
) -> pl.DataFrame:
    """`infer_from_words` for texts, each about the person numbered in ``owners``."""
    tokens = tokenize(texts)
    hashes = hash_words(word.lower() for word in tokens.words)
    return infer_from_words(hashes[tokens.word], np.repeat(owners, np.diff(tokens.block_tokens)), attributes)
