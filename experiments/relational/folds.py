"""Five-fold cross-validation on UW-CSE or Cora: learn on four parts, predict the fifth.

python -m experiments.relational.folds uwcse
python -m experiments.relational.folds cora
"""

from __future__ import annotations

import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

import mln
from benchmarks.measuring import print_table
from bootstrap.settings import read_yaml
from mln.console import run_command
from mln.files import read_text, write_text

HERE = Path(__file__).parent


class Variant(BaseModel, extra="forbid"):
    formulas: str
    additions: str | None = None  # a file beside this script
    objective: Literal["pseudo-likelihood", "likelihood"] = "pseudo-likelihood"
    l1: float = 0.5
    l2: float = 0.0


class Experiment(BaseModel, extra="forbid"):
    folds: list[str]
    evidence: str  # a held-out fold's file, with {fold} for its name
    query: list[str]
    scored: str
    candidates: bool = False
    variants: dict[str, Variant]


def held_out_scores(experiment: Experiment, variant: Variant, folder: Path) -> Iterator[mln.Scores]:
    model, query = mln.Model.load(folder / variant.formulas), experiment.query
    if variant.additions:
        model = model.with_formulas(read_text(HERE / variant.additions))
    for fold in experiment.folds:
        fit = model.fit(
            [folder / f"{other}.db" for other in experiment.folds if other != fold],
            query,
            objective=variant.objective,
            l1=variant.l1,
            l2=variant.l2,
            candidates=experiment.candidates,
        )
        found = fit.model.infer(
            folder / experiment.evidence.format(fold=fold),
            query,
            closed=[name for name in model.predicates if name not in query],
            candidates=experiment.candidates,
        )
        with tempfile.TemporaryDirectory() as scratch:
            result = Path(scratch, "result.txt")
            write_text(result, "".join(f"{atom} {value}\n" for atom, value in found.probabilities().items()))
            yield mln.evaluate(result, folder / f"{fold}-truth.db")[experiment.scored]


def row(name: str, experiment: Experiment, folder: Path) -> list[str]:
    start = time.process_time()
    scores = list(held_out_scores(experiment, experiment.variants[name], folder))
    precisions = [one.average_precision for one in scores]
    means = f"**{np.mean(precisions):.3f}**", f"{np.mean([one.log_likelihood for one in scores]):.4f}"
    return [name, *(f"{value:.3f}" for value in precisions), *means, f"{time.process_time() - start:.0f}"]


def main() -> None:
    experiments = read_yaml(HERE / "settings.yaml", dict[str, Experiment])
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=experiments)
    parser.add_argument("--data", type=Path, default=Path("../shared/mln"), help="holds uwcse/ and cora/")
    parser.add_argument("--only", default="", help="the variants whose names contain this")
    arguments = parser.parse_args()
    experiment, folder = experiments[arguments.name], arguments.data / arguments.name
    print_table(
        ["Model", *experiment.folds, "Mean AP", "Mean CLL", "CPU s"],
        (row(name, experiment, folder) for name in experiment.variants if arguments.only in name),
    )


if __name__ == "__main__":
    run_command(main)
