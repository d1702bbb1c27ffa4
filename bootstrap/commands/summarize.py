"""``biosnowball summarize``"""

from pathlib import Path
from typing import Annotated

import typer

from bootstrap.commands.options import EvidenceFiles, Inputs, ModelFolder, RandomSeed, open_model


def summarize(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write to.")],
    model: ModelFolder = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least probability of a fact.")] = 0.5,
    evidence: EvidenceFiles = None,
    seed: RandomSeed = 0,
) -> None:
    """Find the facts and biography blocks of the people in some text."""
    from bootstrap.summarizing import summarize_files

    summarize_files(inputs, output, open_model(model, evidence), threshold)
