"""Ids made unique over a whole corpus, at eight bytes a block."""

from __future__ import annotations

import numpy as np
import polars as pl
from numpy.typing import NDArray


class UniqueIds:
    """The second block called "a" becomes "a#2", the third "a#3".

    Hashes of the ids seen are kept in sorted runs, merged whenever two have a like size, so n blocks
    cost O(n log n) in all.
    """

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def claim(self, ids: pl.Series) -> pl.Series:
        ids = ids.clone()
        pending = np.arange(ids.len())
        while pending.size:  # a new name such as "a#2" may be taken too
            counts = self._count(ids.gather(pending).hash().to_numpy())
            pending = pending[counts > 1]
            ids.scatter(pending, ids.gather(pending) + "#" + pl.Series(counts[counts > 1]).cast(pl.String))
        return ids

    def _count(self, hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
        """Record the hashes, and say which occurrence each one is."""
        order = np.argsort(hashes, kind="stable")
        run = hashes[order]
        occurrence = np.arange(1, run.size + 1) - run.searchsorted(run)
        for earlier in self._runs:
            occurrence += earlier.searchsorted(run, "right") - earlier.searchsorted(run)
        while self._runs and self._runs[-1].size <= 2 * run.size:
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")
        self._runs.append(run)
        counts = np.empty_like(occurrence)
        counts[order] = occurrence
        return counts
