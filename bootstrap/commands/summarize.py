"""``biosnowball summarize``"""

import os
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

    where = Workers(workers, scheduler)
    summarize_files(inputs, output, open_model(model, evidence), threshold, seed=seed, workers=where)
