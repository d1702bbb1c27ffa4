"""The whole of ``summarize``: from input files to an output folder."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from bootstrap.corpus import Skipped, list_files, read_blocks
from bootstrap.joint.model import THRESHOLD, JointModel, Summary
from mln import InputError
from mln.console import note, progress
from mln.files import PathArgument, refuse_overwrite, replacing

FACTS, BLOCKS = "facts.jsonl", "blocks.jsonl"


def summarize_files(
    inputs: Sequence[PathArgument], output: PathArgument, model: JointModel, threshold: float = THRESHOLD
) -> None:
    folder, skipped = Path(output), Skipped()
    refuse_overwrite([folder / FACTS, folder / BLOCKS], list_files(inputs))
    block_count = fact_count = 0
    with (
        replacing(folder / FACTS) as facts_draft,
        replacing(folder / BLOCKS) as blocks_draft,
        facts_draft.open("wb") as facts,
        blocks_draft.open("wb") as blocks,
        progress("Summarising") as show,
    ):
        for batch in read_blocks(inputs, skipped=skipped):
            summary = model.summarize(batch, threshold)
            summary.facts.write_ndjson(facts)
            summary.blocks.write_ndjson(blocks)
            block_count, fact_count = block_count + len(batch), fact_count + len(summary.facts)
            show(f"{block_count:,} blocks, {fact_count:,} facts")
    if skipped:
        note(str(skipped))
    note(f"{fact_count:,} facts from {block_count:,} blocks are in {folder}")


def read_summary(folder: PathArgument) -> Summary:
    """The facts and blocks that ``summarize`` wrote to a folder."""
    text = dict.fromkeys(["person", "block"], pl.String) | {"probability": pl.Float64}
    spans = dict.fromkeys(["type", "value", "normalized"], pl.String) | {"start": pl.Int64, "end": pl.Int64}
    tables = []
    for path, schema in ((Path(folder) / FACTS, text | spans), (Path(folder) / BLOCKS, text)):
        try:
            tables.append(pl.read_ndjson(path.read_bytes(), schema=schema))
        except (OSError, pl.exceptions.PolarsError) as error:
            raise InputError("is missing or damaged; name a folder written by `summarize`", path) from error
    return Summary(*tables)
