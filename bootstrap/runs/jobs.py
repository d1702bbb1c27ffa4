"""What runs inside a worker. A new process loads this module first, so it imports nothing heavy."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

# Batches run side by side, so a library's own threads would only spin and compete.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"], "1"
)

_loading = threading.Lock()
_own_job = b""


def run_job(job: bytes, item: Any) -> Any:
    """Apply a pickled function, which each process unpacks only once however large its model is."""
    with _loading:
        function = _load(job)
    return function(item)


def start_process(job: bytes, parent: int) -> None:
    global _own_job
    _own_job = job
    gc.set_threshold(100_000)  # as the command does, to load faster
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()


def run_own_job(item: Any) -> Any:
    return run_job(_own_job, item)


@lru_cache(maxsize=1)
def _load(job: bytes) -> Callable[[Any], Any]:
    return pickle.loads(job)


def _leave_with(parent: int) -> None:
    """A killed parent cannot end its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
