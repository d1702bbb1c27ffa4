"""Writing groundings into the graph's arrays, with what evidence fixes folded into the offsets."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import inlined, kernel
from mln.grounding.graph import Factors, Terms, Variables, indices
from mln.grounding.plan import MAX_SLOTS


class Writer(NamedTuple):
    """Room for terms and factors; pages that are never written cost nothing."""

    terms: Terms
    factors: Factors
    counts: np.ndarray  # of terms and of factors so far
    scope: np.ndarray  # the variables of the factor being written
    steps: np.ndarray  # and their strides

    @classmethod
    def with_room(cls, term_room: int, factor_room: int, edge_room: int) -> Writer:
        terms = Terms(indices(term_room), indices(term_room), indices(term_room), np.empty(term_room))
        start = np.zeros(factor_room + 1, np.int32)
        factors = Factors(
            start, indices(edge_room), indices(edge_room), indices(factor_room), np.empty(factor_room)
        )
        return cls(terms, factors, np.zeros(2, np.int64), indices(MAX_SLOTS), indices(MAX_SLOTS))

    def finish(self) -> tuple[Terms, Factors]:
        term_count, count = self.counts
        start, variable, stride, offset, scale = self.factors
        edges = slice(start[count])
        factors = Factors(start[: count + 1], variable[edges], stride[edges], offset[:count], scale[:count])
        return Terms(*(column[:term_count] for column in self.terms)), factors


@kernel
def _matters(
    variables: Variables, scope: np.ndarray, strides: np.ndarray, edge: int, offset: int, tables: np.ndarray
) -> bool:
    """Whether a factor's value ever depends on one of its variables."""
    start, value = variables
    combinations = 1
    for other in range(len(scope)):
        combinations *= 1 if other == edge else start[scope[other] + 1] - start[scope[other]]
    first, end = start[scope[edge]], start[scope[edge] + 1]
    for combination in range(combinations - 1, -1, -1):
        base = offset
        for other in range(len(scope)):
            if other != edge:
                combination, digit = divmod(combination, start[scope[other] + 1] - start[scope[other]])
                base += strides[other] * value[start[scope[other]] + digit]
        for state in range(first + 1, end):
            if tables[base + strides[edge] * value[state]] != tables[base + strides[edge] * value[first]]:
                return True
    return False


@kernel
def drop_idle(
    writer: Writer, size: int, offset: int, variables: Variables, tables: np.ndarray
) -> tuple[int, int]:
    """Take out of the scope the variables that no longer matter; return the new size and offset."""
    scope, steps = writer.scope, writer.steps
    for edge in range(size - 1, -1, -1):
        if not _matters(variables, scope[:size], steps, edge, offset, tables):
            offset += steps[edge] * variables.value[variables.start[scope[edge]]]
            size -= 1
            scope[edge], steps[edge] = scope[size], steps[size]
    return size, offset


@inlined
def write_factor(writer: Writer, size: int, offset: int, scale: float) -> None:
    terms, factors, counts, scope, steps = writer
    if size == 1:
        terms.variable[counts[0]], terms.stride[counts[0]] = scope[0], steps[0]
        terms.offset[counts[0]], terms.scale[counts[0]] = offset, scale
        counts[0] += 1
    else:
        first = factors.start[counts[1]]
        for edge in range(size):
            factors.variable[first + edge], factors.stride[first + edge] = scope[edge], steps[edge]
        factors.offset[counts[1]], factors.scale[counts[1]] = offset, scale
        counts[1] += 1
        factors.start[counts[1]] = first + size


@kernel
def write_groundings(
    writer: Writer,
    slots: np.ndarray,
    strides: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    variables: Variables,
    tables: np.ndarray,
) -> int:
    """Returns a grounding that evidence makes impossible, or -1. Empty ``scales`` are all 1."""
    scope, steps = writer.scope, writer.steps
    for row in range(len(offsets)):
        offset, scale, size = np.int64(offsets[row]), scales[row] if len(scales) else 1.0, np.int64(0)
        for position in range(len(strides)):
            slot = slots[position, row]
            if slot < 0:
                offset += strides[position] * (-1 - slot)
                continue
            edge = 0
            while edge < size and scope[edge] != slot:
                edge += 1
            if edge == size:
                scope[edge], steps[edge], size = slot, 0, size + 1
            steps[edge] += strides[position]
        if 0 < size < len(strides):
            size, offset = drop_idle(writer, size, offset, variables, tables)
        if size and scale:
            write_factor(writer, size, offset, scale)
        elif scale and tables[offset] == -np.inf:
            return row
    return -1
