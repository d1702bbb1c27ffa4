"""Choosing a method for each component of a ground network."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.network import Network
from mln.inference.exact import LARGEST_CLIQUE, Elimination

METHODS = ("auto", "exact")


class Settings(NamedTuple):
    method: str = "auto"
    samples: int = 1000
    seed: int = 0


class Estimate(NamedTuple):
    probability: np.ndarray  # state -> marginal probability
    standard_error: np.ndarray  # state -> 0 where exact, NaN where a method has no estimate of it
    method: np.ndarray  # variable -> position in METHODS of the method that answered
    notes: list[str]  # what the user should know of this answer


def marginals(network: Network, settings: Settings) -> Estimate:
    if settings.method not in METHODS:
        raise InputError(f"there is no method {settings.method!r}; choose from {', '.join(METHODS)}")
    graph = network.graph
    elimination = Elimination(graph, len(network.tables), LARGEST_CLIQUE)
    if not elimination.is_cheap.all():
        variables = np.flatnonzero(elimination.component_of == elimination.is_cheap.argmin())
        problem = f"the {len(variables):,} variables tied to {network.variable_names(variables[:1])[0]}"
        raise InputError(
            f"{problem} are too entangled for exact inference; drop a formula", network.program.name
        )
    values, probability, _ = elimination.run(network.potentials())
    if np.isneginf(values).any():
        raise network.contradiction(np.flatnonzero(elimination.component_of == values.argmin()))
    method = np.full(graph.variable_count, METHODS.index("exact"), np.int8)
    return Estimate(probability, np.zeros(graph.state_count), method, [])
