"""However a run is spread or broken, it ends with the same files."""

import errno
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from bootstrap.joint.own_evidence import read_own_evidence
from bootstrap.joint.storage import load_model, save_model
from bootstrap.profiles import build_site
from bootstrap.runs.lock import locked
from bootstrap.runs.workers import Workers
from bootstrap.summarizing import read_summary, summarize_files
from mln import InputError

# Besides its table, the function logs each batch's process, and once the trap is set kills the third batch's.
EVIDENCE = """
import os, signal
import polars as pl

def Prominent(reading):
    with open({log!r}, "a") as log:
        print(os.getpid(), file=log)
    with open({log!r}) as log:
        is_third = log.read().split()[2:3] == [str(os.getpid())]
    if is_third and os.getpid() != {tester} and os.path.exists({trap!r}):
        os.remove({trap!r})
        os.kill(os.getpid(), signal.SIGKILL)
    return reading.people.filter(pl.col("name").str.contains("^[A-K]")).select("person")
"""


class Run:
    """The shipped model with a predicate of the user's own."""

    def __init__(self, folder, corpus):
        self.corpus, self.folder = corpus, folder
        self.log, self.trap, self.evidence = folder / "log", folder / "trap", folder / "own.py"
        self.evidence.write_text(EVIDENCE.format(log=str(self.log), trap=str(self.trap), tester=os.getpid()))
        shipped = load_model()
        network = shipped.network.with_formulas("Prominent(person)", "1.5 Prominent(e) ^ BioBlock(e, b)")
        self.model = replace(shipped, network=network, own_evidence=read_own_evidence([self.evidence]))
        save_model(self.model, folder / "model")

    def __call__(self, output, **options):
        """Summarise, and give the process of each batch that was computed."""
        self.log.write_text("")
        summarize_files([self.corpus], output, self.model, **({"workers": Workers(1)} | options))
        return self.log.read_text().split()

    def command(self, output):
        self.log.write_text("")
        own = ["--model", self.folder / "model", "--evidence", self.evidence]
        command = [
            sys.executable,
            "-m",
            "bootstrap",
            "summarize",
            self.corpus,
            "-o",
            output,
            *own,
            "--workers",
            "1",
        ]
        return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def run(tmp_path_factory, corpus):
    return Run(tmp_path_factory.mktemp("run"), corpus)


@pytest.fixture(scope="module")
def unbroken(run, files_in):
    assert len(run(run.folder / "unbroken")) == 6
    assert len(read_summary(run.folder / "unbroken").facts) > 100
    return files_in(run.folder / "unbroken")


@pytest.fixture
def full_disk(monkeypatch):
    """Call it to make the disk fill up at the fourth shard, once."""
    write, written = Path.write_bytes, []

    def write_bytes(path, content):
        written.extend([path] * (path.name == "facts.jsonl"))
        if len(written) == 4:
            monkeypatch.undo()
            write(path, content[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    return lambda: monkeypatch.setattr(Path, "write_bytes", write_bytes)


def test_two_processes_give_the_files_of_one(run, unbroken, files_in, tmp_path):
    assert len(set(run(tmp_path, workers=Workers(2)))) == 2
    assert files_in(tmp_path) == unbroken


def test_a_killed_command_continues(run, unbroken, files_in, tmp_path):
    run.trap.touch()
    assert run.command(tmp_path).returncode == -signal.SIGKILL
    assert not (tmp_path / "facts.jsonl").exists()
    again = run.command(tmp_path)
    assert "2 of 6 batches were already done" in again.stderr
    assert len(run.log.read_text().split()) == 4
    assert files_in(tmp_path) == unbroken


def test_a_full_disk_keeps_the_earlier_files_and_the_new_work(run, unbroken, files_in, full_disk, tmp_path):
    run(tmp_path, threshold=0.9)
    earlier = files_in(tmp_path)
    assert earlier["facts.jsonl"] != unbroken["facts.jsonl"]
    full_disk()
    with pytest.raises(OSError, match="No space"):
        run(tmp_path)
    assert earlier.items() <= files_in(tmp_path).items()
    assert len(run(tmp_path)) == 3
    assert files_in(tmp_path) == unbroken


def test_work_done_with_other_settings_is_not_used(run, unbroken, files_in, full_disk, tmp_path):
    full_disk()
    with pytest.raises(OSError, match="No space"):
        run(tmp_path, threshold=0.9)
    assert len(run(tmp_path)) == 6
    assert files_in(tmp_path) == unbroken


def test_two_runs_cannot_share_a_folder(run, tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="another run is writing here"):
        run(tmp_path)


def test_workers_leave_with_a_killed_parent(wait_for):
    script = (
        "import os, itertools; from bootstrap.runs.workers import Workers\n"
        "for process in Workers(2).map(lambda _: os.getpid(), itertools.count()):\n"
        "    if process != os.getpid(): print(process, flush=True); os.kill(os.getpid(), 9)"
    )
    worker = int(subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120).stdout)
    wait_for(lambda: not psutil.pid_exists(worker) or psutil.Process(worker).status() == "zombie")


def test_a_cluster_that_loses_a_worker_gives_the_files_of_one_process(
    run, unbroken, files_in, cluster, tmp_path
):
    address, workers = cluster
    run.trap.touch()
    processes = run(tmp_path, workers=Workers(scheduler=address))
    assert set(processes) == {str(worker.pid) for worker in workers}
    assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
    assert files_in(tmp_path) == unbroken


def test_new_results_replace_all_the_old_ones(run, files_in, tmp_path):
    (tmp_path / "a.txt").write_text("Ann Marsh was born in Leeds in 1901.")
    (tmp_path / "b.txt").write_text("Tom Finch was born in York in 1899.")
    summarize_files([tmp_path / "a.txt"], tmp_path / "used", run.model)
    build_site(tmp_path / "used")
    for folder in ("used", "new"):
        summarize_files([tmp_path / "b.txt"], tmp_path / folder, run.model)
    assert files_in(tmp_path / "used") == files_in(tmp_path / "new")


def test_a_folder_of_a_newer_format_is_refused(unbroken, tmp_path):
    for name, content in unbroken.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "profiles.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="format version 99"):
        read_summary(tmp_path)
