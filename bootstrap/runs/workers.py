"""One way to apply a function to a stream of batches: here, in more processes, or on a Dask cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol, TypeVar

from bootstrap.runs.processes import Processes, Task
from mln import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Pool(Protocol):
    @property
    def window(self) -> int:
        """How many items may be started and not yet handed on; this is what bounds memory."""

    def start(self, item: Any, waiting: int) -> Task:
        """Begin on an item, after which at least ``waiting`` more will come."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Workers:
    """Where batches run: in ``count`` processes, this one included, or on a ``scheduler``'s cluster.

    ``count`` is by default the number of cores. Starting a process costs about as much as two batches,
    so there is at most one for every ``batches_per_process`` in the stream, and a small input starts none.

    >>> list(Workers().map(abs, [-1, 2, -3]))
    [1, 2, 3]
    """

    count: int | None = None
    scheduler: str | None = None
    batches_per_process: int = 3

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise InputError(f"{self.count} workers cannot do anything; ask for 1 or more")
        if self.count is not None and self.scheduler:
            raise InputError("a cluster brings its own workers; give --workers or --scheduler, not both")

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in order, reading only a few items ahead.

        ``function`` travels once to each worker, with all that it refers to. It must be safe to call twice
        on an item, as a lost worker's items are run again. Its exceptions are raised here.
        """
        stream = iter(items)
        started: deque[Task] = deque()
        with closing(self._pool(function)) as pool:
            ahead = deque(islice(stream, 1 if self.count == 1 else 2 * self.batches_per_process + 1))
            while ahead:
                started.append(pool.start(ahead.popleft(), len(ahead)))
                ahead.extend(islice(stream, 1))
                while started and (not ahead or started[0].done() or len(started) >= pool.window):
                    yield started.popleft().result()

    def _pool(self, function: Callable[[Any], Any]) -> Pool:
        if not self.scheduler:
            return Processes(function, self.count, self.batches_per_process)
        from bootstrap.runs.cluster import Cluster

        return Cluster(function, self.scheduler)
