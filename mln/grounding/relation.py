"""Tables of constant codes, and their hash indexes.

A table is a C-ordered int32 array with one row of the array for each *column*. Runs of equal keys
cost one comparison each, so sorted input is nearly free.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mln.compiled import kernel
from mln.grounding.graph import buckets, indices

# A lookup array may be this many times longer than its input before hashing is the cheaper way.
MAX_SPARSITY = 16
FREE_SPAN = 1 << 17
MIN_PACKED = 500  # Rows; on fewer, measuring several columns costs more than hashing them.
FIRST_ROOM = (1 << 17) - 1  # Groups that a hash table starts with room for, which keeps it in cache.


def table(columns: Sequence[np.ndarray], length: int) -> np.ndarray:
    if len(columns) == 1:
        return np.ascontiguousarray(columns[0], np.int32)[None]
    stacked = np.empty((len(columns), length), np.int32)
    for target, column in zip(stacked, columns, strict=True):
        target[:] = column
    return stacked


def cross_product(domains: Sequence[np.ndarray]) -> np.ndarray:
    """Every combination of codes, the last column changing fastest."""
    shape = tuple(map(len, domains))
    columns = np.empty((len(shape), *shape), np.int32)
    for axis, domain in enumerate(domains):
        columns[axis] = domain.reshape([-1 if other == axis else 1 for other in range(len(shape))])
    return columns.reshape(len(shape), int(np.prod(shape)))


@kernel
def _locate(
    slots: np.ndarray, stored: np.ndarray, first: np.ndarray, keys: np.ndarray, found: np.ndarray
) -> int:
    """Open addressing with linear probing; ``slots`` holds a group's number plus one, ``stored`` its key.

    New keys are added if ``first`` has room for groups. Returns their count, or -1 if the room ran out.
    """
    width, mask, count, group = np.uint64(len(keys)), np.uint64(len(slots) - 1), 0, -1
    found[:] = 0  # First, whether each row differs from the one before, in loops that vectorise.
    for column in range(width):
        before, after, changes = keys[column, :-1], keys[column, 1:], found[1:]
        for position in range(len(changes)):
            changes[position] |= before[position] ^ after[position]
    for row in range(np.uint64(len(found))):
        if found[row] or row == 0:
            mixed, differs = np.uint64(0), True
            for column in range(width):
                mixed = (mixed ^ np.uint64(keys[column, row])) * np.uint64(0x9E3779B97F4A7C15)
                mixed ^= mixed >> np.uint64(32)
            while differs:
                group = slots[mixed & mask] - 1
                if group < 0:
                    break
                differs = False
                for column in range(width):
                    differs |= stored[np.uint32(group), column] != keys[column, row]
                mixed += np.uint64(1)
            if differs and len(first):
                if count == len(first):
                    return -1
                group, count = count, count + 1
                slots[mixed & mask], first[group] = count, row
                for column in range(width):
                    stored[group, column] = keys[column, row]
        found[row] = group
    return count


@kernel
def _number(values: np.ndarray, low: int, lookup: np.ndarray, first: np.ndarray, found: np.ndarray) -> int:
    count = 0
    for row, value in enumerate(values):
        group = lookup[np.uint32(value - low)]
        if group < 0:
            group, count = count, count + 1
            lookup[value - low], first[group] = group, row
        found[row] = group
    return count


@kernel
def _translate(values: np.ndarray, low: int, lookup: np.ndarray, found: np.ndarray) -> None:
    for row, value in enumerate(values):
        position = np.uint64(value - low)
        found[row] = lookup[position] if position < np.uint64(len(lookup)) else -1


def translate(
    values: np.ndarray, lookup: np.ndarray, low: int = 0, out: np.ndarray | None = None
) -> np.ndarray:
    """``lookup[values - low]`` for int32 arrays, and -1 outside it, without NumPy's copy to int64."""
    found = indices(len(values)) if out is None else out
    _translate(_read_only(values), low, lookup, found)
    return found


def _read_only(array: np.ndarray) -> np.ndarray:
    """Frames lend read-only arrays; passing all arrays so keeps a kernel to one signature."""
    view = array.view()
    view.flags.writeable = False
    return view


class Index:
    """Numbers the distinct rows of a table in order of first appearance."""

    def __init__(self, keys: np.ndarray) -> None:
        length = keys.shape[1]
        self.group = indices(length)  # row -> group
        self._keys, self._stored = _read_only(keys), None
        self._extents, span = np.empty((len(keys), 2), np.int64), math.inf
        if length and (len(keys) == 1 or length >= MIN_PACKED):
            span = _measure(self._keys, self._extents)
        if span <= min(MAX_SPARSITY * length + FREE_SPAN, 1 << 30):
            self._slots, first = np.full(int(span), -1, np.int32), indices(length)
            self.count = _number(*self._packed(keys), self._slots, first, self.group)
        else:
            room, self.count = min(max(1, length), FIRST_ROOM), -1
            while self.count < 0:
                self._slots, first = np.zeros(2 << room.bit_length(), np.int32), indices(room)
                self._stored = np.empty((room, len(keys)), np.int32)
                self.count = _locate(self._slots, self._stored, first, self._keys, self.group)
                room = min(length, 8 * room + 7)
        self.first = first[: self.count]  # group -> its first row

    def _packed(self, keys: np.ndarray) -> tuple[np.ndarray, int]:
        """Each row as one number, and the number of the lookup array's first slot."""
        if len(keys) == 1:
            return _read_only(keys)[0], int(self._extents[0, 0])
        packed = np.zeros(keys.shape[1], np.int32)
        _pack(_read_only(keys), self._extents, packed)
        return _read_only(packed), 0

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The group of each row of ``keys``, or -1."""
        if self._stored is None:
            values, low = self._packed(keys)
            return translate(values, self._slots, low)
        found = indices(keys.shape[1])
        _locate(self._slots, self._stored, indices(), _read_only(keys), found)
        return found

    @cached_property
    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """``start, order``: the rows of group g are ``order[start[g]:start[g + 1]]``."""
        return buckets(self.group, self.count)

    @property
    def distinct(self) -> np.ndarray:
        return self._keys.take(self.first, axis=1)


@kernel
def _measure(keys: np.ndarray, extents: np.ndarray) -> float:
    """Fill in each column's least value and the length of its range; return the product of the lengths."""
    span = 1.0
    for number, column in enumerate(keys):
        low = high = column[0]
        for position in range(len(column)):
            low, high = min(low, column[position]), max(high, column[position])
        extents[number, 0], extents[number, 1] = low, np.int64(high) - low + 1
        span *= extents[number, 1]
    return span


@kernel
def _pack(keys: np.ndarray, extents: np.ndarray, packed: np.ndarray) -> None:
    """Rows as mixed-radix numbers; -1 for a row outside the extents."""
    for number, column in enumerate(keys):
        low, size = extents[number, 0], extents[number, 1]
        for position in range(len(packed)):
            digit = column[position] - low
            is_inside = (packed[position] >= 0) & (digit >= 0) & (digit < size)
            packed[position] = packed[position] * size + digit if is_inside else -1


@kernel
def _first_occurrences(
    start: np.ndarray, order: np.ndarray, last: np.ndarray, seen_at: np.ndarray, earlier: np.ndarray
) -> int:
    """For rows in ``order``, the first that has the same prefix and last column. Returns how many repeat."""
    repeats = 0
    for group in range(len(start) - 1):
        for position in range(start[group], start[group + 1]):
            code = last[order[position]]
            if seen_at[code] < start[group]:
                seen_at[code] = position
            earlier[position] = order[seen_at[code]]
            repeats += seen_at[code] != position
    return repeats


class Relation:
    """A table that remembers its indexes."""

    def __init__(self, columns: np.ndarray) -> None:
        self.columns = columns
        self._indexes: dict[tuple[int, ...], Index] = {}

    def __len__(self) -> int:
        return self.columns.shape[1]

    def index(self, positions: tuple[int, ...] | None = None) -> Index:
        """An index on some columns, or on all. In a table without repeats, the latter's groups are rows."""
        positions = tuple(range(len(self.columns))) if positions is None else positions
        if positions not in self._indexes:
            is_prefix = positions == tuple(range(len(positions)))
            keys = self.columns[: len(positions)] if is_prefix else self.columns.take(positions, axis=0)
            self._indexes[positions] = Index(keys)
        return self._indexes[positions]

    def where(self, mask: np.ndarray) -> Relation:
        return self if mask.all() else Relation(self.columns.compress(mask, axis=1))

    def grouped(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The rows in an order that brings equal prefixes together, and if any row is a repeat, the
        first occurrence of each. Only prefixes are hashed, and sorted ones hardly at all."""
        if not len(self.columns) or not len(self):
            rows = np.arange(len(self), dtype=np.int32)
            return rows, np.zeros_like(rows) if len(rows) > 1 else None
        last, earlier = _read_only(self.columns[-1]), indices(len(self))
        start, order = self.index(tuple(range(len(self.columns) - 1))).members
        seen_at = np.full(last.max() + 1, -1, np.int32)
        return order, earlier if _first_occurrences(start, order, last, seen_at, earlier) else None

    def take(self, rows: np.ndarray) -> Relation:
        columns, rows = np.empty((len(self.columns), len(rows)), np.int32), rows.astype(np.int32, copy=False)
        for target, column in zip(columns, self.columns, strict=True):
            translate(rows, column, out=target)
        return Relation(columns)
