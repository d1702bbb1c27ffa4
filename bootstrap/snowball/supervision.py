"""What located facts teach, and which blocks are worth learning from."""

from __future__ import annotations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bootstrap.joint.columns import Flags
from bootstrap.joint.model import JointModel
from bootstrap.joint.reading import Reading
from bootstrap.joint.settings import Settings
from bootstrap.joint.training import UNKNOWN, Examples
from bootstrap.snowball.batches import Batch
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.locating import Located, locate


def survey(batch: Batch, knowledge: Knowledge) -> pl.DataFrame:
    """For each known ``entity`` in each ``block``, how many of their facts it holds and states."""
    reading = Reading.of(batch.text, knowledge.fact_types, everyone=True)
    located = locate(reading, batch, knowledge)
    person = located.known["person"].to_numpy()

    def count(table: Flags) -> NDArray[np.int64]:
        return np.bincount(reading.candidates.person[table.any(axis=1)], minlength=len(batch.people))[person]

    return located.known.select(
        "entity",
        block=pl.Series(batch.text.people.block[person]),
        bio=pl.Series(_bio_labels(batch)[person]),
        found=pl.Series(count(located.matching | located.denied)),
        stated=pl.Series(count(located.firm | located.denied)),
    )


def choose_blocks(surveyed: pl.DataFrame, settings: Settings) -> pl.DataFrame:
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
    possible[_belongs_to_another(reading, located, firm)] = False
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


def _belongs_to_another(reading: Reading, located: Located, firm: Flags) -> Flags:
    """The candidates whose phrase is stated of someone else, and is not known of their own person."""
    unit = reading.candidates.unit
    return np.isin(unit, unit[firm.any(axis=1)]) & ~located.matching.any(axis=1)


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
