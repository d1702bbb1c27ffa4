"""What located facts teach, and which blocks are worth learning from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bootstrap.joint.candidates import NO_FACT, kinds_of
from bootstrap.joint.columns import Flags
from bootstrap.joint.model import JointModel
from bootstrap.joint.reading import Reading
from bootstrap.joint.settings import Settings
from bootstrap.joint.training import UNKNOWN, Examples
from bootstrap.snowball.batches import Batch
from bootstrap.snowball.keywords import reliable, total
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.locating import locate


class Trust(Enum):
    """How far the model's own opinions count, where the known facts say nothing."""

    NONE = auto()  # it is untrained: guess "no fact"
    GUIDE = auto()  # guess "no fact", but never against what it believes
    # It knows more than the seeds do, and "no fact" would undo that. Guesses drawn from its own beliefs
    # have an expected gradient of zero, so they hold it in place while the known facts add to it.
    ANCHOR = auto()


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


def observe(model: JointModel, batch: Batch, knowledge: Knowledge, trust: Trust) -> Examples:
    """Rule out what the known facts exclude, and guess at a share of the rest."""
    supervision, rules = model.settings.supervision, model.settings.loop
    reading = model.read(batch.text, everyone=True)
    located = locate(reading, batch, knowledge)
    candidates, bio, matched = reading.candidates, _bio_labels(batch), located.matching.any(axis=1)
    random = np.random.default_rng([model.settings.seed, len(candidates.unit)])
    is_guessed = random.random(len(candidates.unit)) < supervision.negative_share

    firm = located.firm.copy()
    if supervision.keyword_facts:
        firm |= located.cues.stating & (~matched & ~_shares_phrase(reading, firm))[:, None]
    guess = np.zeros_like(firm)
    guess[:, 0] = True
    spared = located.cues.suggesting
    if trust is not Trust.NONE:
        belief, bio_belief = _beliefs(model, reading)
        is_learned = _learned_kinds(model)
        belief *= is_learned & ~located.wrong
        firm |= located.matching & (belief >= rules.confidence)
        if trust is Trust.GUIDE:
            spared = spared | (belief >= rules.doubt)
            bio[(bio == UNKNOWN) & (bio_belief >= rules.confidence)] = 1
        else:
            guess, spared = _draw(belief, random), spared & ~is_learned
            is_told = batch.people["subject"].fill_null(False).to_numpy() & (bio != UNKNOWN)
            bio = np.where(is_told, bio, random.random(len(bio)) < bio_belief).astype(np.int8)

    possible = candidates.allowed & (guess | spared | ~is_guessed[:, None])
    # What is stated of one person is not a fact about the others.
    is_anothers = _shares_phrase(reading, firm)
    possible[is_anothers] = guess[is_anothers]
    possible[matched] = (located.matching | guess)[matched]
    possible &= ~located.wrong
    is_firm = firm.any(axis=1)
    possible[is_firm] = firm[is_firm]
    if supervision.unknown_bio == "dropped":
        return Examples(reading.only(bio != UNKNOWN), possible[bio[candidates.person] != UNKNOWN], bio)
    return Examples(reading, possible, bio)


def _learned_kinds(model: JointModel) -> Flags:
    """The kinds that the model has weights for. Its beliefs about a type just added mean nothing."""
    weighted = model.network.weights()["constants"].explode().unique()
    return pl.Series(kinds_of(model.fact_types)).is_in([NO_FACT, *weighted.drop_nulls()]).to_numpy()


def _draw(belief: NDArray[np.float64], random: np.random.Generator) -> Flags:
    """One kind for each candidate, in proportion to its belief."""
    totals = belief.cumsum(axis=1)
    drawn = (totals < random.random((len(belief), 1)) * totals[:, -1:]).sum(axis=1)
    return drawn[:, None] == np.arange(belief.shape[1])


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
