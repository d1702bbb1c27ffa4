"""The engine beside Alchemy 2, on the same work in one run: ``python -m benchmarks.alchemy FOLDER``.

FOLDER holds Alchemy's ``infer`` and ``learnwts``. Times are whole-process CPU seconds.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import mln
from benchmarks.measuring import Cost, measure, measure_command, print_table
from mln.files import read_text, write_text
from mln.inference.scopes import Scopes
from mln.results import spelt_in_order

UWCSE_CLOSED = "introCourse,sameTitle,sameQuarter,sameLevel,samePosition,samePhase,sameInteger"
CORA_QUERY = "SameBib,SameAuthor,SameTitle,SameVenue"
TEN_LINES = """person = {Anna, Bob, Chris, Dan}
Friends(person, person)
Smokes(person)
Cancer(person)
1.5 Smokes(x) => Cancer(x)
1.1 Friends(x, y) => (Smokes(x) <=> Smokes(y))
-1 Cancer(x)
-0.5 Smokes(x)
-2 Friends(x, y)
!Friends(x, x).
"""
# Numba imports most of itself, and SciPy, only when its context is first refreshed.
AFTER_IMPORTS = """import sys, time, numba.core.registry, torch, mln.cli, mln.model
numba.core.registry.cpu_target.target_context.refresh()
start = time.process_time()
try:
    mln.cli.main()
finally:
    print(time.process_time() - start, file=sys.stderr)
"""
Row = list[str]


@dataclass(frozen=True)
class Task:
    """A model with its evidence."""

    model: Path
    evidence: Path
    query: str
    closed: str = ""
    candidates: bool = False

    @property
    def flags(self) -> list[Any]:
        """In Alchemy's spelling, which both programs take."""
        reading = ["-cw", self.closed] * bool(self.closed) + ["-queryEvidence"] * self.candidates
        return ["-i", self.model, "-e", self.evidence, "-q", self.query, *reading]

    def log_weight(self, result: Path) -> float:
        """Of the world in which just the atoms that a file lists are true."""
        model, listed = mln.Model.load(self.model), set(read_text(result).split())
        network, queries = model._ground(
            self.evidence, self.query, closed=self.closed, candidates=self.candidates
        )
        scopes, is_true = Scopes.of(network.graph, network.potentials()), np.zeros(network.graph.state_count)
        for query in queries.values():
            codes, states = query.atoms(network)
            atoms, order = spelt_in_order(network, query, codes)
            is_true[states[order]] = [atom in listed for atom in atoms]
        return scopes.log_weight(scopes.best_states(is_true))


def row(
    work: str, theirs: float, ours: float, speedup: float, quality: tuple[str, str], good: bool, aim: str
) -> Row:
    target = ", ".join(part for part in (f"{speedup:g}x" * bool(speedup), aim) if part)
    verdict = "met" if good and theirs >= speedup * ours else "MISSED"
    return [work, f"{theirs:.1f}", f"{ours:.2f}", f"**{theirs / ours:.0f}x**", *quality, target, verdict]


@dataclass(frozen=True)
class Bench:
    binaries: Path
    data: Path
    scratch: Path

    def both(
        self, programs: tuple[str, str], flags: list[Any], theirs: list[Any], ours: list[Any]
    ) -> tuple[Cost, Cost]:
        """The last of ``flags`` names the output. Ours runs once beforehand, to fill Numba's cache."""
        arguments = [programs[1], *flags, self.scratch / "ours", *ours]
        measure("mln", *arguments)
        return measure_command(
            [self.binaries / programs[0], *flags, self.scratch / "theirs", *theirs]
        ), measure("mln", *arguments)

    @property
    def outputs(self) -> tuple[Path, Path]:
        return self.scratch / "theirs", self.scratch / "ours"

    @property
    def uwcse(self) -> Task:
        folder = self.data / "uwcse"
        return Task(
            folder / "reference/alchemy-gen-ne.mln", folder / "ai-evidence.db", "advisedBy", UWCSE_CLOSED
        )

    @property
    def cora(self) -> Task:
        folder = self.data / "cora"
        return Task(
            folder / "reference/alchemy-gen-small-1fold.mln", folder / "fold1.db", CORA_QUERY, candidates=True
        )

    def marginals(self) -> Iterator[Row]:
        for work, task, truth, steps, speedup, least in (
            ("UW-CSE ai: 1,000 samples", self.uwcse, "uwcse/ai-truth.db", 1000, 10, (0.385, -0.028)),
            (
                "Cora fold 1: our 1,000 samples, its 100",
                self.cora,
                "cora/fold1-truth.db",
                100,
                2,
                (0.87, -np.inf),
            ),
        ):
            costs = self.both(
                ("infer", "infer"), [*task.flags, "-r"], ["-ms", "-maxSteps", steps], ["--samples", 1000]
            )
            theirs, ours = (
                mln.evaluate(path, self.data / truth)[task.query.split(",")[0]] for path in self.outputs
            )
            quality = [
                f"AP {one.average_precision:.3f}, CLL {one.log_likelihood:.3f}" for one in (theirs, ours)
            ]
            good = ours.average_precision >= least[0] and ours.log_likelihood >= least[1]
            aim = f"AP {least[0]}" + f", CLL {least[1]}" * (least[1] > -np.inf)
            yield row(work, costs[0].cpu, costs[1].cpu, speedup, (quality[0], quality[1]), good, aim)

    def learning(self) -> Iterator[Row]:
        areas = ",".join(
            str(self.data / f"uwcse/{area}.db") for area in ("graphics", "language", "systems", "theory")
        )
        for name, model, world, task, truth in (
            ("UW-CSE", "uwcse/uw.mln", areas, self.uwcse, "uwcse/ai-truth.db"),
            (
                "Cora fold 2",
                "cora/er-small.mln",
                self.data / "cora/fold2.db",
                self.cora,
                "cora/fold1-truth.db",
            ),
        ):
            flags = ["-i", self.data / model, "-t", world, "-ne", task.query, "-o"]
            theirs, ours = self.both(("learnwts", "learn"), flags, ["-g"], [])
            quality = [self.held_out(task, weights, self.data / truth) for weights in self.outputs]
            yield row(
                f"{name}: pseudo-likelihood", theirs.cpu, ours.cpu, 4, (quality[0], quality[1]), True, ""
            )
            inner = measure_command(
                [sys.executable, "-c", AFTER_IMPORTS, "learn", *flags, self.scratch / "ours"]
            )
            yield row(
                "the same, after imports",
                theirs.cpu,
                float(inner.messages.split()[-1]),
                20,
                ("", ""),
                True,
                "",
            )

    def held_out(self, task: Task, weights: Path, truth: Path) -> str:
        """Either program's weights are judged by our inference."""
        result = self.scratch / "result"
        measure("mln", "infer", "-i", weights, *task.flags[2:], "-r", result)
        return f"held-out AP {mln.evaluate(result, truth)[task.query.split(',')[0]].average_precision:.3f}"

    def map(self) -> Iterator[Row]:
        """A cost is the optimum's, on the scale that Alchemy prints, plus the log weight lost."""
        rc = Task(self.data / "rc/prog-alchemy.mln", self.data / "rc/evidence.db", "category")
        for work, task, optimum, lazy, speedup in (
            ("UW-CSE ai: MAP", self.uwcse, 51.73, [], 0),
            ("RC: MAP, lazy Alchemy", rc, 4713.02, ["-lazy"], 6),
            ("Cora fold 1: MAP", self.cora, 8991.6, [], 1),
        ):
            theirs, ours = self.both(("infer", "map"), [*task.flags, "-r"], ["-m", *lazy], [])
            best = task.log_weight(task.evidence.parent / "reference/highs-map.result")
            lost, proven = (
                [best - task.log_weight(path) for path in self.outputs],
                ", proven optimal" in ours.messages,
            )
            quality = f"cost {optimum + lost[0]:,.1f}", f"cost {optimum + lost[1]:,.1f}" + ", proven" * proven
            yield row(work, theirs.cpu, ours.cpu, speedup, quality, proven and lost[1] < 1e-4, "the optimum")

    def start(self) -> Iterator[Row]:
        write_text(model := self.scratch / "ten.mln", TEN_LINES)
        write_text(evidence := self.scratch / "ten.db", "Friends(Anna, Bob)\nSmokes(Anna)\n")
        theirs, ours = self.both(
            ("infer", "infer"), [*Task(model, evidence, "Smokes,Cancer").flags, "-r"], ["-ms"], []
        )
        verdict, wall = "met" if ours.wall < 1.5 else "MISSED", f"exact, {ours.wall:.2f} s of wall time"
        times = f"{theirs.cpu:.2f}", f"{ours.cpu:.2f}", ""
        yield ["A ten-line model", *times, "sampled", wall, "1.5 s of wall time", verdict]


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "marginals": Bench.marginals,
    "learning": Bench.learning,
    "map": Bench.map,
    "start": Bench.start,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/mln"), help="holds uwcse/, cora/ and rc/"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    needed = [*(arguments.binaries / name for name in ("infer", "learnwts")), arguments.data / "uwcse"]
    if missing := [path for path in needed if not path.exists()]:
        parser.error(f"{missing[0]} does not exist; give the folders of Alchemy's binaries and of the data")
    with TemporaryDirectory() as scratch:
        bench = Bench(arguments.binaries.resolve(), arguments.data, Path(scratch))
        header = ["Work", "Alchemy, s", "Ours, s", "Ratio", "Its quality", "Ours", "Target", ""]
        print_table(header, (line for part in arguments.only for line in PARTS[part](bench)))


if __name__ == "__main__":
    main()
