"""Cross-validation: each world in turn is predicted by a model learned from the others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mln.analysis.scores import Scores, score
from mln.errors import InputError
from mln.grounding.evidence import Evidence
from mln.grounding.ground import Options, ground, read_worlds
from mln.grounding.relation import Index
from mln.grounding.world import Assumptions, World
from mln.inference import dispatch
from mln.language.program import Program
from mln.language.reader import read_program
from mln.learning.training import Learner, Penalty


class Fold(NamedTuple):
    l1: float
    l2: float
    world: int  # the one held out
    nonzero: int  # weights
    scores: Scores


def cross_validate(
    learner_for: Callable[[Sequence[Evidence]], Learner],
    worlds: Sequence[Evidence],
    penalties: Sequence[Penalty],
    settings: dispatch.Settings,
    progress: Callable[[str], None],
) -> list[Fold]:
    """Each fold is ground once; fits go from the strongest penalty down, each starting from the last."""
    if len(worlds) < 2:
        raise InputError("cross-validation needs two worlds or more; give each with its own -t")
    folds = []
    for held_out, evidence in enumerate(worlds):
        learner, weights = learner_for([*worlds[:held_out], *worlds[held_out + 1 :]]), None
        for penalty in sorted(set(penalties), reverse=True):
            progress(f"world {held_out + 1} of {len(worlds)}, l1 {penalty.l1:g}")
            weights, report = learner.fit(penalty, start=weights, seed=settings.seed)
            program = read_program(learner.source(weights), learner.network.program.name)
            rules, options = learner.network.worlds[0].assumptions, Options(learner.split_clauses)
            scores = _predict(program, evidence, rules, options, settings, held_out)
            folds.append(Fold(penalty.l1, penalty.l2, held_out, report.nonzero, scores))
    return sorted(folds, key=lambda fold: fold[:3])


def _predict(
    program: Program,
    evidence: Evidence,
    training: Assumptions,
    options: Options,
    settings: dispatch.Settings,
    number: int,
) -> Scores:
    """Hide the query atoms but keep their constants, and read everything else as training does."""
    closed = frozenset(program.declarations.keys() - training.open - set(training.query))
    (world,) = read_worlds(
        program, [evidence], replace(training, training=False, closed=closed, hides_query=True)
    )
    network = ground(program, [world], options)
    estimate = dispatch.marginals(network, settings)
    observed = World(program, world.listings, world.vocabularies, training)
    probabilities, truths = [], []
    for name in training.query:
        (codes, states), atoms = network.open_atoms(name), observed.add_variables(name, 0)
        assert atoms.allowed is not None
        all_codes, all_states = atoms.open_atoms
        state = all_states[Index(all_codes).find(codes)]
        choices = (
            np.add.reduceat(atoms.allowed, atoms.variables.start[:-1], dtype=int) if len(state) else state
        )
        is_known = ~atoms.allowed[state] | (
            choices[atoms.variables.start.searchsorted(state, side="right") - 1] == 1
        )
        probabilities.append(estimate.probability[states][is_known])
        truths.append(atoms.allowed[state][is_known])
    if not sum(map(len, truths)):
        raise InputError(
            f"world {number + 1} says nothing of the query, so it cannot be scored; leave it out"
        )
    return score(np.concatenate(probabilities), np.concatenate(truths))
