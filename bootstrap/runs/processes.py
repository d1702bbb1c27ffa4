"""Workers on this machine. The calling process is one of them: it runs what no other has room for."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from bootstrap.runs import jobs
from bootstrap.runs.fingerprints import Unpicklable, pickled
from mln.console import note

# A worker holds one batch in reserve, or it would stand idle while this process is busy with its own.
QUEUED_PER_PROCESS = 2


class Task(NamedTuple):
    done: Callable[[], bool]
    result: Callable[[], Any]


class Processes:
    def __init__(self, function: Callable[[Any], Any], count: int | None, batches_per_process: int) -> None:
        self._function, self._count, self._batches_per_process = function, count, batches_per_process
        self._others: list[_Process] = []
        self._started, self._bereft = 0, False

    @property
    def window(self) -> int:
        """Wide enough for this process to go on while another is still loading."""
        return self._batches_per_process + 2 * QUEUED_PER_PROCESS * len(self._others) + 1

    def start(self, item: Any, waiting: int) -> Task:
        self._started += 1
        depth = QUEUED_PER_PROCESS if waiting > 1 else 1  # so that all finish together
        free = [process for process in self._others if process.load() < depth]
        if not free and self._started + waiting >= (len(self._others) + 2) * self._batches_per_process:
            free = self._add_process()
        if free and (future := min(free, key=_Process.load).submit(item)):
            return Task(future.done, partial(self._outcome, future, item))
        result = self._run_here(item)
        return Task(lambda: True, lambda: result)

    def close(self) -> None:
        for process in self._others:
            process.close()

    def _add_process(self) -> list[_Process]:
        if self._count is None:
            import loky

            self._count = loky.cpu_count()  # which heeds a container's limit
        if len(self._others) + 1 >= self._count or not self._job:
            return []
        self._others.append(_Process(self._job))
        return self._others[-1:]

    @cached_property
    def _job(self) -> bytes | None:
        try:
            return pickled(self._function)
        except Unpicklable as error:
            note(f"Using one process, as {error.message}.")
            return None

    def _outcome(self, future: Future[Any], item: Any) -> Any:
        try:
            return future.result()
        except BrokenExecutor:
            if not self._bereft:
                note("A worker was ended, perhaps for lack of memory; going on without it.")
            self._bereft = True
            return self._run_here(item)

    def _run_here(self, item: Any) -> Any:
        with _one_thread():
            return self._function(item)


class _Process:
    """An executor of one process, so that its death costs only its own batches."""

    def __init__(self, job: bytes) -> None:
        import loky

        self._executor = loky.ProcessPoolExecutor(
            1, initializer=jobs.start_process, initargs=(job, os.getpid()), env=jobs.ONE_THREAD
        )
        self._queued: list[Future[Any]] = []
        self._is_dead = False

    def load(self) -> float:
        self._queued = [future for future in self._queued if not future.done()]
        return math.inf if self._is_dead else len(self._queued)

    def submit(self, item: Any) -> Future[Any] | None:
        try:
            self._queued.append(self._executor.submit(jobs.run_own_job, item))
        except BrokenExecutor:
            self._is_dead = True
            return None
        return self._queued[-1]

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Limit BLAS and the engine, which reads the variable at each call."""
    name = "OMP_NUM_THREADS"
    before, os.environ[name] = os.environ.get(name), "1"
    try:
        with threadpool_limits(1):
            yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
