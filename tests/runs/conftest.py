import json
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.resources import files

import pytest

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def files_in():
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """The demo's blocks, padded with spaces so that they make six batches and still take no time."""
    lines = (files("bootstrap") / "assets/demo/corpus.jsonl").read_text("utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    padding = " " * (5_500_000 // len(records))
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
    path.write_text("".join(json.dumps(each | {"text": each["text"] + padding}) + "\n" for each in records))
    return path


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, wait_for):
    """A scheduler's address and its two workers, started as a user would, on loopback."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    record = folder / "scheduler.json"
    with ExitStack() as stack:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0", "--scheduler-file", record)
        wait_for(lambda: record.exists() and record.read_text().endswith("}"))
        address = json.loads(record.read_text())["address"]
        options = "--no-nanny", "--nthreads", "1", "--local-directory", folder
        workers = [dask("worker", address, *options) for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers
