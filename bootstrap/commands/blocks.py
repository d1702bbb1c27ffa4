"""``biosnowball blocks``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer


def blocks(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Files, folders or archives.", show_default=False)
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSON Lines file to write.")],
) -> None:
    """Cut pages, crawls, dumps and tables into the blocks that the other commands would read."""
    from bootstrap.corpus import Skipped, list_files, read_blocks
    from bootstrap.corpus.output import writing_lines
    from mln.console import note, progress
    from mln.files import refuse_overwrite

    refuse_overwrite([output], list_files(inputs))
    skipped = Skipped()
    count = 0
    with progress("Reading") as show, writing_lines(output) as lines:
        for batch in read_blocks(inputs, skipped=skipped):
            lines.write(batch.write_ndjson().encode())
            count += batch.height
            show(f"{count:,} blocks")
    if skipped:
        note(str(skipped))
    note(f"Wrote {count:,} blocks to {output}")
