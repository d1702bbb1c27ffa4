"""Tables and clauses as one list of factors, for the methods that visit a factor at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import inlined, kernel
from mln.grounding.graph import (
    NO_TERMS,
    Clauses,
    FactorGraph,
    Factors,
    Potentials,
    Variables,
    concatenate,
    indices,
    owners,
    starts,
)


class Scopes(NamedTuple):
    """A clause's edges are its literals, sorted by variable, with ``2 * value + positive`` as stride."""

    variables: Variables
    factors: Factors
    first_clause: int
    unary: np.ndarray
    tables: np.ndarray

    @classmethod
    def of(cls, graph: FactorGraph, potentials: Potentials) -> Scopes:
        clauses = graph.clauses
        order = np.lexsort((clauses.variable, owners(clauses.start)))
        tests = (2 * clauses.value + clauses.positive).astype(np.int32)
        literals = Factors(
            clauses.start, clauses.variable[order], tests[order], clauses.offset, clauses.scale
        )
        factors = concatenate([graph.factors, literals])
        return cls(graph.variables, factors, len(graph.factors.offset), *potentials)

    def graph(self) -> FactorGraph:
        """The inverse of :meth:`of`, but for the terms, which are in ``unary``."""
        start, variable, stride, offset, scale = self.factors
        count, cut = self.first_clause, start[self.first_clause]
        tables = Factors(start[: count + 1], variable[:cut], stride[:cut], offset[:count], scale[:count])
        tests = stride[cut:] >> 1, stride[cut:] & 1 == 1
        clauses = Clauses(start[count:] - cut, variable[cut:], *tests, offset[count:], scale[count:])
        return FactorGraph(self.variables, NO_TERMS, tables, clauses)

    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each factor's lowest and highest log weight."""
        low, high = np.empty((2, len(self.factors.offset)))
        _find_extremes(self, indices(len(self.tables)), low, high)
        return low, high

    def spreads(self) -> np.ndarray:
        """How much each soft factor's log weight can vary, for those where it can."""
        low, high = self.extremes()
        varies = (low > -np.inf) & (low < high)
        return high[varies] - low[varies]

    def counts(self, state: np.ndarray, scales: np.ndarray) -> np.ndarray:
        """Table entry -> the sum of ``scales`` over the factors that read it."""
        counts = np.zeros(len(self.tables))
        _count_entries(self, state, scales, counts)
        return counts

    def best_states(self, score: np.ndarray) -> np.ndarray:
        """Each variable's first state of highest score."""
        first = self.variables.start[:-1]
        best = np.flatnonzero(score == np.maximum.reduceat(score, first)[owners(self.variables.start)])
        return best[best.searchsorted(first)].astype(np.int32)

    def factor_weights(self, state: np.ndarray) -> np.ndarray:
        weights = np.empty(len(self.factors.offset))
        _find_weights(self, state, weights)
        return weights

    def log_weight(self, state: np.ndarray) -> float:
        return float(self.unary[state].sum() + self.factor_weights(state).sum())

    def anchors(self) -> np.ndarray:
        """Factor -> one of its variables."""
        return self.factors.variable[self.factors.start[:-1]]

    def log_weights(self, state: np.ndarray, component_of: np.ndarray) -> np.ndarray:
        """Of each component."""
        totals = np.bincount(component_of, self.unary[state])
        return totals + np.bincount(component_of[self.anchors()], self.factor_weights(state), len(totals))


def select(factors: Factors, is_kept: np.ndarray) -> Factors:
    arity = np.diff(factors.start)
    edges = is_kept.repeat(arity)
    columns = factors.variable[edges], factors.stride[edges], factors.offset[is_kept], factors.scale[is_kept]
    return Factors(starts(arity[is_kept]), *columns)


@inlined
def holds(test: int, value: int) -> bool:
    """Whether a literal, given as its edge's stride, holds at a value of its variable."""
    return (value == test >> 1) == (test & 1)


@inlined
def entry_at(scopes: Scopes, factor: int, state: np.ndarray) -> np.int64:
    factors, value = scopes.factors, scopes.variables.value
    entry = np.int64(factors.offset[factor])
    for edge in range(np.uint32(factors.start[factor]), np.uint32(factors.start[factor + 1])):
        current = value[np.uint32(state[np.uint32(factors.variable[edge])])]
        if factor < scopes.first_clause:
            entry += factors.stride[edge] * current
        elif holds(factors.stride[edge], current):
            return entry + 1
    return entry


@inlined
def list_entries(variables: Variables, factors: Factors, factor: int, entries: np.ndarray) -> np.int64:
    """Write a table factor's entries, its first variable's states fastest; return how many."""
    entries[0], count = factors.offset[factor], np.uint64(1)
    for edge in range(np.uint32(factors.start[factor]), np.uint32(factors.start[factor + 1])):
        variable = np.uint32(factors.variable[edge])
        first, size = variables.start[variable], variables.start[variable + 1] - variables.start[variable]
        for digit in range(size - 1, -1, -1):
            shift, row = (
                factors.stride[edge] * variables.value[np.uint32(first + digit)],
                np.uint64(digit) * count,
            )
            for known in range(count):
                entries[row + known] = entries[known] + shift
        count *= np.uint64(size)
    return np.int64(count)


@kernel
def _find_extremes(scopes: Scopes, entries: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    factors = scopes.factors
    for factor, scale in enumerate(factors.scale):
        if factor < scopes.first_clause:
            count = list_entries(scopes.variables, factors, factor, entries)
        else:
            entries[0], entries[1], count = factors.offset[factor], factors.offset[factor] + 1, np.int64(2)
        least, most = np.inf, -np.inf
        for position in range(count):
            weight = scale * scopes.tables[np.uint32(entries[position])]
            least, most = min(least, weight), max(most, weight)
        low[factor], high[factor] = least, most


@kernel
def _find_weights(scopes: Scopes, state: np.ndarray, weights: np.ndarray) -> None:
    for factor, scale in enumerate(scopes.factors.scale):
        weights[factor] = scale * scopes.tables[np.uint32(entry_at(scopes, factor, state))]


@kernel
def _count_entries(scopes: Scopes, state: np.ndarray, scales: np.ndarray, counts: np.ndarray) -> None:
    for factor, scale in enumerate(scales):
        counts[np.uint32(entry_at(scopes, factor, state))] += scale
