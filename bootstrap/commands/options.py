"""Arguments and options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bootstrap.joint.model import JointModel

Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files, archives or folders of text.")]
ModelFolder = Annotated[
    Path | None, typer.Option("--model", help="A folder made by `train`; by default the shipped one.")
]
EvidenceFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--evidence", help="Your own predicates: a CSV table, or a Python file of functions to run."
    ),
]
RandomSeed = Annotated[int, typer.Option("--seed", min=0, help="The same seed gives the same result.")]
WorkerCount = Annotated[
    int | None, typer.Option("--workers", min=1, help="Processes on this machine.  [default: all cores]")
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Use a Dask cluster's workers instead.")
]


def open_model(folder: Path | None, evidence: list[Path] | None) -> JointModel:
    from dataclasses import replace

    from bootstrap.joint.own_evidence import read_own_evidence
    from bootstrap.joint.storage import load_model

    model = load_model(folder)
    return replace(model, own_evidence={**model.own_evidence, **read_own_evidence(evidence or [])})
