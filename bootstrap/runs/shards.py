"""The results of finished batches, kept on disk until their run is complete."""

from __future__ import annotations

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from bootstrap.runs.fingerprints import fingerprint
from bootstrap.runs.workers import Workers

Item = TypeVar("Item")

_SEAL = "seal"


class Shards:
    """A folder for each batch, named after the batch's content and the ``settings`` of the run.

    So nothing saved can be taken for the result of other inputs, and mending one line of a long input
    keeps all the work before it.
    """

    def __init__(self, folder: Path, settings: object) -> None:
        self._folder, self._settings = folder, fingerprint(settings)
        self.reused = 0

    def fill(
        self, workers: Workers, function: Callable[[Item], Mapping[str, bytes]], items: Iterable[Item]
    ) -> Iterator[Path]:
        """Each item's folder, in order. ``function`` gives its files by name, unless they are there."""
        order: deque[tuple[Path, bool]] = deque()

        def missing() -> Iterator[Item]:
            for item in items:
                shard = self._folder / fingerprint(self._settings, item)
                order.append((shard, is_saved := _is_whole(shard)))
                self.reused += is_saved
                if not is_saved:
                    yield item

        for files in workers.map(function, missing()):
            while order[0][1]:
                yield order.popleft()[0]
            shard, _ = order.popleft()
            _save(shard, files)
            yield shard
        yield from (shard for shard, _ in order)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def _save(shard: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(shard, ignore_errors=True)
    shard.mkdir(parents=True)
    for name, content in files.items():
        (shard / name).write_bytes(content)
    (shard / _SEAL).write_text(_seal_of(shard))


def _is_whole(shard: Path) -> bool:
    """A checksum, unlike a rename, also shows what a power cut left unwritten."""
    return (shard / _SEAL).is_file() and (shard / _SEAL).read_bytes() == _seal_of(shard).encode()


def _seal_of(shard: Path) -> str:
    return fingerprint({path.name: path for path in sorted(shard.iterdir()) if path.name != _SEAL})
