"""Copies of parts of a graph, with the other variables fixed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import kernel
from mln.grounding.assembly import Writer, drop_idle, write_factor
from mln.grounding.graph import (
    Clauses,
    FactorGraph,
    Factors,
    Potentials,
    Terms,
    Variables,
    add_terms,
    buckets,
    owners,
    ranges,
    starts,
)
from mln.grounding.relation import Index, table


class Selection(NamedTuple):
    """Groups of variables, each to be copied on its own. A variable may be in many groups."""

    member: np.ndarray  # copy -> variable of the graph
    group: np.ndarray  # copy -> its group; in rising order
    released: np.ndarray  # copy -> whether it keeps all its states, rather than the allowed ones
    coefficient: np.ndarray  # copy -> what its group's log partition function counts for

    @classmethod
    def one_group(
        cls, members: np.ndarray, released: bool, coefficient: np.ndarray | None = None
    ) -> Selection:
        count = len(members)
        coefficient = np.ones(count) if coefficient is None else coefficient
        return cls(members.astype(np.int32), np.zeros(count, np.int32), np.full(count, released), coefficient)


class Subgraph(NamedTuple):
    graph: FactorGraph  # its terms are only those that fixing other variables made
    states: np.ndarray  # state -> the state that it copies
    constants: np.ndarray  # table entry -> scale times coefficient of the factors that became constant there
    broken: int  # a copy next to a hard formula that the fixed values break, or -1

    def potentials(self, whole: Potentials) -> Potentials:
        unary = whole.unary[self.states]
        add_terms(self.graph.variables, self.graph.terms, whole.tables, unary)
        return Potentials(unary, whole.tables)


def fixed_values(variables: Variables, allowed: np.ndarray) -> np.ndarray:
    """The value of each variable that has one allowed state, and -1 for the others."""
    owner = owners(variables.start)[allowed]
    values = np.full(len(variables.start) - 1, -1, np.int32)
    values[owner] = variables.value[allowed]
    values[np.bincount(owner, minlength=len(values)) != 1] = -1
    return values


def subgraph(graph: FactorGraph, selection: Selection, allowed: np.ndarray, tables: np.ndarray) -> Subgraph:
    """Each group with the factors that touch it. Its neighbours outside must have one allowed state.

    Variables that no longer matter to a factor, judging by ``tables``, leave it.
    """
    member, sizes = selection.member, np.diff(graph.variables.start)[selection.member]
    states = ranges(graph.variables.start[member], sizes)
    kept = allowed[states] | selection.released.repeat(sizes)
    states, start = states[kept], starts(kept)[starts(sizes)]
    variables, fixed = Variables(start, graph.variables.value[states]), fixed_values(graph.variables, allowed)

    edge_start, edges = buckets(graph.factors.variable, graph.variable_count)
    room = int(np.diff(edge_start)[member].sum(dtype=np.int64))
    writer, constants = Writer.with_room(room, room // 2, room), np.zeros(len(tables))
    copy_of, seen = (
        np.full(graph.variable_count, -1, np.int32),
        np.full(len(graph.factors.offset), -1, np.int32),
    )
    incident = (edge_start, owners(graph.factors.start)[edges])
    broken = _copy_factors(
        writer, graph.factors, incident, selection, variables, fixed, tables, constants, copy_of, seen
    )
    terms, factors = writer.finish()
    clauses = graph.clauses
    if len(clauses.offset):
        clauses, broken_clause = _copy_clauses(graph, selection, variables, fixed, tables, constants)
        broken = max(broken, broken_clause)
    return Subgraph(FactorGraph(variables, merged(terms), factors, clauses), states, constants, broken)


def merged(terms: Terms) -> Terms:
    """Equal terms as one, their scales added."""
    index = Index(table(terms[:3], len(terms.scale)))
    scale = np.bincount(index.group, terms.scale).astype(float)
    return Terms(terms.variable[index.first], terms.offset[index.first], terms.stride[index.first], scale)


@kernel
def _copy_factors(
    writer: Writer,
    factors: Factors,
    incident: tuple[np.ndarray, np.ndarray],
    selection: Selection,
    copies: Variables,
    fixed: np.ndarray,
    tables: np.ndarray,
    constants: np.ndarray,
    copy_of: np.ndarray,
    seen: np.ndarray,
) -> int:
    member, group, (start, factor_at) = selection.member, selection.group, incident
    first = end = 0
    for copy in range(len(member)):
        if copy == end:
            first = copy
            while end < len(member) and group[end] == group[first]:
                copy_of[member[end]] = end
                end += 1
        for factor in factor_at[start[member[copy]] : start[member[copy] + 1]]:
            if seen[factor] == first:
                continue
            seen[factor] = first
            offset, size, is_narrowed = np.int64(factors.offset[factor]), np.int64(0), False
            for edge in range(factors.start[factor], factors.start[factor + 1]):
                variable = factors.variable[edge]
                other = copy_of[variable]
                if other < first:
                    offset, is_narrowed = offset + factors.stride[edge] * fixed[variable], True
                elif copies.start[other + 1] - copies.start[other] == 1:
                    offset, is_narrowed = (
                        offset + factors.stride[edge] * copies.value[copies.start[other]],
                        True,
                    )
                else:
                    writer.scope[size], writer.steps[size] = other, factors.stride[edge]
                    size += 1
            if is_narrowed:
                size, offset = drop_idle(writer, size, offset, copies, tables)
            if size:
                write_factor(writer, size, offset, factors.scale[factor])
            elif tables[offset] == -np.inf:
                return copy
            else:
                constants[offset] += selection.coefficient[copy] * factors.scale[factor]
    return -1


def _copy_clauses(
    graph: FactorGraph,
    selection: Selection,
    copies: Variables,
    fixed: np.ndarray,
    tables: np.ndarray,
    constants: np.ndarray,
) -> tuple[Clauses, int]:
    """Counts of true literals make a copy cost its own literals, however long the clause."""
    clauses, clause_of = graph.clauses, owners(graph.clauses.start)
    holds = (fixed[clauses.variable] >= 0) & ((fixed[clauses.variable] == clauses.value) == clauses.positive)
    start, order = buckets(clauses.variable, graph.variable_count)
    degree = np.diff(start)[selection.member]
    copy, literal = owners(starts(degree)), order[ranges(start[selection.member], degree)]
    index = Index(table([selection.group[copy], clause_of[literal]], len(copy)))
    clause, some_copy = clause_of[literal[index.first]], copy[index.first]

    is_settled = np.diff(copies.start)[copy] == 1
    holds_now = is_settled & (
        (copies.value[copies.start[copy]] == clauses.value[literal]) == clauses.positive[literal]
    )
    change = np.bincount(index.group, holds_now.astype(float) - holds[literal])
    is_true = np.bincount(clause_of, holds)[clause] + change > 0
    is_kept = ~is_settled & ~is_true[index.group]
    lengths = np.bincount(index.group[is_kept], minlength=index.count)

    entry, is_constant = clauses.offset[clause] + is_true, lengths == 0
    is_broken = is_constant & (tables[entry] == -np.inf)
    np.add.at(
        constants, entry[is_constant], (selection.coefficient[some_copy] * clauses.scale[clause])[is_constant]
    )
    kept = np.flatnonzero(is_kept)[index.group[is_kept].argsort(kind="stable")]
    clause, literal = clause[~is_constant], literal[kept]
    copied = Clauses(
        starts(lengths[~is_constant]),
        copy[kept],
        clauses.value[literal],
        clauses.positive[literal],
        clauses.offset[clause],
        clauses.scale[clause],
    )
    return copied, int(some_copy[is_broken].max(initial=-1))
