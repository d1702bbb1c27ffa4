"""Changing many variables at once, between worlds that constraints keep apart.

A *walk* changes one variable, then repairs what that broke: it changes other variables of broken
constraints, each at most once, preferring the changes that leave the fewest broken. SampleSAT (Wei,
Erenrich and Selman 2004) accepts whatever such a search finds, which biases MC-SAT. Here the walk is
a Metropolis-Hastings proposal. With D the changes from x to y, draw a walk back from y within D, and
let R be the product, over a walk's steps, of the share of the choice that lay within D. Accepting with
probability min(1, p(y) R_back / (p(x) R_forth)) gives detailed balance. Any world reaches any other:
if D is minimal, each step on the way has a broken constraint with an unchanged variable of D.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mln.compiled import inlined
from mln.grounding.graph import indices
from mln.inference.layout import Layout
from mln.inference.moves import BROKEN, SUSPECTS, Chain, degree, move
from mln.inference.scopes import Scopes

# The preference for a change that breaks 0, 1, 2, ... more constraints than the best one. Never zero.
PREFERENCE = np.exp(-1.5 * np.arange(24))
REACH = 8.0  # A walk may do REACH / u times the work of its first change, u being uniform in (0, 1].
FORTH, BACK, AGAIN = range(3)


class Walk(NamedTuple):
    path: np.ndarray  # step -> the state entered
    origin: np.ndarray  # variable -> its state before the walk
    is_moved: np.ndarray  # variable -> whether this leg has changed it
    is_goal: np.ndarray  # state -> whether this leg has to enter it
    option: np.ndarray  # states that the next step could enter
    weight: np.ndarray  # option -> preference; between walks, scratch for one variable's states

    @classmethod
    def empty(cls, scopes: Scopes) -> Walk:
        variables, states = len(scopes.variables.start) - 1, len(scopes.unary)
        flags = np.zeros(variables, bool), np.zeros(states, bool)
        return cls(indices(variables), indices(variables), *flags, indices(states), np.empty(states))


@inlined
def choose_repair(layout: Layout, chain: Chain, walk: Walk, to_goal: bool) -> tuple[int, int, float]:
    """A state to enter, or -1; how many there were to choose from; and the goals' share of the choice."""
    start, kept, count, least = layout.scopes.variables.start, 0, 0, np.inf
    for variable in chain.suspects[: chain.counts[SUSPECTS]]:
        current = chain.state[variable]
        if walk.is_moved[variable] or not chain.blocked[current]:
            chain.is_suspect[variable] = False
            continue
        chain.suspects[kept], kept = variable, kept + 1
        for state in range(start[variable], start[variable + 1]):
            if state != current and layout.scopes.unary[state] > -np.inf:
                walk.option[count], walk.weight[count] = state, chain.blocked[state] - chain.blocked[current]
                least, count = min(least, walk.weight[count]), count + 1
    chain.counts[SUSPECTS], total, inside = kept, 0.0, 0.0
    for option in range(count):
        weight = PREFERENCE[min(int(walk.weight[option] - least), len(PREFERENCE) - 1)]
        is_goal = walk.is_goal[walk.option[option]]
        total, inside = total + weight, inside + weight * is_goal
        walk.weight[option] = weight if is_goal or not to_goal else 0.0
    left, chosen = np.random.random() * (inside if to_goal else total), -1
    for option in range(count):
        if walk.weight[option] and left >= 0:
            left, chosen = left - walk.weight[option], walk.option[option]
    return chosen, count, inside / total


@inlined
def attempt_walk(layout: Layout, chain: Chain, walk: Walk, first: int, depth: int, coldness: float) -> None:
    """Propose a walk from one variable, in a world that breaks no constraint.

    It goes forth, back, and forth again by the same path, since R_forth needs D. Either way must stay
    within a limit of work, drawn beforehand, so a long walk is possible and the mean cost is small.
    """
    start, owner = layout.scopes.variables.start, layout.owner
    target = start[first] + int(np.random.random() * (start[first + 1] - start[first] - 1))
    target += target >= chain.state[first]
    if target == start[first + 1] or not chain.blocked[target] or layout.scopes.unary[target] == -np.inf:
        return
    limit = REACH * (degree(layout, first, depth) + 2) / (1 - np.random.random())
    length, log_ratio, leg, is_whole = 0, 0.0, np.int64(FORTH), True
    while True:
        state, steps, work = target if leg != BACK else walk.origin[first], 0, 0
        while state >= 0 and work <= limit:
            variable = owner[state]
            if leg == FORTH:
                walk.path[steps], walk.origin[variable], length = state, chain.state[variable], steps + 1
            gain = chain.field[state] - chain.field[chain.state[variable]]
            gain -= move(layout, chain, state, depth, leg == AGAIN)
            log_ratio += coldness * gain if leg == AGAIN else 0.0
            walk.is_moved[variable], steps = True, steps + 1
            if not chain.counts[BROKEN]:
                break
            state, options, share = choose_repair(layout, chain, walk, leg != FORTH)
            work += degree(layout, variable, depth) + 1 + options // 4
            if leg == AGAIN:
                state, log_ratio = walk.path[steps], log_ratio - math.log(share)
            elif leg == BACK:
                log_ratio += math.log(share)
        is_whole = steps == length and not chain.counts[BROKEN]
        for state in walk.path[:length]:
            walk.is_moved[owner[state]] = False
            walk.is_goal[walk.origin[owner[state]]] = is_whole and leg == FORTH
            walk.is_goal[state] = is_whole and leg == BACK
        if leg == AGAIN or not is_whole:
            break
        leg += 1
    if not (is_whole and math.log(1 - np.random.random()) <= log_ratio):
        for state in walk.path[:length]:
            if chain.state[owner[state]] == state:
                move(layout, chain, np.int64(walk.origin[owner[state]]), depth, leg == AGAIN)
