"""The compiled passes of bucket elimination, over many components at once.

The upward pass works with logarithms, so no weight overflows, and leaves each step's conditional
p(x | separator) in its clique's entries. Every later pass is linear in those conditionals. A clique's
entries run through the separator's states fastest, and through the step's own states slowest.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from mln.compiled import inlined, kernel
from mln.grounding.graph import Factors, Variables
from mln.inference.order import Schedule

MAX_LOG_ODDS = 600.0  # Against an observation; past about 709, exp overflows.
MIN_LOG = -700.0  # Below about -708, 2^n has no normal float.
# NumPy's Booleans, because Numba compiles a function anew for each literal True or False.
INWARD, OUTWARD = BY_STATE, BY_VALUE = np.False_, np.True_
LN_2 = math.log(2)
TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


class Workspace(NamedTuple):
    """One thread's scratch, reused for each component. Steps count from the component's first."""

    clique_start: np.ndarray  # step -> its first entry in `conditional`
    message_start: np.ndarray  # step -> its first entry in the next four
    up: np.ndarray  # log weight of the step's subtree; later, its expected count of departures
    down: np.ndarray  # probability of the separator's state
    tangent: np.ndarray  # the derivative of `down`
    conditional: np.ndarray
    clique: np.ndarray  # one clique's entries
    position: np.ndarray  # separator's state -> position in a table or message
    odds: np.ndarray  # step -> Z(O without its variable) / Z(O) - 1
    stride: np.ndarray  # variable -> its stride in the table or message at hand; otherwise 0


class Problem(NamedTuple):
    variables: Variables
    factors: Factors
    plan: Schedule
    unary: np.ndarray
    tables: np.ndarray


@inlined
def _exchange(
    problem: Problem,
    space: Workspace,
    step: int,
    clique: np.ndarray,
    store: np.ndarray,
    offset: int,
    scale: float,
    by_value: np.bool_,
    outward: np.bool_,
) -> None:
    """Add a table or message, laid out by ``space.stride``, to a clique; or the clique to it, ``outward``."""
    (start, value), plan, index = problem.variables, problem.plan, space.position
    index[0], width = offset, np.uint64(1)
    for other in plan.separator[plan.separator_start[step] : plan.separator_start[step + 1]]:
        stride, first, size = space.stride[other], start[other], start[other + 1] - start[other]
        space.stride[other] = 0
        for digit in range(size - 1, -1, -1):
            shift, target = stride * (value[first + digit] if by_value else digit), np.uint64(digit) * width
            for entry in range(width):
                index[target + entry] = index[entry] + shift
        width *= np.uint64(size)
    variable = plan.variable[step]
    stride, first = space.stride[variable], start[variable]
    space.stride[variable] = 0
    for digit in range(start[variable + 1] - first):
        shift, row = stride * (value[first + digit] if by_value else digit), np.uint64(digit) * width
        if outward:
            for entry in range(width):
                store[np.uint32(index[entry] + shift)] += scale * clique[row + entry]
        else:
            for entry in range(width):
                clique[row + entry] += scale * store[np.uint32(index[entry] + shift)]


@inlined
def exchange_factors(
    problem: Problem,
    space: Workspace,
    step: int,
    clique: np.ndarray,
    store: np.ndarray,
    scale: float,
    outward: np.bool_,
) -> None:
    plan, factors = problem.plan, problem.factors
    for factor in plan.factor[plan.factor_start[step] : plan.factor_start[step + 1]]:
        for edge in range(factors.start[factor], factors.start[factor + 1]):
            space.stride[factors.variable[edge]] = factors.stride[edge]
        offset, factor_scale = np.int64(factors.offset[factor]), scale * factors.scale[factor]
        _exchange(problem, space, step, clique, store, offset, factor_scale, BY_VALUE, outward)


@inlined
def exchange_children(
    problem: Problem,
    space: Workspace,
    step: int,
    first: int,
    clique: np.ndarray,
    store: np.ndarray,
    outward: np.bool_,
) -> None:
    plan, start = problem.plan, problem.variables.start
    child = plan.child[step]
    while child >= 0:
        stride = 1
        for other in plan.separator[plan.separator_start[child] : plan.separator_start[child + 1]]:
            space.stride[other] = stride
            stride *= start[other + 1] - start[other]
        offset = space.message_start[child - first]
        _exchange(problem, space, step, clique, store, offset, 1.0, BY_STATE, outward)
        child = plan.sibling[child]


@inlined
def step_layout(
    problem: Problem, space: Workspace, step: int, first: int
) -> tuple[int, int, np.ndarray, np.uint64, np.uint64]:
    """The step's first state, its number of states, its conditional, and its message's start and length."""
    start, variable, local = problem.variables.start, problem.plan.variable[step], step - first
    conditional = space.conditional[space.clique_start[local] : space.clique_start[local + 1]]
    message, width = space.message_start[local], space.message_start[local + 1] - space.message_start[local]
    return (
        start[variable],
        start[variable + 1] - start[variable],
        conditional,
        np.uint64(message),
        np.uint64(width),
    )


@partial(inlined, fastmath={"contract"})
def _exponentiate(values: np.ndarray) -> None:
    """exp in place, to 1e-14, in a form that compiles to vector instructions as ``math.exp`` does not.

    With x = n ln 2 + r it is 2^n times a Taylor series in r. NaN, from -inf less -inf, gives 0.
    """
    for position in range(np.uint64(len(values))):
        x = values[position]
        is_positive = x > MIN_LOG
        x = min(x, MAX_LOG_ODDS) if is_positive else 0.0
        n = np.floor(x * (1 / LN_2) + 0.5)
        r, series = x - n * LN_2, 0.0
        for coefficient in TAYLOR:
            series = series * r + coefficient
        power = np.int64((np.int64(np.int32(n)) + 1023) << 52).view(np.float64)
        values[position] = series * power if is_positive else 0.0


@inlined
def fill_clique(problem: Problem, space: Workspace, step: int, first: int) -> None:
    """Make room for a step, and sum its unary potentials, factors and children's messages there."""
    plan, start = problem.plan, problem.variables.start
    variable, entries = plan.variable[step], 1
    for other in plan.separator[plan.separator_start[step] : plan.separator_start[step + 1]]:
        entries *= start[other + 1] - start[other]
    space.message_start[step - first + 1] = space.message_start[step - first] + entries
    entries *= start[variable + 1] - start[variable]
    space.clique_start[step - first + 1] = space.clique_start[step - first] + entries
    state, size, clique, _, width = step_layout(problem, space, step, first)
    for digit in range(size):
        row = np.uint64(digit) * width
        for entry in range(width):
            clique[row + entry] = problem.unary[state + digit]
    exchange_factors(problem, space, step, clique, problem.tables, 1.0, INWARD)
    exchange_children(problem, space, step, first, clique, space.up, INWARD)


@inlined
def _upward(problem: Problem, space: Workspace, first: int, end: int, allowed: np.ndarray) -> float:
    """Returns log Z over the allowed states. Conditionals of the others are odds against those."""
    up, total = space.up, space.down
    for step in range(first, end):
        fill_clique(problem, space, step, first)
        state, size, clique, message, width = step_layout(problem, space, step, first)
        for entry in range(width):
            up[message + entry], total[message + entry] = -np.inf, 0.0
        for digit in range(size):
            for entry in range(width if allowed[state + digit] else np.uint64(0)):
                up[message + entry] = max(up[message + entry], clique[np.uint64(digit) * width + entry])
        for digit in range(size):
            for entry in range(width):
                clique[np.uint64(digit) * width + entry] -= up[message + entry]
        _exponentiate(clique)
        for digit in range(size):
            for entry in range(width if allowed[state + digit] else np.uint64(0)):
                total[message + entry] += clique[np.uint64(digit) * width + entry]
        for entry in range(message, message + width):
            up[entry] += math.log(total[entry])
            space.tangent[entry], total[entry] = 1 / total[entry] if total[entry] else 0.0, 0.0
        for digit in range(size):
            for entry in range(width):
                clique[np.uint64(digit) * width + entry] *= space.tangent[message + entry]
    return up[space.message_start[end - first - 1]]


@kernel
def calibrate(
    problem: Problem,
    space: Workspace,
    components: np.ndarray,
    allowed: np.ndarray,
    coefficients: np.ndarray,
    leave_one_out: bool,
    values: np.ndarray,
    mass: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Each component's log Z, with its derivatives (marginals and expected counts) times its coefficient.

    With ``leave_one_out`` the value is the sum over variables i of log Z(O without i) - log Z(O), O
    being ``allowed``. Empty ``counts`` are not filled.
    """
    plan, down, clique = problem.plan, space.down, space.clique
    for component in components:
        first, end = np.int64(plan.component_start[component]), np.int64(plan.component_start[component + 1])
        coefficient = coefficients[component]
        values[component] = _upward(problem, space, first, end, allowed)
        if values[component] == -np.inf:
            continue
        down[space.message_start[end - first - 1]] = 1.0
        for step in range(end - 1, first - 1, -1):
            state, size, conditional, message, width = step_layout(problem, space, step, first)
            odds = 0.0
            for digit in range(size):
                row, total, kept = np.uint64(digit) * width, 0.0, 1.0 if allowed[state + digit] else 0.0
                for entry in range(width):
                    belief = conditional[row + entry] * down[message + entry]
                    clique[row + entry] = kept * belief
                    total += belief
                mass[state + digit] = coefficient * total
                odds += (1 - kept) * total
            space.odds[step - first] = odds
            exchange_children(problem, space, step, first, clique, down, OUTWARD)
            if len(counts) and not leave_one_out:
                exchange_factors(problem, space, step, clique, counts, coefficient, OUTWARD)
        if leave_one_out:
            values[component] = _leave_one_out(problem, space, first, end, allowed, coefficient, mass, counts)


@inlined
def _leave_one_out(
    problem: Problem,
    space: Workspace,
    first: int,
    end: int,
    allowed: np.ndarray,
    coefficient: float,
    mass: np.ndarray,
    counts: np.ndarray,
) -> float:
    """All variables' terms in two more passes, where one elimination each would be quadratic.

    Give the states that observation i rules out the factor t / (1 + odds_i) instead of 0. The
    gradient of sum_i log(1 + odds_i) is then the derivative of the beliefs in t at t = 0, which is
    carried up and down the tree beside them. It needs tables without -inf.
    """
    value, clique, departures, tangent = 0.0, space.clique, space.up, space.tangent
    for sweep in range(2):
        for turn in range(end - first):
            step = end - 1 - turn if sweep else first + turn
            state, size, conditional, message, width = step_layout(problem, space, step, first)
            share = 1 / (1 + space.odds[step - first])
            clique[: len(conditional)] = 0.0
            exchange_children(problem, space, step, first, clique, departures, INWARD)
            if sweep == 0:
                value += math.log1p(space.odds[step - first])
                for entry in range(width):
                    expected = 0.0
                    for digit in range(size):
                        cell = np.uint64(digit) * width + entry
                        expected += conditional[cell] * (clique[cell] if allowed[state + digit] else share)
                    departures[message + entry], tangent[message + entry] = expected, 0.0
                continue
            for digit in range(size):
                row, total = np.uint64(digit) * width, 0.0
                for entry in range(width):
                    at = message + entry
                    if allowed[state + digit]:
                        change = tangent[at] + space.down[at] * (clique[row + entry] - departures[at])
                    else:
                        change = space.down[at] * share
                    clique[row + entry] = conditional[row + entry] * change
                    total += clique[row + entry]
                mass[state + digit] = coefficient * total
            exchange_children(problem, space, step, first, clique, tangent, OUTWARD)
            exchange_factors(problem, space, step, clique, counts, coefficient, OUTWARD)
    return value
