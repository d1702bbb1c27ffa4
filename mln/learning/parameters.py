"""Which weights are learned, as one vector, and how strongly the data bears on each."""

from __future__ import annotations

import numpy as np

from mln.compiled import kernel
from mln.grounding.graph import FactorGraph, Factors, Variables, count_terms, indices, owners
from mln.grounding.network import Network
from mln.grounding.weights import WeightBlock, count_features
from mln.learning.objective import Objective


def _is_learnable(block: WeightBlock, only_nonzero: bool) -> np.ndarray:
    template = block.template
    learnable = np.full(block.values.size, not (template.hard or template.fixed or template.listed_only))
    learnable[block.cells] = not template.fixed
    learnable[block.cells[template.instances.fixed]] = False
    return learnable & (block.values.ravel() != 0) if only_nonzero else learnable


class Parameters:
    """All weight blocks end to end; ``free`` are the learnable positions that the data touches."""

    def __init__(self, objective: Objective, only_nonzero: bool) -> None:
        self.blocks = objective.network.weights.blocks
        self.cuts = np.cumsum([0, *(block.values.size for block in self.blocks)])
        self.initial = np.concatenate([np.empty(0), *(block.values.ravel() for block in self.blocks)])
        self.learnable = np.concatenate(
            [np.empty(0, bool), *(_is_learnable(b, only_nonzero) for b in self.blocks)]
        )
        self.curvature = self._curvature(objective)
        self.free = np.flatnonzero(self.learnable & (self.curvature > 0))

    def split(self, vector: np.ndarray) -> list[np.ndarray]:
        """Views of a vector of all weights, shaped as the blocks."""
        pieces = zip(self.blocks, self.cuts, self.cuts[1:], strict=False)
        return [vector[start:end].reshape(block.values.shape) for block, start, end in pieces]

    def _curvature(self, objective: Objective) -> np.ndarray:
        """The mean square of each weight's feature when states are uniform, summed over factors.

        It estimates the Hessian's diagonal, and is 0 exactly where a weight has no effect.
        """
        network = objective.network
        squares, reach = np.zeros(len(network.tables)), np.zeros(network.graph.state_count)
        for part in objective.parts:
            importance = np.maximum(0, -part.coefficients[part.elimination.component_of])
            mass = _add_squares(part.copy.graph, importance, squares)
            reach += np.bincount(part.copy.states, mass, len(reach))
        _add_term_squares(network.graph._replace(terms=objective.terms), reach, squares)
        return np.concatenate([np.empty(0), *(block.ravel() for block in _by_weight(network, squares))])


def influence(network: Network) -> list[np.ndarray]:
    """For each weight block, numbers that are 0 exactly where a weight bears on no variable."""
    graph, squares = network.graph, np.zeros(len(network.tables))
    _add_squares(graph, np.ones(graph.variable_count), squares)
    return _by_weight(network, squares)


def _by_weight(network: Network, squares: np.ndarray) -> list[np.ndarray]:
    sums = [np.zeros(block.values.shape) for block in network.weights.blocks]
    for block in network.weights.tables:
        squared = block._replace(features=block.features._replace(factor=block.features.factor**2))
        count_features(squared, squares, sums[block.weights])
    return sums


def _add_term_squares(graph: FactorGraph, mass: np.ndarray, squares: np.ndarray) -> None:
    count_terms(graph.variables, graph.terms._replace(scale=graph.terms.scale**2), mass, squares)


def _add_squares(graph: FactorGraph, importance: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Returns each state's share of its variable's importance."""
    sizes, clauses = np.diff(graph.variables.start), graph.clauses
    mass = (importance * (sizes > 1) / sizes)[owners(graph.variables.start)]
    _add_term_squares(graph, mass, squares)
    _add_factor_squares(graph.variables, graph.factors, importance, indices(len(squares)), squares)
    for entry in (clauses.offset, clauses.offset + 1):
        np.add.at(squares, entry, importance[clauses.variable[clauses.start[:-1]]] * clauses.scale**2 / 2)
    return mass


@kernel
def _add_factor_squares(
    variables: Variables, factors: Factors, importance: np.ndarray, entries: np.ndarray, squares: np.ndarray
) -> None:
    for factor, scale in enumerate(factors.scale):
        entries[0], count = factors.offset[factor], 1
        for edge in range(factors.start[factor], factors.start[factor + 1]):
            variable = factors.variable[edge]
            values = variables.value[variables.start[variable] : variables.start[variable + 1]]
            for digit in range(len(values) - 1, -1, -1):
                for known in range(count):
                    entries[digit * count + known] = entries[known] + factors.stride[edge] * values[digit]
            count *= len(values)
        share = importance[factors.variable[factors.start[factor]]] * scale * scale / count
        for entry in entries[:count]:
            squares[entry] += share
