"""The cost of a whole command, workers included."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

PACKAGES = {"mln": "mln", "biosnowball": "bootstrap"}
SAMPLING_SECONDS = 0.1


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # the peak of resident memory, summed over processes
    messages: str


def measure(program: str, *arguments: object) -> Cost:
    return measure_command([sys.executable, "-m", PACKAGES[program], *arguments])


def measure_command(words: Sequence[object]) -> Cost:
    command = list(map(str, words))
    with tempfile.TemporaryFile("w+") as errors:
        before, start, peak = os.times(), time.perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        while not _ends_soon(process):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
        wall, after = time.perf_counter() - start, os.times()
        errors.seek(0)
        messages = errors.read()
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{messages}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(wall, cpu, peak / 1e6, messages)


def _ends_soon(process: psutil.Popen) -> bool:
    with suppress(psutil.TimeoutExpired):
        process.wait(SAMPLING_SECONDS)
        return True
    return False


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
