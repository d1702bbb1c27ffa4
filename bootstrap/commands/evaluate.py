"""``biosnowball evaluate``"""

from pathlib import Path
from typing import Annotated

import typer

from bootstrap.commands.options import ModelFolder, RandomSeed


def evaluate(
    gold: Annotated[Path, typer.Argument(help="Labelled blocks, or a sheet or seeds file of known facts.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder written by `summarize`.")],
    against: Annotated[Path | None, typer.Option(help="An earlier run's folder, to compare with.")] = None,
    model: ModelFolder = None,
    seed: RandomSeed = 0,
) -> None:
    """Print precision, recall and F1 by fact type. --model names the fact types of a sheet."""
    from bootstrap.evaluation_report import report

    typer.echo(report(gold, folder, against, model, seed))
