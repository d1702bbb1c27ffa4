"""``biosnowball summarize``"""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from bootstrap.commands.options import (
    EvidenceFiles,
    Inputs,
    ModelFolder,
    RandomSeed,
    Scheduler,
    WorkerCount,
    open_model,
)


def summarize(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write to.")],
    model: ModelFolder = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Read for this person only.")] = None,
    corrections: Annotated[
        Path | None, typer.Option(help="A reviewed facts sheet, or any seeds file, that overrules the model.")
    ] = None,
    infer: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Attributes to guess where the text states none, or `none`. "
            "Religion and gender are guessed only if named here.",
        ),
    ] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least probability of a fact.")] = 0.5,
    evidence: EvidenceFiles = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    seed: RandomSeed = 0,
) -> None:
    """Find the facts and biography blocks of the people in some text.

    If a run is interrupted, the same command continues it.
    """
    os.environ.setdefault("POLARS_MAX_THREADS", "1")  # the other cores are the workers'

    from bootstrap.runs.workers import Workers
    from bootstrap.summarizing import summarize_files
    from mln.console import note

    names = [name.strip().lower() for name in (infer or "").split(",")]
    summarize_files(
        inputs,
        output,
        open_model(model, evidence),
        threshold,
        person=person,
        corrections=corrections,
        infer=None if infer is None else [name for name in names if name not in ("", "none")],
        seed=seed,
        workers=Workers(workers, scheduler),
    )
    note(f"To make pages of them, run: biosnowball site {shlex.quote(str(output))}")
