"""Regrouping more rows than memory holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

PARTITION_ROWS = 50_000  # about 100 MB while it is worked on
GATHERED_ROWS = 100_000


def partitioned(frames: Iterable[pl.DataFrame], key: str, rows: int, folder: Path) -> Iterator[pl.DataFrame]:
    """``frames``, of ``rows`` rows in all, as frames that each hold a range of the 64-bit hash ``key``.

    The ranges rise, and rows are sorted by ``order`` within each. They wait on disk in ``folder``.
    """
    count = -(-rows // PARTITION_ROWS)
    if count <= 1:
        yield from _gathered(frames)
        return
    part = (pl.col(key) // (2**64 // count + 1)).alias("part")
    with TemporaryDirectory(prefix=".profiles-", dir=folder) as scratch:
        files: dict[int, list[Path]] = {}
        for number, frame in enumerate(_gathered(frames)):
            for (index,), piece in frame.group_by(part):
                files.setdefault(index, []).append(Path(scratch) / f"{index}-{number}")
                piece.select(frame.columns).write_ipc(files[index][-1])
        for index in sorted(files):
            yield pl.concat([pl.read_ipc(path.read_bytes()) for path in files[index]], rechunk=True).sort(
                "order"
            )
            for path in files[index]:
                path.unlink()


def _gathered(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small frames joined, or there would be a file for every shard in every partition."""
    held: list[pl.DataFrame] = []
    size = 0
    for frame in frames:
        if size and size + len(frame) > GATHERED_ROWS:
            yield pl.concat(held, rechunk=True)
            held, size = [], 0
        held.append(frame)
        size += len(frame)
    if size:
        yield pl.concat(held, rechunk=True)
