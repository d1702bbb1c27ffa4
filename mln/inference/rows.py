"""Factors as rows of a linear program over x_s, which is 1 where a variable is in state s.

A factor costs its highest log weight less its present one. Each gets new columns in [0, 1] that
carry the cost, and that are 0 where it would be infinite.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mln.grounding.graph import owners, ranges, starts
from mln.inference.scopes import Scopes


class Rows(NamedTuple):
    """low <= the sum of some x_s and of some new columns times ``sign`` <= high."""

    low: np.ndarray
    high: np.ndarray
    states: tuple[np.ndarray, np.ndarray]  # term -> row, state
    extras: tuple[np.ndarray, np.ndarray]  # term -> row, new column
    sign: float
    cost: np.ndarray  # new column -> its cost


def cell_counts(scopes: Scopes) -> np.ndarray:
    """Factor -> about how many terms its rows can have."""
    factors, sizes = scopes.factors, np.diff(scopes.variables.start).astype(float)
    cells = np.diff(factors.start).astype(float)
    if tables := scopes.first_clause:
        edges = factors.variable[: factors.start[tables]]
        cells[:tables] *= np.multiply.reduceat(sizes[edges], factors.start[:tables])
    return cells


def factor_rows(scopes: Scopes, chosen: np.ndarray, high: np.ndarray) -> Iterator[Rows]:
    is_table = chosen < scopes.first_clause
    arity = np.diff(scopes.factors.start)[chosen]
    for count in np.unique(arity[is_table]).tolist():
        yield from _table_rows(scopes, chosen[is_table & (arity == count)], count, high)
    if not is_table.all():
        yield from _clause_rows(scopes, chosen[~is_table], high)


def _table_rows(scopes: Scopes, chosen: np.ndarray, arity: int, high: np.ndarray) -> Iterator[Rows]:
    """Where no two costly cells share a state, each is a clause, and needs one row. Other tables get a
    column for each cell, which must sum to its variables' x_s: the local polytope, which is tighter."""
    (start, value), factors = scopes.variables, scopes.factors
    edges = factors.start[chosen] + np.arange(arity)[:, None]
    first, sizes = start[factors.variable[edges]], np.diff(start)[factors.variable[edges]]
    counts = sizes.prod(axis=0)
    owner, runs = owners(starts(counts)), sizes.cumprod(axis=0) // sizes
    digit = ranges(np.zeros_like(chosen), counts) // runs[:, owner] % sizes[:, owner]
    state, factor = first[:, owner] + digit, chosen[owner]
    entry = factors.offset[factor] + (factors.stride[edges][:, owner] * value[state]).sum(axis=0)
    cost = high[factor] - factors.scale[factor] * scopes.tables[entry]
    first_slot = (
        starts(sizes.T.ravel())[:-1].reshape(-1, arity).T
    )  # A slot is a state of one of a factor's edges.
    uses = np.bincount((first_slot[:, owner] + digit)[:, cost > 0].ravel(), minlength=sizes.sum())
    is_clause = np.maximum.reduceat(uses, first_slot[0]) <= 1

    cells = np.flatnonzero(is_clause[owner] & (cost > 0))
    row = np.arange(len(cells))
    bounds = np.full(len(row), -np.inf), np.full(len(row), arity - 1.0)
    yield Rows(*bounds, (np.tile(row, arity), state[:, cells].ravel()), (row, row), -1.0, cost[cells])

    cells, lengths = np.flatnonzero(~is_clause[owner] & (cost < np.inf)), (sizes * ~is_clause).ravel()
    first_row, summed = starts(lengths)[:-1].reshape(sizes.shape), ranges(first.ravel(), lengths)
    extras = (first_row[:, owner[cells]] + digit[:, cells]).ravel(), np.tile(np.arange(len(cells)), arity)
    zeros = np.zeros(len(summed))
    yield Rows(zeros, zeros, (np.arange(len(summed)), summed), extras, -1.0, cost[cells])


def _clause_rows(scopes: Scopes, chosen: np.ndarray, high: np.ndarray) -> Iterator[Rows]:
    """If it costs when false, its satisfying x_s and its column reach 1; else each is at most its column."""
    (start, value), factors = scopes.variables, scopes.factors
    cost = (
        high[chosen] - factors.scale[chosen] * scopes.tables[factors.offset[chosen] + np.arange(2)[:, None]]
    )
    for is_true in (False, True):
        clauses = np.flatnonzero(cost[int(is_true)] > 0)
        lengths = np.diff(factors.start)[chosen[clauses]]
        edges = ranges(factors.start[chosen[clauses]], lengths)
        sizes = np.diff(start)[factors.variable[edges]]
        state, test = ranges(start[factors.variable[edges]], sizes), factors.stride[edges].repeat(sizes)
        pairs = owners(starts(lengths)).repeat(sizes).astype(np.int64) << 32 | state
        pairs = np.unique(pairs[(value[state] == test >> 1) == test & 1])
        clause, state = pairs >> 32, pairs & 0xFFFFFFFF
        if is_true:
            row = np.arange(len(pairs))
            bounds = np.full(len(row), -np.inf), np.zeros(len(row))
            yield Rows(*bounds, (row, state), (row, clause), -1.0, cost[1, clauses])
        else:
            row = np.arange(len(clauses))
            bounds = np.ones(len(row)), np.full(len(row), np.inf)
            yield Rows(*bounds, (clause, state), (row, row), 1.0, cost[0, clauses])
