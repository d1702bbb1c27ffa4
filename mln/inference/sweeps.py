"""The compiled loop of Gibbs sampling, MC-SAT and annealing."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mln.compiled import inlined, kernel
from mln.inference.layout import HARD, STRONG, TIER_COUNT, Layout
from mln.inference.moves import BROKEN, Chain, move, post
from mln.inference.scopes import entry_at
from mln.inference.walks import Walk, attempt_walk, choose_repair


class Pace(NamedTuple):
    """How often walks are tried with the factors up to each tier as constraints."""

    period: np.ndarray  # tier -> sweeps from one round of walks to the next; 0 for never
    rate: np.ndarray  # tier, variable -> the chance that a round starts a walk there


class Course(NamedTuple):
    """What one call does, in this order."""

    seed: int
    start: np.ndarray  # variable -> a state to begin anew from; empty to go on
    repairs: int  # the most steps of search for a world that breaks no hard formula
    coldness: np.ndarray  # sweep -> inverse temperature
    penalty: np.ndarray  # sweep -> cost of breaking a hard formula; inf to sample the model itself
    tally: np.ndarray  # state -> sum of its conditional probabilities, added to


@inlined
def _restart(layout: Layout, chain: Chain, start: np.ndarray, depth: int) -> None:
    """From every variable's first state, where the products are zero, by one move each."""
    chain.counts[BROKEN] = 0
    for state, weight in enumerate(layout.products.linear):
        chain.field[state], chain.is_on[state], chain.blocked[state] = weight, 0.0, 0
    for variable in range(len(start)):
        chain.state[variable] = layout.scopes.variables.start[variable]
    for position, factor in enumerate(layout.tiers.factor):
        soft = position >= layout.tiers.start[STRONG]
        if layout.is_general[factor] or not soft:
            post(layout.scopes, chain, layout.tiers.factor[position : position + 1], np.int64(1), soft)
    for variable, state in enumerate(start):
        if state != chain.state[variable]:
            move(layout, chain, np.int64(state), depth, np.bool_(True))


@inlined
def _draw(
    chain: Chain, first: int, end: int, coldness: float, penalty: float, odds: np.ndarray, tally: np.ndarray
) -> int:
    """One of a variable's states, by its conditional probability, which is added to the tally."""
    field, blocked, left = chain.field, chain.blocked, np.random.random()
    if end - first == 2 and blocked[first] == blocked[first + 1]:
        probability = 1 / (1 + math.exp(coldness * (field[first] - field[first + 1])))
        tally[first] += 1 - probability
        tally[first + 1] += probability
        return first + (left < probability)
    fewest, top, total, chosen = 1 << 62, -np.inf, 0.0, first
    for state in range(first, end):
        if field[state] > -np.inf:
            fewest = min(fewest, blocked[state])
    for state in range(first, end):
        odds[state] = coldness * field[state]
        if blocked[state] > fewest:
            odds[state] -= penalty * (blocked[state] - fewest)
        top = max(top, odds[state])
    for state in range(first, end):
        odds[state] = math.exp(odds[state] - top)
        total += odds[state]
    for state in range(first, end):
        probability = odds[state] / total
        tally[state] += probability
        if probability and left >= 0:
            left, chosen = left - probability, state
    return chosen


@inlined
def _walk_round(
    layout: Layout, chain: Chain, walk: Walk, rate: np.ndarray, tier: int, coldness: float
) -> None:
    """MC-SAT's step (Poon and Domingos 2006), for the soft factors up to a tier.

    Each gets a level below its present log weight by an exponential draw, and holds as a constraint
    during the walks. A formula of weight w, of either sign, is thus kept with chance 1 - exp(-|w|).
    """
    scopes, tiers = layout.scopes, layout.tiers
    sliced = tiers.factor[tiers.start[STRONG] : tiers.start[tier + 1]]
    for factor in sliced:
        weight = scopes.factors.scale[factor] * scopes.tables[entry_at(scopes, factor, chain.state)]
        chain.level[factor] = weight + math.log(1 - np.random.random()) / coldness
    for sign in range(1, -2, -2):
        post(scopes, chain, sliced, sign, np.bool_(False))
        for variable in range(len(rate) if sign > 0 else 0):
            if rate[variable] and np.random.random() < rate[variable]:
                attempt_walk(layout, chain, walk, variable, tier + 1, coldness)


@kernel
def advance(layout: Layout, pace: Pace, chain: Chain, walk: Walk, course: Course) -> None:
    """A sweep draws every variable given the rest, then tries the walks that are due."""
    np.random.seed(course.seed)
    start, depth, soft = layout.scopes.variables.start, np.int64(HARD + 1), np.bool_(True)
    if len(course.start):
        _restart(layout, chain, course.start, depth)
    for _ in range(course.repairs):
        state = choose_repair(layout, chain, walk, not soft)[0] if chain.counts[BROKEN] else -1
        if state < 0:
            break
        move(layout, chain, state, depth, soft)
    for sweep, coldness in enumerate(course.coldness):
        for variable in range(len(chain.state)):
            first, end = np.uint32(start[variable]), np.uint32(start[variable + 1])
            state = np.int64(
                _draw(chain, first, end, coldness, course.penalty[sweep], walk.weight, course.tally)
            )
            if state != chain.state[variable]:
                move(layout, chain, state, depth, soft)
        for tier in range(0 if chain.counts[BROKEN] else TIER_COUNT):
            if np.random.random() * pace.period[tier] < 1 <= pace.period[tier]:
                _walk_round(layout, chain, walk, pace.rate[tier], tier, coldness)
