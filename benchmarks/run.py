"""Print the tables of docs/benchmarks.md: ``python -m benchmarks.run [TABLE ...]``."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.features import features, python_calls
from benchmarks.measuring import measure
from benchmarks.samples import Samples
from benchmarks.scaling import awkward_inputs, corpus_sizes, loop
from benchmarks.yardstick import against_nltk


def main(
    tables: Annotated[
        list[str] | None,
        typer.Argument(help="nltk, sizes, awkward, loop, python or features; by default all."),
    ] = None,
    blocks: Annotated[list[int] | None, typer.Option(help="Other sizes for nltk and sizes.")] = None,
    shared: Annotated[Path, typer.Option(help="The folder that holds data/ and mln/.")] = Path("../shared"),
) -> None:
    """Time biosnowball on this machine. A million blocks need 4 GB in the temporary folder."""
    makers: dict[str, Callable[[Samples], None]] = {
        "nltk": lambda samples: against_nltk(samples, blocks or [20_000, 50_000]),
        "sizes": lambda samples: corpus_sizes(samples, blocks or [100_000, 1_000_000]),
        "awkward": awkward_inputs,
        "loop": loop,
        "python": python_calls,
        "features": features,
    }
    if unknown := set(tables or ()) - set(makers):
        raise typer.BadParameter(f"there is no table {min(unknown)}; choose from {', '.join(makers)}")
    if not (shared / "data/corpus").is_dir():
        raise typer.BadParameter(f"{shared} has no data/corpus; see datasets/README.md")
    with TemporaryDirectory() as work:
        samples = Samples(shared, Path(work))
        measure("biosnowball", "summarize", samples.blocks(200), "-o", Path(work, "out"))  # compiles kernels
        for table in tables or makers:
            makers[table](samples)


if __name__ == "__main__":
    typer.run(main)
