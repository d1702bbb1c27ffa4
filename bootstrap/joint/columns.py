"""Small array idioms that the pattern code shares."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Indexes = NDArray[np.integer]


def among(column: Indexes, names: Sequence[str], wanted: str) -> Flags:
    """Which entries of ``column``, indexes in ``names``, are one of the space-separated ``wanted``."""
    table = np.zeros(len(names), np.bool_)
    table[[names.index(name) for name in wanted.split()]] = True
    return table[column]


def spread(first: Indexes, last: Indexes) -> tuple[Indexes, Indexes]:
    """Every ``(i, j)`` with ``first[i] <= j < last[i]``, as two columns."""
    sizes = np.maximum(last - first, 0)
    owner = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return owner, np.arange(len(owner)) + (first - np.cumsum(sizes) + sizes)[owner]


def latest(flags: Flags) -> Indexes:
    """For each position, the last flagged position before it, or -1."""
    marks = np.full(len(flags), -1, np.int32)
    marks[1:] = np.where(flags, np.arange(len(flags)), -1)[:-1]
    return np.maximum.accumulate(marks)


def running_total(counts: Flags | Indexes) -> Indexes:
    """Entry ``i`` sums the counts before position ``i``; there is one more entry than counts."""
    return np.concatenate(([0], np.cumsum(counts)))
