"""Small circuits as tables over their atoms.

Nested quantifiers are ground with auxiliary variables, *gates*, that hard clauses define. Those tie
a chain's every move to a repair, and close loops for belief propagation. A ground formula over few
atoms is better served by its truth table.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mln.compiled import kernel
from mln.grounding.graph import Factors, buckets, concatenate, indices, owners, starts
from mln.inference.scopes import Scopes, entry_at, select

MAX_ENTRIES = 1 << 12  # Of one circuit's table.
MAX_WORK = 1 << 25  # Entries times clauses, over all circuits: under a second.


def without_small_circuits(scopes: Scopes, first_gate: int) -> Scopes:
    """The same distribution over the atoms; the gates that were replaced are left on their own."""
    factors, (start, value), count = scopes.factors, scopes.variables, len(scopes.factors.offset)
    factor_of, is_gate = owners(factors.start), factors.variable >= first_gate
    links = factor_of[is_gate], count + factors.variable[is_gate] - first_gate
    nodes = count + len(start) - 1 - first_gate
    circuits, label = connected_components(coo_array((np.ones(len(links[0])), links), (nodes, nodes)), False)
    circuit_of, has_gate = label[:count], np.bincount(label[count:], minlength=circuits) > 0
    inputs = np.unique(
        (circuit_of[factor_of].astype(np.int64) << 32 | factors.variable)[
            ~is_gate & has_gate[circuit_of[factor_of]]
        ]
    )
    circuit, atom = inputs >> 32, (inputs & 0xFFFFFFFF).astype(np.int32)

    bits = np.log2(np.maximum.reduceat(value, start[:-1]) + 1.0)[atom]  # Tables are indexed by value.
    entries = np.exp2(np.bincount(circuit, bits, circuits).clip(max=60)).round()
    is_small = (np.bincount(circuit, minlength=circuits) > 0) & (entries <= MAX_ENTRIES)
    work = entries * np.bincount(circuit_of, minlength=circuits) * is_small
    order = work.argsort(kind="stable")
    is_small[order[work[order].cumsum() > MAX_WORK]] = False

    is_input, is_replaced, number = is_small[circuit], is_small[circuit_of], starts(is_small)
    edge_start, offset = (
        starts(np.bincount(circuit, minlength=circuits)[is_small]),
        starts(entries[is_small].astype(np.int32)),
    )
    before = bits[is_input].cumsum() - bits[is_input]
    stride = np.exp2(before - before[edge_start[:-1]].repeat(np.diff(edge_start))).round().astype(np.int32)
    new = Factors(
        edge_start,
        atom[is_input],
        stride,
        offset[:-1] + np.int32(len(scopes.tables)),
        np.ones(is_small.sum()),
    )
    tables = np.concatenate([scopes.tables, np.zeros(offset[-1])])

    last = factors.variable[factors.start[1:] - 1]
    clauses = np.flatnonzero(is_replaced)[last[is_replaced].argsort(kind="stable")]
    clause_start, order = buckets(number[circuit_of[clauses]], len(new.offset))
    _tabulate(scopes, new, clause_start, clauses[order], last, indices(len(start) - 1), tables)
    first_clause = len(new.offset) + scopes.first_clause
    return Scopes(
        scopes.variables,
        concatenate([new, select(factors, ~is_replaced)]),
        first_clause,
        scopes.unary,
        tables,
    )


@kernel
def _tabulate(
    scopes: Scopes,
    new: Factors,
    clause_start: np.ndarray,
    clauses: np.ndarray,
    last: np.ndarray,
    state: np.ndarray,
    tables: np.ndarray,
) -> None:
    """A gate is numbered after its inputs, so it is on if a hard clause that ends in it would else break."""
    start, value = scopes.variables
    for circuit, offset in enumerate(new.offset):
        own, cells = clauses[clause_start[circuit] : clause_start[circuit + 1]], 1
        for atom in new.variable[new.start[circuit] : new.start[circuit + 1]]:
            cells *= start[atom + 1] - start[atom]
        for cell in range(cells):
            entry, total = offset, 0.0
            for edge in range(new.start[circuit], new.start[circuit + 1]):
                atom = new.variable[edge]
                cell, digit = divmod(cell, start[atom + 1] - start[atom])
                state[atom] = start[atom] + digit
                entry += new.stride[edge] * value[state[atom]]
            for clause in own:
                state[last[clause]] = start[last[clause]]
            for clause in own:
                if tables[entry_at(scopes, clause, state)] == -np.inf:
                    state[last[clause]] = start[last[clause]] + 1
            for clause in own:
                total += scopes.factors.scale[clause] * tables[entry_at(scopes, clause, state)]
            tables[entry] = total
