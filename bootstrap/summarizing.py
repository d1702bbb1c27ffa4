"""The whole of ``summarize``: from input files to an output folder."""

from __future__ import annotations

import io
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from bootstrap import profiles
from bootstrap.corpus import Skipped, list_files, read_blocks
from bootstrap.joint.model import THRESHOLD, JointModel, Summary, annotate_blocks, summary_of
from bootstrap.profiles.records import MANIFEST, read_manifest
from bootstrap.runs.lock import locked
from bootstrap.runs.shards import Shards
from bootstrap.runs.workers import Workers
from mln import InputError
from mln.console import note, progress
from mln.files import PathArgument, decode, refuse_overwrite

FACTS, BLOCKS = "facts.jsonl", "blocks.jsonl"
OUTPUTS = (FACTS, BLOCKS, *profiles.PROFILE_FILES)
UNFINISHED, DRAFTS, COUNTS = ".unfinished", ".drafts", "counts.json"


def summarize_files(
    inputs: Sequence[PathArgument],
    output: PathArgument,
    model: JointModel,
    threshold: float = THRESHOLD,
    *,
    person: str | None = None,
    corrections: PathArgument | None = None,
    infer: Sequence[str] | None = None,
    seed: int = 0,
    workers: Workers | None = None,
) -> None:
    """Write the facts, biography blocks and people of some text to a folder.

    Each finished batch is saved, and a call that follows an interrupted one skips those that it can use.
    The folder's earlier files stay as they were until all the new ones are complete.
    """
    folder, skipped, workers = Path(output), Skipped(), workers or Workers()
    infer = profiles.INFERRED if infer is None else infer
    profiles.check_inferred(infer)
    refuse_overwrite([folder / name for name in OUTPUTS], filter(None, [*list_files(inputs), corrections]))
    verdicts = profiles.read_corrections(corrections, model.fact_types) if corrections else None
    job = _Job(model, threshold, seed, person, verdicts)
    batches = read_blocks(inputs, skipped=skipped)
    if person is not None:
        batches = filter(len, (profiles.select_blocks(batch, person) for batch in batches))
    with locked(folder), progress("Summarising") as show:
        shards, done = Shards(folder / UNFINISHED, job.settings()), []
        block_count = fact_count = 0
        for shard in shards.fill(workers, job, batches):
            blocks, facts = json.loads((shard / COUNTS).read_bytes())
            block_count, fact_count = block_count + blocks, fact_count + facts
            done.append(shard)
            show(f"{block_count:,} blocks, {fact_count:,} facts")
        show(f"merging {fact_count:,} facts into profiles")
        with _replacing_outputs(folder) as drafts:
            for name in (FACTS, BLOCKS):
                with (drafts / name).open("wb") as whole:
                    whole.writelines((shard / name).read_bytes() for shard in done)
            people_count = profiles.build_profiles(
                {table: [shard / table for shard in done] for table in profiles.DIGEST_TABLES},
                drafts,
                model.fact_types,
                corrections=verdicts,
                person=person,
                infer=infer,
                # A partition of mentions is larger and slower than a batch.
                spread=replace(workers, batches_per_process=2).map,
            )
            if profiles.remove_site(folder):
                note("Removed the site that showed the earlier results.")
        shards.remove()
    if skipped:
        note(str(skipped))
    if shards.reused:
        note(f"Continued an unfinished run: {shards.reused:,} of {len(done):,} batches were already done.")
    note(f"Blocks: {block_count:,}. Facts: {fact_count:,}. People: {people_count:,}. They are in {folder}")


@dataclass(frozen=True)
class _Job:
    """From a batch of blocks to the files of its shard. This is all that a worker does."""

    model: JointModel
    threshold: float
    seed: int
    person: str | None
    corrections: profiles.Corrections | None

    def __call__(self, batch: pl.DataFrame) -> dict[str, bytes]:
        reading = self.model.read(annotate_blocks(batch))
        if self.person is not None:
            reading = profiles.select_person(reading, self.person)
        summary = summary_of(reading, self.model.infer(reading, self.seed), batch["id"], self.threshold)
        digest = profiles.digest(batch, reading, summary)  # profiles are corrected once they are merged
        if self.corrections:
            summary = self.corrections.apply(summary, batch)
        return {
            FACTS: summary.facts.write_ndjson().encode(),
            BLOCKS: summary.blocks.write_ndjson().encode(),
            COUNTS: json.dumps([len(batch), len(summary.facts)]).encode(),
            **{name: _parquet(table) for name, table in digest.items()},
        }

    def settings(self) -> list[object]:
        """Everything but the batch that the result depends on."""
        model, scorer = self.model, self.model.scorer
        return [
            [model.network.text, model.fact_types, model.settings, model.own_evidence],
            scorer and ["\n".join(scorer.words), scorer.kinds, scorer.arrays],
            [self.threshold, self.seed, self.person, self.corrections and self.corrections.rows],
        ]


def _parquet(table: pl.DataFrame) -> bytes:
    table.write_parquet(buffer := io.BytesIO(), compression="lz4", statistics=False)
    return buffer.getvalue()


@contextmanager
def _replacing_outputs(folder: Path) -> Iterator[Path]:
    """A folder for drafts of all the outputs, which take the old ones' places if the block succeeds."""
    drafts = folder / DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir()
    try:
        yield drafts
        # A kill between two of these steps may leave a file missing, but never files of two runs.
        for name in OUTPUTS[1:]:
            (folder / name).unlink(missing_ok=True)
        for name in OUTPUTS:
            (drafts / name).replace(folder / name)
    finally:
        shutil.rmtree(drafts)


def read_summary(folder: PathArgument) -> Summary:
    """The facts and blocks that ``summarize`` wrote to a folder."""
    text = dict.fromkeys(["person", "block"], pl.String) | {"probability": pl.Float64}
    spans = dict.fromkeys(["type", "value", "normalized"], pl.String) | {"start": pl.Int64, "end": pl.Int64}
    if (Path(folder) / MANIFEST).exists():
        read_manifest(folder)  # refuses a newer format
    return Summary(_read_rows(Path(folder) / FACTS, text | spans), _read_rows(Path(folder) / BLOCKS, text))


def _read_rows(path: Path, schema: Mapping[str, type[pl.DataType]]) -> pl.DataFrame:
    fault = InputError("is missing or damaged; name a folder written by `summarize`", path)
    try:
        rows = pl.read_ndjson(decode(path.read_bytes()).encode(), schema=schema)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise fault from error
    if any(column.has_nulls() for column in rows if column.name != "normalized"):
        raise fault
    return rows
