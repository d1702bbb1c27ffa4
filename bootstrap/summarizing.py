"""The whole of ``summarize``: from input files to an output folder."""

from __future__ import annotations

import io
import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from bootstrap.corpus import Skipped, list_files, read_blocks
from bootstrap.joint.model import THRESHOLD, JointModel, Summary, annotate_blocks, summary_of
from bootstrap.runs.lock import locked
from bootstrap.runs.shards import Shards
from bootstrap.runs.workers import Workers
from mln import InputError
from mln.console import note, progress
from mln.files import PathArgument, refuse_overwrite

FACTS, BLOCKS = "facts.jsonl", "blocks.jsonl"
OUTPUTS = (FACTS, BLOCKS)
UNFINISHED, COUNTS = ".unfinished", "counts.json"
BATCH_CHARACTERS = 1_000_000


def summarize_files(
    inputs: Sequence[PathArgument],
    output: PathArgument,
    model: JointModel,
    threshold: float = THRESHOLD,
    *,
    seed: int = 0,
    workers: Workers | None = None,
    batch_characters: int = BATCH_CHARACTERS,
) -> None:
    """Write the facts, biography blocks and people of some text to a folder.

    Each finished batch is saved, and a call that follows an interrupted one skips those that it can use.
    The folder's earlier files stay as they were until all the new ones are complete.
    """
    folder, skipped = Path(output), Skipped()
    refuse_overwrite([folder / name for name in OUTPUTS], list_files(inputs))
    job = _Job(model, threshold, seed)
    batches = (
        batch.drop("links")
        for batch in read_blocks(inputs, batch_characters=batch_characters, skipped=skipped)
    )
    with locked(folder):
        shards, done = Shards(folder / UNFINISHED, job.settings()), []
        block_count = fact_count = 0
        with progress("Summarising") as show:
            for shard in shards.fill(workers or Workers(), job, batches):
                blocks, facts = json.loads((shard / COUNTS).read_bytes())
                block_count, fact_count = block_count + blocks, fact_count + facts
                done.append(shard)
                show(f"{block_count:,} blocks, {fact_count:,} facts")
        drafts = folder / UNFINISHED / "drafts"
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir(parents=True)
        for name in (FACTS, BLOCKS):
            with (drafts / name).open("wb") as whole:
                whole.writelines((shard / name).read_bytes() for shard in done)
        _publish(drafts, folder)
        shards.remove()
    if skipped:
        note(str(skipped))
    if shards.reused:
        note(f"Continued an unfinished run: {shards.reused:,} of {len(done):,} batches were already done.")
    note(f"{fact_count:,} facts from {block_count:,} blocks are in {folder}")


@dataclass(frozen=True)
class _Job:
    """From a batch of blocks to the files of its shard. This is all that a worker does."""

    model: JointModel
    threshold: float
    seed: int

    def __call__(self, batch: pl.DataFrame) -> dict[str, bytes]:
        reading = self.model.read(annotate_blocks(batch))
        summary = summary_of(reading, self.model.infer(reading, self.seed), batch["id"], self.threshold)
        return {
            FACTS: _json_lines(summary.facts),
            BLOCKS: _json_lines(summary.blocks),
            COUNTS: json.dumps([len(batch), len(summary.facts)]).encode(),
        }

    def settings(self) -> list[object]:
        """Everything but the batch that the result depends on."""
        model, scorer = self.model, self.model.scorer
        return [
            [model.network.text, model.fact_types, model.settings, model.own_evidence],
            scorer and ["\n".join(scorer.words), scorer.kinds, scorer.arrays],
            [self.threshold, self.seed],
        ]


def _json_lines(table: pl.DataFrame) -> bytes:
    table.write_ndjson(buffer := io.BytesIO())
    return buffer.getvalue()


def _publish(drafts: Path, folder: Path) -> None:
    """A kill between two of these steps may leave a file missing, but never files of two runs."""
    for name in OUTPUTS[1:]:
        (folder / name).unlink(missing_ok=True)
    for name in OUTPUTS:
        (drafts / name).replace(folder / name)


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
