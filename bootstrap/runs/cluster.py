"""Workers on a Dask cluster. Batches and results travel over the network, so no disk need be shared."""

from __future__ import annotations

import logging
import pickle
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

from threadpoolctl import threadpool_limits

from bootstrap.runs import jobs
from bootstrap.runs.fingerprints import pickled, release_fingerprint
from bootstrap.runs.processes import Task
from mln import InputError
from mln.console import note

try:
    from distributed import Client, Future, KilledWorker
except ImportError:
    raise InputError("--scheduler needs Dask; run `pip install '.[dask]'` in the project's folder") from None

CONNECT_SECONDS = 10
QUEUED_PER_THREAD = 3


class Cluster:
    def __init__(self, function: Callable[[Any], Any], address: str) -> None:
        job, self._address = pickled(function), address
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its faults are raised below
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            advice = "start `dask scheduler` and give the address that it prints"
            raise InputError(f"no Dask scheduler answers there; {advice}", address) from error
        if not self._client.nthreads():
            note(f"Waiting for workers; start them with `dask worker {address}`.")
        # As a task's result the job outlives every worker, which scattered data would not.
        self._job = self._submit(bytes, job)
        self._call = partial(_run_checked, release_fingerprint())
        self.window = QUEUED_PER_THREAD

    def start(self, item: Any, waiting: int) -> Task:
        try:
            self.window = QUEUED_PER_THREAD * max(1, sum(self._client.nthreads().values()))
            future = self._submit(self._call, self._job, pickled(item))
        except (OSError, RuntimeError) as error:
            raise self._lost() from error
        return Task(future.done, partial(self._outcome, future))

    def close(self) -> None:
        self._client.close()

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, key=f"biosnowball-{uuid4().hex}")

    def _outcome(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except KilledWorker as error:
            cause = "one batch ended every worker that took it; give them more memory and run again"
            raise InputError(cause, self._address) from error
        except ModuleNotFoundError as error:
            raise InputError(f"a worker has no {error.name}; install it there", self._address) from error
        except Exception as error:
            if future.status == "error":
                raise
            raise self._lost() from error

    def _lost(self) -> InputError:
        return InputError("the scheduler has gone; start it and run again to continue", self._address)


def _run_checked(release: str, job: bytes, item: bytes) -> Any:
    """The item comes as bytes because Dask would search a list or tuple for tasks."""
    if release != release_fingerprint():
        raise InputError("a Dask worker has another release of biosnowball; install the same one everywhere")
    threadpool_limits(1)  # BLAS rounds differently with more threads
    return jobs.run_job(job, pickle.loads(item))
