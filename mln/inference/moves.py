"""One Markov chain's state, kept ready for the next change.

Every state knows the log weight that it would have, and how many constraints it would break, if its
variable alone moved there. Looking is then free, and only a change costs its variable's factors.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import inlined, kernel
from mln.grounding.graph import indices
from mln.inference.layout import TIER_COUNT, Layout
from mln.inference.scopes import Scopes, entry_at, holds

LOWEST = float(np.finfo(float).min)  # The level of a hard factor: only -inf lies below it.
BROKEN, SUSPECTS = range(2)


class Chain(NamedTuple):
    """The *constraints* are the factors of the first ``depth`` tiers: each must reach its level."""

    state: np.ndarray  # variable -> state
    is_on: np.ndarray  # state -> 1.0 if it is a second state that its variable is in
    field: np.ndarray  # state -> its soft log weight, up to a constant for each variable
    blocked: np.ndarray  # state -> constraints of its variable that would be broken there
    level: np.ndarray  # factor -> the least log weight that its constraint allows
    suspects: np.ndarray  # variables, among them all those of broken constraints
    is_suspect: np.ndarray
    counts: np.ndarray  # of BROKEN constraints, and of SUSPECTS

    @classmethod
    def empty(cls, scopes: Scopes) -> Chain:
        variables, states = len(scopes.variables.start) - 1, len(scopes.unary) + 1
        return cls(
            indices(variables),
            np.zeros(states),
            np.empty(states),
            np.zeros(states, np.int32),
            np.full(len(scopes.factors.offset), LOWEST),
            indices(variables),
            np.zeros(variables, bool),
            np.zeros(2, np.int64),
        )


@inlined
def _post_table(scopes: Scopes, chain: Chain, factor: int, sign: int, soft: bool) -> float:
    (start, value), factors = scopes.variables, scopes.factors
    entry, scale, level = entry_at(scopes, factor, chain.state), factors.scale[factor], chain.level[factor]
    for edge in range(np.uint32(factors.start[factor]), np.uint32(factors.start[factor + 1])):
        variable, stride = np.uint32(factors.variable[edge]), factors.stride[edge]
        base = entry - stride * value[np.uint32(chain.state[variable])]
        for state in range(np.uint32(start[variable]), np.uint32(start[variable + 1])):
            weight = scale * scopes.tables[np.uint32(base + stride * value[state])]
            if soft:
                chain.field[state] += sign * weight
            else:
                chain.blocked[state] += sign * (weight < level)
    return scale * scopes.tables[np.uint32(entry)]


@inlined
def _post_clause(scopes: Scopes, chain: Chain, factor: int, sign: int, soft: bool) -> float:
    (start, value), factors, level = scopes.variables, scopes.factors, chain.level[factor]
    first, end, scale = factors.start[factor], factors.start[factor + 1], factors.scale[factor]
    false, true = (
        scale * scopes.tables[factors.offset[factor]],
        scale * scopes.tables[factors.offset[factor] + 1],
    )
    witness, several = -1, False
    for edge in range(first, end):
        variable = factors.variable[edge]
        if variable != witness and holds(factors.stride[edge], value[chain.state[variable]]):
            witness, several = variable, witness >= 0
            if several:
                break
    reaches_all = witness < 0 or (not soft and true < level)
    while first < end and (reaches_all or not several):
        variable, last = factors.variable[first], first + 1
        while last < end and factors.variable[last] == variable:
            last += 1
        if reaches_all or variable == witness:
            for state in range(start[variable], start[variable + 1]):
                is_true = several or (witness >= 0 and witness != variable)
                for edge in range(first, last):
                    is_true |= holds(factors.stride[edge], value[state])
                if not soft:
                    chain.blocked[state] += sign * ((true if is_true else false) < level)
                elif not is_true:
                    chain.field[state] += sign * (false - true)
        first = last
    return true if witness >= 0 else false


@kernel
def post(scopes: Scopes, chain: Chain, listed: np.ndarray, sign: int, soft: bool) -> float:
    """Add factors to their variables' ``field`` if ``soft``, or else to ``blocked``; -1 takes them off.

    Returns the present log weight of those that are not hard.
    """
    factors, total = scopes.factors, 0.0
    for factor in listed:
        if factor < scopes.first_clause:
            weight = _post_table(scopes, chain, factor, sign, soft)
        else:
            weight = _post_clause(scopes, chain, factor, sign, soft)
        if soft or weight >= chain.level[factor]:
            total += weight
            continue
        total += weight if weight > -np.inf else 0.0
        chain.counts[BROKEN] += sign
        for variable in factors.variable[factors.start[factor] : factors.start[factor + 1]]:
            if sign > 0 and not chain.is_suspect[variable]:
                chain.suspects[chain.counts[SUSPECTS]], chain.is_suspect[variable] = variable, True
                chain.counts[SUSPECTS] += 1
    return total


@inlined
def degree(layout: Layout, variable: int, depth: int) -> int:
    """How many constraints a variable has."""
    return layout.incident.start[TIER_COUNT * variable + depth] - layout.incident.start[TIER_COUNT * variable]


@kernel
def move(layout: Layout, chain: Chain, state: int, depth: int, soft: bool) -> float:
    """Put a variable in a new state, leaving ``field`` behind unless ``soft``.

    Returns the gain in log weight of the constraints that are soft factors.
    """
    variable, products, gain = layout.owner[state], layout.products, 0.0
    general = layout.general.factor[layout.general.start[variable] : layout.general.start[variable + 1]]
    constraints = layout.incident.factor[layout.incident.start[TIER_COUNT * variable] :]
    for sign in range(-1, 2, 2):
        for layer in range(1 + soft):
            listed = general if layer else constraints[: degree(layout, variable, depth)]
            if len(listed):
                gain += (1 - layer) * sign * post(layout.scopes, chain, listed, sign, layer == 1)
        chain.state[variable] = state
    if soft and products.start[variable] < products.start[variable + 1]:
        field, is_on, second = chain.field, chain.is_on, layout.scopes.variables.start[variable] + 1
        change, is_on[second] = (state == second) - is_on[second], state == second
        for row in range(np.uint32(products.start[variable]), np.uint32(products.start[variable + 1])):
            a, b, both = products.others[row, 0], products.others[row, 1], products.weight[row, 2]
            field[a] += change * (products.weight[row, 0] + both * is_on[b])
            field[b] += change * (products.weight[row, 1] + both * is_on[a])
    return gain
