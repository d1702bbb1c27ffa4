"""The two objectives, as signed sums of log partition functions, with their gradients.

With O the observations and Z(S) the weight of the states that agree with S::

    likelihood          log Z(O) - log Z(nothing)
    pseudo-likelihood   sum over i in O of   log Z(O) - log Z(O without i)

Each is set up once as a few *parts*: copies of pieces of the graph, each component with a coefficient.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.circuits import DEFINITION
from mln.grounding.graph import Potentials, count_terms, owners
from mln.grounding.network import Network
from mln.grounding.subgraph import Selection, Subgraph, fixed_values, subgraph
from mln.inference.exact import LARGEST_CLIQUE, Elimination
from mln.learning.neighbourhoods import is_near, one_by_one, touches_hard

OBJECTIVES = ("pseudo-likelihood", "likelihood")


class Part(NamedTuple):
    copy: Subgraph
    member: np.ndarray  # its variable -> the network's
    elimination: Elimination
    coefficients: np.ndarray  # component -> coefficient
    observed: np.ndarray | None  # state -> allowed, if components give their leave-one-out sums


class Objective:
    def __init__(self, network: Network, name: str, world_weights: Sequence[float]) -> None:
        self.network = network
        self.parts: list[Part] = []
        self.constants = np.zeros(
            len(network.tables)
        )  # table entry -> its count in terms that need no inference
        importance = _variable_weights(network, world_weights)
        if name == "likelihood":
            everything = np.arange(network.graph.variable_count)
            self._add(Selection.one_group(everything, False, importance))
            self._add(Selection.one_group(everything, True, -importance))
        else:
            self._add_pseudo_likelihood(importance)
        self._constant_entries = np.flatnonzero(self.constants)

    def _part(self, selection: Selection, leave_one_out: bool = False) -> Part:
        network = self.network
        copy = subgraph(network.graph, selection, network.allowed, network.tables)
        if copy.broken >= 0:
            raise network.contradiction(selection.member[[copy.broken]])
        elimination = Elimination(copy.graph, len(network.tables), LARGEST_CLIQUE >> 10 * leave_one_out)
        coefficients = np.zeros(len(elimination.is_cheap))
        coefficients[elimination.component_of] = selection.coefficient
        observed = None
        if leave_one_out:
            observed = np.ones(elimination.graph.state_count, bool)
            observed[: len(copy.states)] = network.allowed[copy.states]
        return Part(copy, selection.member, elimination, coefficients, observed)

    def _add(self, selection: Selection) -> None:
        part = self._part(selection)
        if not part.elimination.is_cheap.all():
            variables = part.member[part.elimination.component_of == part.elimination.is_cheap.argmin()]
            tied = f"the {len(variables):,} variables tied to {self.network.variable_names(variables[:1])[0]}"
            advice = "use the pseudo-likelihood, with fewer latent atoms"
            raise InputError(f"{tied} are too entangled to sum over; {advice}", self.network.program.name)
        self.parts.append(part)
        self.constants += part.copy.constants

    def _add_pseudo_likelihood(self, importance: np.ndarray) -> None:
        """Observations away from latent variables stand alone, and the rest share their cluster's passes.

        Where sharing is impossible (hard formulas) or too wide, each gets its own pair of copies.
        """
        graph, allowed = self.network.graph, self.network.allowed
        is_free = fixed_values(graph.variables, allowed) < 0
        is_observed = np.bincount(owners(graph.variables.start)[~allowed], minlength=len(is_free)) > 0
        is_shared = is_near(graph, is_free)
        shared, alone = np.flatnonzero(is_shared), np.flatnonzero(~is_shared)
        member = np.concatenate([shared, alone]).astype(np.int32)
        group = np.concatenate([np.zeros(len(shared)), 1 + np.arange(len(alone))]).astype(np.int32)
        part = self._part(Selection(member, group, np.ones(len(member), bool), -importance[member]), True)
        elimination = part.elimination
        elimination.is_cheap[
            elimination.component_of[touches_hard(part.copy.graph, self.network.weights)]
        ] = False
        self.parts.append(part)
        left = member[~elimination.is_cheap[elimination.component_of] & is_observed[member]]
        if len(left):
            self._add(one_by_one(self.network, left, is_free, importance))

    def evaluate(self, potentials: Potentials) -> tuple[float, np.ndarray, np.ndarray]:
        """The objective, and its derivatives in the unary potentials and in the tables."""
        graph = self.network.graph
        value = float(self.constants[self._constant_entries] @ potentials.tables[self._constant_entries])
        mass, counts = np.zeros(graph.state_count), self.constants.copy()
        for copy, member, elimination, coefficients, observed in self.parts:
            result = elimination.run(copy.potentials(potentials), coefficients, True, observed)
            if np.isneginf(result.values).any():
                raise self.network.contradiction(member[elimination.component_of == result.values.argmin()])
            value += float(coefficients @ result.values)
            counts += result.counts
            count_terms(copy.graph.variables, copy.graph.terms, result.mass, counts)
            mass += np.bincount(copy.states, result.mass, len(mass))
        count_terms(graph.variables, graph.terms, mass, counts)
        return value, mass, counts


def _variable_weights(network: Network, world_weights: Sequence[float]) -> np.ndarray:
    """The weight of each variable's world."""
    sizes = [
        sum(len(atoms.variables.start) - 1 for atoms in world.atoms.values()) for world in network.worlds
    ]
    importance = np.zeros(network.graph.variable_count)
    importance[: network.first_auxiliary] = np.repeat(world_weights, sizes)
    # The definition `!g v a v b` ties an auxiliary g to earlier variables of its world.
    clauses = network.graph.clauses
    first = clauses.start[:-1][(clauses.offset == DEFINITION) & ~clauses.positive[clauses.start[:-1]]]
    gate, source = clauses.variable[first], clauses.variable[first + 1]
    while (importance[gate] != importance[source]).any():
        importance[gate] = importance[source]
    return importance
