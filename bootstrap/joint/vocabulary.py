"""Patterns with readable names, matched without building any string.

A pattern is a template's name and a few symbols, such as ``before:born in``. Its key is a polynomial
hash of that text, which can be put together from the hashes of the symbols. So the names in a model
file and the patterns in a batch of text meet as integers, and a name typed by a user works too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from bootstrap.joint.columns import Flags, Indexes

Keys = NDArray[np.uint64]

BLANK = 0  # the symbol that stands for nothing, so that patterns can differ in length
ABSENT = -1  # a pattern with this in any slot does not occur
BASE = np.uint64(0x9E3779B97F4A7C15)


class Template(NamedTuple):
    name: str
    owners: Indexes  # what each occurrence belongs to: a candidate, a person or a pronoun's reading
    slots: Sequence[Indexes]  # for each place in the pattern, each occurrence's symbol


class Symbols:
    """The strings that one batch's patterns are made of."""

    def __init__(self) -> None:
        self.texts = [""]
        self._hashes = _hashes(self.texts)

    def hashes(self) -> tuple[Keys, Keys]:
        """`_hashes` of the texts so far; each is hashed once, however many predicates use it."""
        (hashes, powers), done = self._hashes, len(self._hashes[0])
        more_hashes, more_powers = _hashes(self.texts[done:])
        self._hashes = np.append(hashes, more_hashes), np.append(powers, more_powers)
        return self._hashes

    def add(self, texts: Iterable[str]) -> Indexes:
        start = len(self.texts)
        self.texts.extend(texts)
        return np.arange(start, len(self.texts), dtype=np.int32)

    def choose(self, texts: str, choices: Indexes | Flags) -> Indexes:
        """For each choice, that one of the space-separated ``texts``; the last serves all larger ones."""
        options = self.add(texts.split())
        return options[np.minimum(choices, len(options) - 1)]

    def bucket(self, values: NDArray[np.number], *bounds: int) -> Indexes:
        """Name each value by the largest of the ascending ``bounds`` that it reaches."""
        return self.add(map(str, bounds))[np.searchsorted(bounds, values, side="right") - 1]


class Occurrences:
    """All the patterns of some templates in one batch."""

    def __init__(self, symbols: Symbols, templates: Iterable[Template]) -> None:
        self.templates = list(templates)
        self.texts = symbols.texts
        self.hashes = symbols.hashes()

    def match(self, vocabulary: Vocabulary) -> tuple[Indexes, Indexes]:
        """The owner and the index in ``vocabulary`` of each occurrence of a pattern that it has."""
        nothing: Indexes = np.empty(0, np.int32)
        owners, patterns = [nothing], [nothing]
        for template in self.templates:
            if template.name in vocabulary.templates:
                found = _look_up(self._keys(template), vocabulary.keys, vocabulary.indexes)
                known = np.flatnonzero(found >= 0)
                owners.append(template.owners[known])
                patterns.append(found[known])
        return np.concatenate(owners), np.concatenate(patterns)

    def count(self) -> pl.DataFrame:
        """Each distinct ``pattern`` by name, with the ``count`` of its occurrences."""
        texts = pl.Series([None, *self.texts[1:]], dtype=pl.String)
        frames = [pl.DataFrame(schema={"pattern": pl.String, "count": pl.Int64})]
        for template in self.templates:
            keys, rows, counts = np.unique(self._keys(template), return_index=True, return_counts=True)
            rows, counts = rows[keys != 0], counts[keys != 0]
            words = [pl.lit(texts.gather(slot[rows])) for slot in template.slots]
            name = pl.lit(f"{template.name}:") + pl.concat_str(words, separator=" ", ignore_nulls=True)
            frames.append(pl.DataFrame({"count": counts}).select(name.alias("pattern"), "count"))
        return pl.concat(frames)

    def _keys(self, template: Template) -> Keys:
        keys = np.full(len(template.owners), _template_key(template.name), np.uint64)
        for slot in template.slots:
            _extend(keys, slot.astype(np.int32, copy=False), *self.hashes)
        return keys


class Vocabulary:
    """The patterns that a model knows, as an open-addressing table from keys to indexes."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = pl.Series(names, dtype=pl.String)
        self._constants = self.names.cast(pl.Enum(self.names))
        self.templates = set(self.names.str.extract("^([^:]*)").unique())
        spaced = self.names.str.replace("^([^:]*):$", "$1").str.replace(":", " ", literal=True)
        self.keys = np.zeros(1 << (4 * len(names)).bit_length(), np.uint64)
        self.indexes = np.full(len(self.keys), -1, np.int32)
        _insert(_hashes(spaced.to_list())[0], self.keys, self.indexes)

    def column(self, indexes: Indexes) -> pl.Series:
        return self._constants.gather(indexes)


def _hashes(texts: Sequence[str]) -> tuple[Keys, Keys]:
    """For each text with a space before it, its hash and BASE to the power of its length."""
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return _hash_texts(characters, np.fromiter(map(len, texts), np.int64, len(texts)))


@cache
def _template_key(name: str) -> np.uint64:
    return np.uint64(_hashes([name])[0][0])


@njit(cache=True, nogil=True)
def _hash_texts(characters: NDArray[np.uint32], lengths: Indexes) -> tuple[Keys, Keys]:
    hashes, powers = np.empty(len(lengths), np.uint64), np.empty(len(lengths), np.uint64)
    position = 0
    for text in range(len(lengths)):
        value, power = np.uint64(32), BASE
        for character in characters[position : position + lengths[text]]:
            value, power = value * BASE + character, power * BASE
        hashes[text], powers[text] = value, power
        position += lengths[text]
    return hashes, powers


@njit(cache=True, nogil=True)
def _extend(keys: Keys, slot: Indexes, hashes: Keys, powers: Keys) -> None:
    """Append one symbol to each key. Key 0 marks a pattern that does not occur."""
    for row in range(len(keys)):
        symbol = slot[row]
        if symbol == ABSENT:
            keys[row] = 0
        elif symbol != BLANK and keys[row] != 0:
            keys[row] = keys[row] * powers[symbol] + hashes[symbol]


@njit(cache=True, nogil=True, inline="always")
def _place(key: np.uint64, table: Keys) -> int:
    mask = len(table) - 1
    place = int((key * BASE) >> np.uint64(33)) & mask
    while table[place] != key and table[place] != 0:
        place = (place + 1) & mask
    return place


@njit(cache=True, nogil=True)
def _insert(keys: Keys, table: Keys, indexes: Indexes) -> None:
    for index in range(len(keys)):
        place = _place(keys[index], table)
        table[place], indexes[place] = keys[index], index


@njit(cache=True, nogil=True)
def _look_up(keys: Keys, table: Keys, indexes: Indexes) -> Indexes:
    found = np.empty(len(keys), np.int32)
    for row in range(len(keys)):
        found[row] = indexes[_place(keys[row], table)] if keys[row] else -1
    return found
