"""Observations with no latent neighbour: each term of the pseudo-likelihood is then one softmax."""

from __future__ import annotations

import numpy as np

from mln.compiled import kernel
from mln.grounding.assembly import Writer, write_factor
from mln.grounding.graph import (
    NO_CLAUSES,
    NO_FACTORS,
    FactorGraph,
    Factors,
    Terms,
    Variables,
    owners,
    ranges,
    starts,
)
from mln.grounding.network import Network
from mln.grounding.subgraph import Subgraph, merged


def lone_copies(
    network: Network, is_lone: np.ndarray, fixed: np.ndarray, importance: np.ndarray, merge_alike: bool
) -> tuple[Subgraph, np.ndarray, np.ndarray]:
    """Each lone variable with its neighbours fixed; also the variables copied, and their importance.

    With ``merge_alike``, variables with the same terms and observation share one copy. In relational
    data most atoms are false for the same few reasons, so this often leaves a hundredth of them.
    """
    graph, edge_count = network.graph, len(network.graph.factors.variable)
    writer, latest = Writer.with_room(edge_count, 0, 0), np.full((graph.variable_count, 2), -1, np.int32)
    broken = _condition(writer, graph.factors, graph.variables, is_lone, fixed, network.tables, latest)
    if broken >= 0:
        raise network.contradiction(np.array([broken]))
    terms, member = merged(writer.finish()[0]), np.flatnonzero(is_lone)
    weights = importance[member]
    if merge_alike:
        _, first, alike = np.unique(
            _signatures(network, terms, is_lone)[member], return_index=True, return_inverse=True
        )
        member, weights = member[first], np.bincount(alike, weights)
    copy_of = np.full(graph.variable_count, -1, np.int32)
    copy_of[member] = np.arange(len(member))
    terms = terms._replace(variable=copy_of[terms.variable])
    sizes = np.diff(graph.variables.start)[member]
    states = ranges(graph.variables.start[member], sizes)
    variables = Variables(starts(sizes), graph.variables.value[states])
    copy = FactorGraph(variables, terms.where(terms.variable >= 0), NO_FACTORS, NO_CLAUSES)
    return Subgraph(copy, states, np.zeros(len(network.tables)), -1), member, weights


def _scrambled(*columns: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row (SplitMix64's finaliser); sums of such hashes tell multisets apart."""
    mixed = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        mixed ^= column.astype(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            mixed ^= mixed >> np.uint64(shift)
            mixed *= np.uint64(factor)
    return mixed


def _signatures(network: Network, conditioned: Terms, is_lone: np.ndarray) -> np.ndarray:
    graph = network.graph
    signature = np.zeros(graph.variable_count, np.uint64)
    np.add.at(
        signature, owners(graph.variables.start), _scrambled(2 * graph.variables.value + network.allowed)
    )
    for terms in (graph.terms.where(is_lone[graph.terms.variable]), conditioned):
        place = terms.offset.astype(np.int64) << 32 | terms.stride
        np.add.at(signature, terms.variable, _scrambled(place, terms.scale.view(np.uint64)))
    return signature


@kernel
def _condition(
    writer: Writer,
    factors: Factors,
    variables: Variables,
    is_lone: np.ndarray,
    fixed: np.ndarray,
    tables: np.ndarray,
    latest: np.ndarray,
) -> int:
    """Write a term for each edge at a lone variable whose value matters there, adding it to one of the
    variable's two latest terms if they are alike. Returns a variable of a broken hard formula, or -1."""
    terms, (start, value) = writer.terms, variables
    for factor in range(len(factors.offset)):
        first, end, observed = factors.start[factor], factors.start[factor + 1], factors.offset[factor]
        for edge in range(first, end):
            observed += factors.stride[edge] * fixed[factors.variable[edge]]
        for edge in range(first, end):
            variable, stride = factors.variable[edge], factors.stride[edge]
            if not is_lone[variable]:
                continue
            if tables[observed] == -np.inf:
                return variable
            offset, matters = observed - stride * fixed[variable], False
            for state in range(start[variable], start[variable + 1]):
                matters |= tables[offset + stride * value[state]] != tables[observed]
            for age in range(2 if matters else 0):
                term = latest[variable, age]
                if matters and term >= 0 and terms.offset[term] == offset and terms.stride[term] == stride:
                    terms.scale[term] += factors.scale[factor]
                    matters = False
            if matters:
                latest[variable, 0], latest[variable, 1] = writer.counts[0], latest[variable, 0]
                writer.scope[0], writer.steps[0] = variable, stride
                write_factor(writer, np.int64(1), np.int64(offset), factors.scale[factor])
    return -1
