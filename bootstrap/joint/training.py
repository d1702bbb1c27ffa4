"""Generate patterns, select them by L1 and learn their weights (sections 3.2 and 4.5 of the paper)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import Flags
from bootstrap.joint.evidence import Evidence
from bootstrap.joint.fact_patterns import KEYWORD_TEMPLATES
from bootstrap.joint.model import QUERY, JointModel
from bootstrap.joint.reading import Reading
from bootstrap.joint.vocabulary import Vocabulary

UNKNOWN = -1


class Examples(NamedTuple):
    """What is known about one batch. Whatever is left open is summed out in learning."""

    reading: Reading
    possible: Flags  # candidates x kinds: the values that are not ruled out
    bio: NDArray[np.int8]  # for each person: 1, 0 or UNKNOWN
    weight: float = 1.0

    def informative(self) -> Examples:
        """Without the people of whom nothing is known, who would cost time and teach nothing."""
        candidates = self.reading.candidates
        known = self.bio != UNKNOWN
        known[candidates.person[(self.possible != candidates.allowed).any(axis=1)]] = True
        return self._replace(
            reading=self.reading.only(known), possible=self.possible[known[candidates.person]]
        )


def train(model: JointModel, examples: Sequence[Examples], keep: bool = False) -> JointModel:
    """Fit the model's formulas, starting from its weights.

    With ``keep``, the penalties pull towards those weights instead of zero, so that the examples add
    to what the model knew.
    """
    examples = [batch.informative() for batch in examples]
    vocabularies = {name: _generate_patterns(model, name, examples) for name in model.vocabularies}
    worlds = [model.tables(batch.reading, vocabularies) | _observations(batch) for batch in examples]
    learning = model.settings.learning
    network = model.network.with_domain(
        model.network.predicates["Fact"].types[-1], kinds_of(model.fact_types)
    )
    stages = [(learning.objective, learning.l1, False), *[("likelihood", 0.0, True)] * learning.refit]
    for objective, l1, only_nonzero in stages:
        network = network.fit(
            worlds,
            query=QUERY,
            objective=objective,
            l1=l1,
            l2=learning.l2,
            unit_clauses=False,
            max_iterations=learning.iterations,
            anchored=keep,
            world_weights=[batch.weight for batch in examples],
            only_nonzero=only_nonzero,
        ).model
    return replace(model, network=network)


def _generate_patterns(model: JointModel, predicate: str, examples: Sequence[Examples]) -> Vocabulary:
    """The patterns that the model has, and those that occur often enough in the examples."""
    settings = model.settings.patterns
    counts = pl.concat(Evidence(batch.reading).occurrences(predicate).count() for batch in examples)
    is_keyword = pl.col("pattern").str.extract("^([^:]*)").is_in(KEYWORD_TEMPLATES)
    needed = pl.when(is_keyword).then(settings.keyword_minimum_count).otherwise(settings.minimum_count)
    frequent = counts.group_by("pattern").sum().filter(pl.col("count") >= needed)["pattern"]
    return Vocabulary(pl.concat([frequent, model.vocabularies[predicate].names]).unique().sort().to_list())


def _observations(batch: Examples) -> dict[str, pl.DataFrame]:
    evidence, reading = Evidence(batch.reading), batch.reading
    settled = (batch.possible.sum(axis=1) == 1)[:, None]
    listed = np.where(settled, batch.possible, reading.candidates.allowed & ~batch.possible)
    people = np.flatnonzero(reading.considered)
    truth = pl.Series(batch.bio[people]).replace(UNKNOWN, None).cast(pl.Boolean)
    return {
        "Fact": evidence.fact_atoms(listed).with_columns(truth=batch.possible[listed]),
        "BioBlock": evidence.people_atoms(people, truth=truth),
    }
