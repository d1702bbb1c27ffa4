"""What located facts teach, and which blocks are worth learning from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bootstrap.joint.columns import Flags
from bootstrap.joint.model import JointModel
from bootstrap.joint.reading import Reading
from bootstrap.joint.settings import Settings
from bootstrap.joint.training import UNKNOWN, Examples
from bootstrap.snowball.batches import Batch
from bootstrap.snowball.keywords import reliable, total
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.locating import locate


class Lessons(NamedTuple):
    examples: list[Examples]
    found: set[int]  # the entities with a fact, true or known to be wrong, in those examples


class Survey(NamedTuple):
    # For each known entity in each block: its bio label, and how many of their facts are found and stated.
    blocks: pl.DataFrame
    tally: pl.DataFrame


def survey(batch: Batch, knowledge: Knowledge) -> Survey:
    reading = Reading.of(batch.text, knowledge.fact_types, everyone=True)
    located = locate(reading, batch, knowledge)
    person = located.known["person"].to_numpy()

    def count(table: Flags) -> NDArray[np.int64]:
        return np.bincount(reading.candidates.person[table.any(axis=1)], minlength=len(batch.people))[person]

    blocks = located.known.select(
        "entity",
        block=pl.Series(batch.text.people.block[person]),
        bio=pl.Series(_bio_labels(batch)[person]),
        found=pl.Series(count(located.matching | located.denied)),
        stated=pl.Series(count(located.firm | located.denied)),
    )
    return Survey(blocks, located.tally)


def conclude(
    surveys: Iterable[Survey], knowledge: Knowledge, settings: Settings
) -> tuple[pl.DataFrame, Knowledge]:
    """The rows to learn from, each with its ``batch``, and the knowledge with the keywords now revealed."""
    chosen: list[pl.DataFrame] = []
    tallies: list[pl.DataFrame] = []
    for number, (blocks, tally) in enumerate(surveys):
        chosen = [_best_blocks(pl.concat([*chosen, blocks.with_columns(batch=number)]), settings)]
        tallies = [total(*tallies, tally)]
    return chosen[0].sort("batch", "block"), replace(knowledge, keywords=reliable(tallies[0]))


def _best_blocks(surveyed: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Each entity's best blocks, taken in turns, so that nobody famous fills the training data.

    Blocks known not to be biographies rank among themselves, as they would otherwise always come last.
    """
    limits = settings.supervision
    lot = pl.struct("entity", "batch", "block").hash(settings.seed)
    return (
        surveyed.sort(-pl.col("stated"), -pl.col("bio"), -pl.col("found"), lot)
        .with_columns(negative=pl.col("bio") == 0)
        .with_columns(
            turn=pl.int_range(pl.len()).over("entity", "negative") * (1 + pl.col("negative"))
            + pl.col("negative")
        )
        .sort("turn", lot)
        .filter(pl.int_range(pl.len()).over("entity") < limits.blocks_per_seed)
        .head(limits.most_blocks)
        .select(surveyed.columns)
    )


def observe(model: JointModel, batch: Batch, knowledge: Knowledge, trusted: bool = False) -> Examples:
    """Rule out what the known facts exclude. A ``trusted`` model's own opinions count too."""
    settings = model.settings
    reading = model.read(batch.text, everyone=True)
    located = locate(reading, batch, knowledge)
    candidates, bio = reading.candidates, _bio_labels(batch)
    firm, plausible = located.firm, located.cues.suggesting
    matched = located.matching.any(axis=1)
    if settings.supervision.keyword_facts:
        unclaimed = ~matched & ~_shares_phrase(reading, firm)
        firm = firm | (located.cues.stating & unclaimed[:, None])
    if trusted:
        belief, bio_belief = _beliefs(model, reading)
        firm = firm | (located.matching & (belief >= settings.loop.confidence))
        plausible = plausible | (belief >= settings.loop.doubt)
        bio[(bio == UNKNOWN) & (bio_belief >= settings.loop.confidence)] = 1

    random = np.random.default_rng([settings.seed, len(candidates.unit)])
    sampled = random.random(len(candidates.unit)) < settings.supervision.negative_share
    possible = candidates.allowed & (plausible | ~sampled[:, None])
    for table in (located.matching, firm):
        rows = table.any(axis=1)
        possible[rows] = table[rows]
    # What is stated of one person is not a fact about the others.
    possible[_shares_phrase(reading, firm) & ~matched & ~firm.any(axis=1)] = False
    possible &= ~located.wrong
    possible[:, 0] = ~firm.any(axis=1)
    examples = Examples(reading, possible, bio)
    if settings.supervision.unknown_bio == "dropped":
        return Examples(reading.only(bio != UNKNOWN), possible[bio[candidates.person] != UNKNOWN], bio)
    return examples


def _bio_labels(batch: Batch) -> NDArray[np.int8]:
    """A page about one person is nobody else's biography."""
    labels = batch.people.select(
        pl.when("subject").then(batch.blocks["bio"].gather(batch.people["block"])).otherwise("subject")
    )
    return labels.to_series().cast(pl.Int8).fill_null(UNKNOWN).to_numpy(writable=True)


def _shares_phrase(reading: Reading, table: Flags) -> Flags:
    """The candidates whose phrase is marked in the table, for anyone."""
    unit = reading.candidates.unit
    return np.isin(unit, unit[table.any(axis=1)])


def _beliefs(model: JointModel, reading: Reading) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The model's marginals, as a table of candidates by kinds, and a column over the people."""
    facts, bio = model.infer(reading)
    candidates = reading.candidates
    rows = pl.DataFrame({"person": candidates.person, "phrase": reading.units.phrase[candidates.unit]})
    facts = facts.join(rows.with_row_index("row"), on=["person", "phrase"])
    belief, bio_belief = np.zeros(candidates.allowed.shape), np.zeros(len(reading.considered))
    belief[facts["row"].to_numpy(), facts["kind"].to_physical().to_numpy()] = facts["probability"].to_numpy()
    bio_belief[bio["person"].to_numpy()] = bio["probability"].to_numpy()
    return belief, bio_belief
