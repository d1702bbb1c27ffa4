"""The factor graph, in flat arrays, that every inference and learning method reads.

A *variable* is a Boolean atom or a ``!`` group. Its *states* are the *values* open to it: 0 and 1
for an atom, the codes of its possible kinds for a group. With x_v the value of variable v, the log
weight of a world is::

      sum over variables   unary[state of v]
    + sum over factors     scale * tables[offset + sum over its edges of stride * x_v]
    + sum over clauses     scale * tables[offset + (1 if any literal holds else 0)]

Tables are indexed by value, not by state, so factors share a table whatever their variables' states,
and fixing a variable only moves an offset. A hard formula is ``-inf`` in ``tables`` or ``unary``, and
its scale is positive. The graph is the structure; the numbers, which change with the weights, are
:class:`Potentials`. Indices are int32 and numbers float64 throughout.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from mln.compiled import inlined, kernel, prefetch

LOOKAHEAD = 16  # Terms: about as many as are summed while one table row arrives from memory.


class Variables(NamedTuple):
    start: np.ndarray  # variable -> its first state; one more entry closes the last variable
    value: np.ndarray  # state -> its value


class Terms(NamedTuple):
    """Factors of one variable. Inference never reads them: they are summed into ``unary``."""

    variable: np.ndarray  # term -> variable
    offset: np.ndarray  # term -> table entry of value 0
    stride: np.ndarray  # term -> distance between the entries of consecutive values
    scale: np.ndarray  # term -> how many groundings it stands for, times their numeric function

    def where(self, mask: np.ndarray) -> Terms:
        return self if mask.all() else Terms(*(column[mask] for column in self))


class Factors(NamedTuple):
    """Factors of two or more distinct variables."""

    start: np.ndarray  # factor -> its first edge; one more entry closes the last factor
    variable: np.ndarray  # edge -> variable
    stride: np.ndarray  # edge -> distance between the entries of consecutive values
    offset: np.ndarray  # factor -> table entry at which every value is 0
    scale: np.ndarray  # factor -> how many groundings it stands for, times their numeric function


class Clauses(NamedTuple):
    """Disjunctions of any length, from quantifiers and from formulas too long for a table.

    A literal holds when ``(x_variable == value) == positive``. One variable may occur in several
    literals of a clause.
    """

    start: np.ndarray  # clause -> its first literal; one more entry closes the last clause
    variable: np.ndarray  # literal -> variable
    value: np.ndarray  # literal -> the value that it tests
    positive: np.ndarray  # literal -> bool
    offset: np.ndarray  # clause -> table entry when no literal holds; the next one is when some does
    scale: np.ndarray  # clause -> how many groundings it stands for, times their numeric function


class Potentials(NamedTuple):
    unary: np.ndarray  # state -> log weight: its terms and its soft evidence
    tables: np.ndarray  # table entry -> log weight


class FactorGraph(NamedTuple):
    variables: Variables
    terms: Terms
    factors: Factors
    clauses: Clauses

    @property
    def variable_count(self) -> int:
        return len(self.variables.start) - 1

    @property
    def state_count(self) -> int:
        return len(self.variables.value)


def indices(count: int = 0) -> np.ndarray:
    """An uninitialised array of the graph's index type."""
    return np.empty(count, np.int32)


def starts(lengths: np.ndarray) -> np.ndarray:
    """Where each run begins, and where the last one ends, given the runs' lengths."""
    start = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=start[1:])
    return start


def owners(start: np.ndarray) -> np.ndarray:
    """The run that each position belongs to: the inverse of :func:`starts`."""
    return np.repeat(np.arange(len(start) - 1, dtype=np.int32), np.diff(start))


def ranges(first: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """``first[i], first[i] + 1, ...`` for ``lengths[i]`` steps, for every i, end to end."""
    start = starts(lengths)
    return np.repeat(first - start[:-1], lengths) + np.arange(start[-1], dtype=np.int32)


NO_TERMS = Terms(indices(), indices(), indices(), np.empty(0))
NO_FACTORS = Factors(np.zeros(1, np.int32), indices(), indices(), indices(), np.empty(0))
NO_CLAUSES = Clauses(np.zeros(1, np.int32), indices(), indices(), np.empty(0, bool), indices(), np.empty(0))

Columns = TypeVar("Columns", Variables, Terms, Factors, Clauses)


def concatenate(parts: Sequence[Columns]) -> Columns:
    """One record of arrays from several, their ``start`` columns renumbered."""
    filled = [part for part in parts if len(part[1])] or parts[:1]
    if len(filled) == 1:
        return filled[0]
    columns = [
        starts(np.concatenate([np.diff(start) for start in arrays]))
        if name == "start"
        else np.concatenate(arrays)
        for name, arrays in zip(filled[0]._fields, zip(*filled, strict=True), strict=True)
    ]
    return type(filled[0])(*columns)


def buckets(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable counting sort: ``order[start[k]:start[k + 1]]`` are the positions whose key is k.

    ``buckets(factors.variable, variable_count)`` lists the edges at each variable.
    """
    start, order = np.zeros(count + 2, np.int32), indices(len(keys))
    _fill_buckets(keys, start, order)
    return start[:-1], order


@kernel
def _fill_buckets(keys: np.ndarray, start: np.ndarray, order: np.ndarray) -> None:
    for key in keys:
        start[key + 2] += 1
    for key in range(2, len(start)):
        start[key] += start[key - 1]
    for position, key in enumerate(keys):
        order[start[key + 1]] = position
        start[key + 1] += 1


@inlined
def _look_ahead(terms: Terms, term: int, tables: np.ndarray) -> None:
    """Rows of a large table are read in no order; fetching them early makes a pass three times as fast."""
    offset = terms.offset[min(term + LOOKAHEAD, len(terms.offset) - 1)]
    for distance in (0, 8, 15):  # The cache lines of its first sixteen entries.
        prefetch(tables, offset + distance)


@kernel
def add_terms(variables: Variables, terms: Terms, tables: np.ndarray, unary: np.ndarray) -> None:
    """Add every term's table entries to ``unary``: a sparse matrix product."""
    for term, variable in enumerate(terms.variable):
        _look_ahead(terms, term, tables)
        offset, stride, scale = terms.offset[term], terms.stride[term], terms.scale[term]
        for state in range(np.uint32(variables.start[variable]), np.uint32(variables.start[variable + 1])):
            unary[state] += scale * tables[np.uint32(offset + stride * variables.value[state])]


@kernel
def count_terms(variables: Variables, terms: Terms, mass: np.ndarray, counts: np.ndarray) -> None:
    """The transpose of :func:`add_terms`: add each state's ``mass`` to the entries that it reads."""
    for term, variable in enumerate(terms.variable):
        _look_ahead(terms, term, counts)
        offset, stride, scale = terms.offset[term], terms.stride[term], terms.scale[term]
        for state in range(np.uint32(variables.start[variable]), np.uint32(variables.start[variable + 1])):
            counts[np.uint32(offset + stride * variables.value[state])] += scale * mass[state]
