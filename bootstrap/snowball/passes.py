"""The passes over a tagged corpus. Each maps a pure function over batch files and folds the results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from bootstrap.joint.candidates import NO_FACT
from bootstrap.joint.labelled import BATCH_BLOCKS
from bootstrap.joint.model import THRESHOLD, JointModel
from bootstrap.runs.shards import Shards
from bootstrap.runs.workers import Workers
from bootstrap.snowball.batches import Batch, BatchFiles, read_batch_files, tag_to_files, with_documents
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.supervision import Lessons, Survey, Trust, conclude, observe, survey
from bootstrap.snowball.values import with_forms
from mln import InputError
from mln.console import progress

Result = TypeVar("Result")

# Promotion looks at the extractions of this many people for each type, drawn by lot, so that its
# memory does not grow with the corpus.
POOLED_PEOPLE = 20_000


class Findings(NamedTuple):
    # identity, type, kind, value, form, probability, document, block: of people who can be told by name
    pool: pl.DataFrame
    facts: int
    bio_blocks: int


def summarize_batch(model: JointModel, files: BatchFiles) -> Findings:
    batch = Batch.from_files(files)
    reading = model.read(batch.text, everyone=True)
    facts, bio = model.infer(reading)
    facts = facts.filter(pl.col("probability") >= THRESHOLD, pl.col("kind") != NO_FACT).sort(
        "person", "phrase"
    )
    phrases = reading.phrases(facts["phrase"].to_numpy())
    people, blocks = batch.people[facts["person"]], batch.blocks[facts["block"]]
    pool = facts.select(
        identity=people["identity"],
        type=pl.col("kind").cast(pl.String),
        kind=phrases["kind"],
        value=phrases["value"],
        probability="probability",
        document=blocks["document"],
        block=blocks["id"],
    ).filter(pl.col("identity").str.contains(" "))
    return Findings(with_forms(pool), len(facts), int((bio["probability"] >= THRESHOLD).sum()))


def survey_batch(knowledge: Knowledge, files: BatchFiles) -> Survey:
    """`survey`, for the blocks of a saved batch that name someone known."""
    batch = Batch.from_files(files)
    named = batch.people.join(knowledge.entities, on="identity", how="semi")["block"]
    blocks = np.unique(named.to_numpy())
    surveyed, tally = survey(batch.take(blocks), knowledge)
    surveyed = surveyed.filter(pl.col("found") > 0)
    return Survey(surveyed.with_columns(block=blocks[surveyed["block"].to_numpy()]), tally)


@dataclass(frozen=True)
class TaggedCorpus:
    shards: Sequence[Path]
    blocks: int
    workers: Workers

    @classmethod
    def of(
        cls, frames: Iterable[pl.DataFrame], knowledge: Knowledge, folder: Path, workers: Workers
    ) -> TaggedCorpus:
        """Tag each frame of blocks, unless an interrupted run has left it in ``folder``."""
        seeds, blocks = knowledge.entities["identity"].unique().sort().to_list(), 0

        def counted() -> Iterator[pl.DataFrame]:
            nonlocal blocks
            for frame in with_documents(frames):
                blocks += len(frame)
                show(f"{blocks:,} blocks")
                yield frame

        with progress("Tagging the corpus") as show:
            shards = list(Shards(folder, seeds).fill(workers, partial(tag_to_files, seeds), counted()))
        if not shards:
            raise InputError("the corpus is empty; give it some text")
        return cls(shards, blocks, workers)

    def summarize(self, model: JointModel, seed: int) -> Findings:
        pools: list[pl.DataFrame] = []
        facts = bio_blocks = 0
        lot = pl.col("identity").hash(seed).rank("dense").over("type")
        for found in self._map("Summarising", partial(summarize_batch, model)):
            pools = [pl.concat([*pools, found.pool]).filter(lot <= POOLED_PEOPLE)]
            facts, bio_blocks = facts + found.facts, bio_blocks + found.bio_blocks
        return Findings(pools[0], facts, bio_blocks)

    def lessons(self, model: JointModel, knowledge: Knowledge, trust: Trust) -> Lessons:
        """Locate the known facts, and observe the best of the blocks that hold one."""
        surveys = self._map("Locating known facts", partial(survey_batch, knowledge))
        chosen, knowledge = conclude(surveys, knowledge, model.settings)
        examples = []
        for part in chosen.unique(["batch", "block"], maintain_order=True).iter_slices(BATCH_BLOCKS):
            pieces = [
                Batch.from_files(read_batch_files(self.shards[number])).take(rows["block"].to_numpy())
                for (number,), rows in part.group_by("batch", maintain_order=True)
            ]
            examples.append(observe(model, Batch.joined(pieces), knowledge, trust))
        return Lessons(examples, set(chosen["entity"]))

    def _map(self, activity: str, function: Callable[[BatchFiles], Result]) -> Iterator[Result]:
        with progress(activity) as show:
            for done, result in enumerate(self.workers.map(function, map(read_batch_files, self.shards)), 1):
                show(f"{done} of {len(self.shards)} batches")
                yield result
