import os
import signal
import socket
import threading
from itertools import count, islice

import pytest

from bootstrap.runs.workers import Workers
from mln import InputError

EAGER = Workers(2, batches_per_process=1)


def test_results_keep_their_order_across_processes():
    offset = 7
    results = list(EAGER.map(lambda item: (item + offset, os.getpid()), range(40)))
    assert [value for value, _ in results] == list(range(7, 47))
    assert len({process for _, process in results}) == 2


def test_a_small_input_starts_no_process():
    assert set(Workers(8).map(lambda _: os.getpid(), range(5))) == {os.getpid()}


def test_an_endless_stream_is_read_only_a_little_ahead():
    stream = count()
    assert list(islice(EAGER.map(abs, stream), 100)) == list(range(100))
    assert next(stream) < 130


def test_a_worker_unpacks_its_function_once_and_uses_one_thread():
    class Counter:
        calls = 0

        def __call__(self, item):
            self.calls += 1
            return os.getpid(), self.calls, os.environ["OMP_NUM_THREADS"]

    results = list(EAGER.map(Counter(), range(10)))
    theirs = [calls for process, calls, _ in results if process != os.getpid()]
    assert len(theirs) >= 2 and theirs == list(range(1, len(theirs) + 1))
    assert {threads for _, _, threads in results} == {"1"}


def test_a_killed_worker_loses_nothing(capsys):
    parent = os.getpid()

    def fragile(item):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return item

    assert list(EAGER.map(fragile, range(30))) == list(range(30))
    assert capsys.readouterr().err.count("A worker was ended") == 1


def test_a_workers_error_reaches_the_caller_with_its_place():
    parent = os.getpid()

    def refuse(item):
        if os.getpid() != parent:
            raise InputError("is wrong; mend it", "a.mln", 3)

    with pytest.raises(InputError, match=r"a\.mln:3: is wrong"):
        list(EAGER.map(refuse, range(5)))


def test_a_function_that_cannot_travel_runs_here(capsys):
    lock = threading.Lock()
    assert list(EAGER.map(lambda item: item + lock.locked(), range(5))) == list(range(5))
    assert capsys.readouterr().err.count("Using one process") == 1


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 2, "scheduler": "tcp://127.0.0.1:0"}])
def test_impossible_choices_are_refused(options):
    with pytest.raises(InputError, match="workers"):
        Workers(**options)


def test_an_absent_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("bootstrap.runs.cluster.CONNECT_SECONDS", 0.1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address}: no Dask scheduler answers"):
            list(Workers(scheduler=address).map(abs, [1]))
