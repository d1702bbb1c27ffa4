"""The two objectives, as signed sums of log partition functions, with their gradients.

With O the observations and Z(S) the weight of the states that agree with S::

    likelihood          log Z(O) - log Z(nothing)
    pseudo-likelihood   sum over i in O of   log Z(O) - log Z(O without i)

Each is set up once as a few *parts*: copies of pieces of the graph, each component with a coefficient.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.circuits import DEFINITION
from mln.grounding.graph import Potentials, add_terms, count_terms, owners
from mln.grounding.network import Network
from mln.grounding.subgraph import Selection, Subgraph, fixed_values, subgraph
from mln.inference.dispatch import SPARE_ENTRIES, narrow
from mln.inference.exact import LARGEST_CLIQUE, Elimination
from mln.learning.lone import lone_copies
from mln.learning.neighbourhoods import is_near, one_by_one, touches_hard

if TYPE_CHECKING:
    from mln.learning.draws import SampledPart

OBJECTIVES = ("pseudo-likelihood", "likelihood")
SHARED_CLIQUE = 1 << 17  # Entries; past this, fixing a cluster's observed variables in turn is cheaper.
MOSTLY = 0.8  # With this share of the variables in use, a shorter copy of the terms is not worth its memory.


class Part(NamedTuple):
    copy: Subgraph
    member: np.ndarray  # its variable -> the network's
    elimination: Elimination
    coefficients: np.ndarray  # component -> coefficient
    observed: np.ndarray | None  # state -> allowed, if components give their leave-one-out sums


class Objective:
    def __init__(
        self, network: Network, name: str, world_weights: Sequence[float], merge_alike: bool = True
    ) -> None:
        """``merge_alike`` is sound only while all unary potentials come from the formulas."""
        self.network, self.name, self.world_weights = network, name, world_weights
        self.parts: list[Part] = []
        self.sampled: list[SampledPart] = []  # for the parts that elimination leaves alone
        self.constants = np.zeros(len(network.tables))  # entry -> its count outside any inference
        importance = _variable_weights(network, world_weights)
        if name == "likelihood":
            everything = np.arange(network.graph.variable_count)
            self._add(Selection.one_group(everything, False, importance))
            self._add(Selection.one_group(everything, True, -importance))
        else:
            self._add_pseudo_likelihood(importance, merge_alike)
        self._constant_entries = np.flatnonzero(self.constants)
        is_copied = np.zeros(network.graph.variable_count, bool)
        for part in self.parts:
            is_copied[part.member] = True
        terms = network.graph.terms
        self.terms = terms if is_copied.mean() > MOSTLY else terms.where(is_copied[terms.variable])

    def potentials(self, tables: np.ndarray) -> Potentials:
        """Complete for the variables that the parts copy."""
        unary = np.zeros(self.network.graph.state_count)
        add_terms(self.network.graph.variables, self.terms, tables, unary)
        return Potentials(unary, tables)

    def _part(self, selection: Selection, leave_one_out: bool = False) -> Part:
        network = self.network
        copy = subgraph(network.graph, selection, network.allowed, network.tables)
        if copy.broken >= 0:
            raise network.contradiction(selection.member[[copy.broken]])
        return self._planned(copy, selection.member, selection.coefficient, leave_one_out)

    def _planned(
        self, copy: Subgraph, member: np.ndarray, coefficient: np.ndarray, leave_one_out: bool
    ) -> Part:
        network = self.network
        elimination = Elimination(
            copy.graph, len(network.tables), SHARED_CLIQUE if leave_one_out else LARGEST_CLIQUE
        )
        coefficients = np.zeros(len(elimination.is_cheap))
        coefficients[elimination.component_of] = coefficient
        observed = None
        if leave_one_out:
            observed = np.ones(elimination.graph.state_count, bool)
            observed[: len(copy.states)] = network.allowed[copy.states]
        return Part(copy, member, elimination, coefficients, observed)

    def _add(self, selection: Selection) -> None:
        part = self._part(selection)
        if self.name == "likelihood":
            narrow(part.elimination, SPARE_ENTRIES)
            if self.sampled or not part.elimination.is_cheap.all():
                from mln.learning.draws import SampledPart

                part.elimination.is_cheap[:] = False
                components = part.elimination.component_of, part.coefficients
                self.sampled.append(SampledPart(self.network, part.copy, part.member, *components))
        elif not part.elimination.is_cheap.all():
            variables = part.member[part.elimination.component_of == part.elimination.is_cheap.argmin()]
            tied = f"the {len(variables):,} variables tied to {self.network.variable_names(variables[:1])[0]}"
            advice = "use the likelihood, which samples them, or leave fewer atoms latent"
            raise InputError(f"{tied} are too entangled to sum over; {advice}", self.network.program.name)
        self.parts.append(part)
        self.constants += part.copy.constants

    def _add_pseudo_likelihood(self, importance: np.ndarray, merge_alike: bool) -> None:
        """Observations away from latent variables stand alone, and the rest share their cluster's passes.

        Where sharing is impossible (hard formulas) or too wide, each gets its own pair of copies.
        """
        network, graph = self.network, self.network.graph
        fixed = fixed_values(graph.variables, network.allowed)
        is_shared, is_left = is_near(graph, fixed < 0), np.zeros(len(fixed), bool)
        is_left[graph.clauses.variable] = True
        if (is_lone := ~is_shared & ~is_left).any():
            copy, member, weights = lone_copies(network, is_lone, fixed, importance, merge_alike)
            self.parts.append(self._planned(copy, member, -weights, True))
        if len(shared := np.flatnonzero(is_shared)):
            part = self._part(Selection.one_group(shared, True, -importance[shared]), True)
            is_cheap, component_of = part.elimination.is_cheap, part.elimination.component_of
            is_cheap[component_of[touches_hard(part.copy.graph, network.weights)]] = False
            is_left[shared] = ~is_cheap[component_of]
            self.parts.append(part)
        is_observed = np.bincount(owners(graph.variables.start)[~network.allowed], minlength=len(fixed)) > 0
        if len(left := np.flatnonzero(is_left & is_observed)):
            self._add(one_by_one(network, left, fixed < 0, importance))

    def evaluate(
        self, potentials: Potentials, with_sampled: bool = True
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The objective, and its derivatives in the unary potentials and in the tables.

        In a sampled part, the draws' mean log weight stands in for log Z: its derivatives are the same.
        """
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
        if with_sampled:
            value += sum(part.add_means(potentials, mass, counts) for part in self.sampled)
        count_terms(graph.variables, self.terms, mass, counts)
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
