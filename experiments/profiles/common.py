"""What the experiments on profiles share."""

from __future__ import annotations

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from bootstrap.joint.model import annotate_blocks, summary_of
from bootstrap.joint.storage import load_model
from bootstrap.profiles import digest
from bootstrap.profiles.building import by_family

BATCH_BLOCKS = 2000


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    return parser


def mentions_in(blocks: pl.DataFrame) -> pl.DataFrame:
    """The people of some blocks as the shipped model reads them, before namesakes are separated."""
    model = load_model()
    with TemporaryDirectory() as folder:
        paths = []
        for number, batch in enumerate(blocks.iter_slices(BATCH_BLOCKS)):
            reading = model.read(annotate_blocks(batch))
            summary = summary_of(reading, model.infer(reading), batch["id"])
            paths.append(Path(folder) / str(number))
            digest(batch, reading, summary)["mentions"].write_parquet(paths[-1])
        return pl.concat(by_family(paths, Path(folder)))
