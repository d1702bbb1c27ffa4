"""Clauses as chains of small hard factors, for the methods that read only tables."""

from __future__ import annotations

import numpy as np

from mln.grounding.graph import NO_CLAUSES, FactorGraph, Factors, Variables, concatenate, starts


def without_clauses(graph: FactorGraph, first_entry: int) -> tuple[FactorGraph, np.ndarray]:
    """An equivalent graph, and the table entries to put at ``first_entry``.

    Literal j gets a new Boolean variable, "one of the literals up to j holds", numbered after the
    others. The last one of a clause reads the clause's own table, as a factor of one variable.
    """
    clauses = graph.clauses
    count = len(clauses.variable)
    if not count:
        return graph, np.empty(0)
    # One table serves every tested value: its middle axis is the variable's value less the tested one.
    reach = int(max(graph.variables.value.max(), clauses.value.max()))
    positive, before, distance, after = np.indices((2, 2, 2 * reach + 1, 2), sparse=True)
    entries = np.where(after == (before | ((distance == reach) == positive)), 0.0, -np.inf)
    sign_stride, before_stride, value_stride, _ = np.array(entries.strides) // entries.itemsize

    gate = graph.variable_count + np.arange(count, dtype=np.int32)
    has_edge = np.ones((count, 3), bool)
    has_edge[clauses.start[:-1], 0] = False
    offset = first_entry + sign_stride * clauses.positive + value_stride * (reach - clauses.value)
    links = Factors(
        starts(has_edge.sum(axis=1)),
        np.stack([gate - 1, clauses.variable, gate], axis=1)[has_edge],
        np.tile(np.array([before_stride, value_stride, 1], np.int32), (count, 1))[has_edge],
        offset.astype(np.int32),
        np.ones(count),
    )
    ones = np.ones(len(clauses.offset), np.int32)
    ends = Factors(starts(ones), gate[clauses.start[1:] - 1], ones, clauses.offset, clauses.scale)
    gates = Variables(starts(np.full(count, 2)), np.arange(2 * count, dtype=np.int32) & 1)
    variables, factors = concatenate([graph.variables, gates]), concatenate([graph.factors, links, ends])
    return FactorGraph(variables, graph.terms, factors, NO_CLAUSES), entries.ravel()
