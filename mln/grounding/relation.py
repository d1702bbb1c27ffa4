"""Tables of constant codes, and their hash indexes.

A table is a C-ordered int32 array with one row of the array for each *column*. Runs of equal keys
cost one comparison each, so sorted input is nearly free.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mln.compiled import kernel
from mln.grounding.graph import buckets, indices

# A lookup array may be this many times longer than its input before hashing is the cheaper way.
MAX_SPARSITY = 16
FREE_SPAN = 1 << 17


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
    slots: np.ndarray,
    stored: np.ndarray,
    first: np.ndarray,
    keys: np.ndarray,
    found: np.ndarray,
    insert: bool,
) -> int:
    """Open addressing with linear probing; ``slots`` holds a group's number plus one."""
    width, mask, count, group = keys.shape[0], np.uint64(len(slots) - 1), 0, -1
    for row in range(len(found)):
        column = 0
        while row and column < width and keys[column, row] == keys[column, row - 1]:
            column += 1
        if row == 0 or column < width:
            mixed = np.uint64(0)
            for column in range(width):
                mixed = (mixed ^ np.uint64(keys[column, row])) * np.uint64(0x9E3779B97F4A7C15)
                mixed ^= mixed >> np.uint64(32)
            while True:
                group = slots[mixed & mask] - 1
                if group < 0:
                    if insert:
                        group, count = count, count + 1
                        slots[mixed & mask], first[group] = count, row
                    break
                column = 0
                while column < width and stored[column, first[group]] == keys[column, row]:
                    column += 1
                if column == width:
                    break
                mixed += np.uint64(1)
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
        self.group, first = indices(length), indices(length)  # row -> group; group -> its first row
        self._keys, self._low, self._is_direct = _read_only(keys), 0, False
        if len(keys) == 1 and length:
            self._low = int(keys.min())
            span = int(keys.max()) - self._low + 1
            self._is_direct = span <= MAX_SPARSITY * length + FREE_SPAN
        if self._is_direct:
            self._slots = np.full(span, -1, np.int32)
            self.count = _number(self._keys[0], self._low, self._slots, first, self.group)
        else:
            self._slots = np.zeros(2 << _run_count(self._keys).bit_length(), np.int32)
            self.count = _locate(self._slots, self._keys, first, self._keys, self.group, True)
        self.first = first[: self.count]

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The group of each row of ``keys``, or -1."""
        if self._is_direct:
            return translate(keys[0], self._slots, self._low)
        found = indices(keys.shape[1])
        _locate(self._slots, self._keys, self.first, _read_only(keys), found, False)
        return found

    @cached_property
    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """``start, order``: the rows of group g are ``order[start[g]:start[g + 1]]``."""
        return buckets(self.group, self.count)

    @property
    def distinct(self) -> np.ndarray:
        return self._keys.take(self.first, axis=1)


@kernel
def _run_count(keys: np.ndarray) -> int:
    """A bound on the number of distinct rows, which keeps the hash table of sorted rows in cache."""
    count = 1
    for column in keys:
        for row in range(1, len(column)):
            count += column[row] != column[row - 1]
    return min(count, keys.shape[1])


@kernel
def _any_repeat(start: np.ndarray, order: np.ndarray, last: np.ndarray, seen_in: np.ndarray) -> bool:
    for group in range(len(start) - 1):
        for row in order[start[group] : start[group + 1]]:
            if seen_in[last[row]] == group + 1:
                return True
            seen_in[last[row]] = group + 1
    return False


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

    def has_repeats(self) -> bool:
        """Compares last columns within each prefix, which spares hashing every row."""
        if len(self.columns) < 2 or len(self) < 1000:
            return self.index().count < len(self)
        last = self.columns[-1]
        start, order = self.index(tuple(range(len(self.columns) - 1))).members
        return _any_repeat(start, order, last, np.zeros(last.max() + 1, np.int32))
