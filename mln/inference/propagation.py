"""Loopy belief propagation (Pearl 1988; Murphy, Weiss and Jordan 1999): exact on trees, a guess on loops."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mln.compiled import inlined, kernel
from mln.grounding.graph import Factors, Variables, buckets, indices, owners, starts
from mln.grounding.relation import Index
from mln.inference.chains import without_clauses
from mln.inference.scopes import Scopes, list_entries

TOLERANCE = 1e-7  # Of the largest change in a probability over one pass.
UNDAMPED_PASSES = 20  # Most graphs settle by then; damping would slow those, and stops the rest swinging.
DAMPING = 0.5
BOUNDING_WORK = 10**8  # Messages updated for a bound, in 10 to 300 passes: a few seconds.
UNDERFLOW = 600.0  # Further than this below the best entry, exp loses a state's sum.
FLOOR = -1e9  # Loops of hard formulas double a log belief in each pass, and would overflow it.


class Messages(NamedTuple):
    """Factors over the same variables form one *region*: apart, they would make a needless loop.

    A state that no world can have gets the belief -inf for good, and its messages stop.
    """

    variables: Variables
    factors: Factors  # each one's edges sorted by variable
    tables: np.ndarray
    region_start: np.ndarray  # region -> its first position in `member`
    member: np.ndarray  # factors
    message_start: np.ndarray  # region -> its first message
    message: np.ndarray  # for each state of each of a region's variables, a log weight
    belief: np.ndarray  # state -> its unary potential plus its messages
    entries: np.ndarray  # the rest is scratch for one region
    joint: np.ndarray
    odds: np.ndarray

    @classmethod
    def of(cls, scopes: Scopes) -> Messages:
        """Clauses become chains, whose variables follow the graph's own."""
        graph, links = without_clauses(scopes.graph(), len(scopes.tables))
        factors, factor_of = graph.factors, owners(graph.factors.start)
        order = (factor_of.astype(np.int64) << 32 | factors.variable).argsort(kind="stable")
        factors = factors._replace(variable=factors.variable[order], stride=factors.stride[order])
        keys = np.full((np.diff(factors.start).max(initial=1), len(factors.offset)), -1, np.int32)
        keys[np.arange(len(order)) - factors.start[factor_of], factor_of] = factors.variable
        regions = Index(keys)
        sizes = np.append(np.diff(graph.variables.start), 0)[regions.distinct]
        message_start, room = starts(sizes.sum(axis=0)), int(sizes.clip(1).prod(axis=0).max(initial=1))
        return cls(
            graph.variables,
            factors,
            np.concatenate([scopes.tables, links]),
            *buckets(regions.group, regions.count),
            message_start,
            np.zeros(message_start[-1]),
            np.concatenate([scopes.unary, np.zeros(graph.state_count - len(scopes.unary))]),
            indices(room),
            np.empty(room),
            np.empty(room),
        )

    def probabilities(self) -> np.ndarray:
        """All zero for a variable with no state left."""
        first, owner = self.variables.start[:-1], owners(self.variables.start)
        odds = np.exp(self.belief - np.nan_to_num(np.maximum.reduceat(self.belief, first))[owner])
        return odds / np.add.reduceat(odds, first).clip(1)[owner]


def propagate(scopes: Scopes, passes: int) -> tuple[np.ndarray, float]:
    """Each state's belief, and the largest change in the last pass. Passes alternate in direction."""
    net = Messages.of(scopes)
    probability, change = net.probabilities(), np.inf
    for number in range(passes):
        _pass_messages(net, number % 2 == 1, False, DAMPING * (number >= UNDAMPED_PASSES))
        previous, probability = probability, net.probabilities()
        if (change := float(np.abs(probability - previous).max())) <= TOLERANCE:
            break
    return probability[: len(scopes.unary)], change


def bounding_beliefs(scopes: Scopes) -> tuple[np.ndarray, np.ndarray]:
    """Max-sum beliefs by MPLP (Globerson and Jaakkola 2007), and for each variable its share of a bound.

    Each update hands a region's best log weight to its variables, so no world of a component weighs
    more than the sum of their best beliefs. A chain's variables count for their literals' own.
    """
    net = Messages.of(scopes)
    for number in range(np.clip(BOUNDING_WORK // (len(net.message) + 1), 10, 300)):
        _pass_messages(net, number % 2 == 1, True, 0.0)
    literals = scopes.factors.variable[scopes.factors.start[scopes.first_clause] :]
    owner = np.append(np.arange(len(scopes.variables.start) - 1), literals)
    return net.belief[: len(scopes.unary)], np.bincount(
        owner, np.maximum.reduceat(net.belief, net.variables.start[:-1])
    )


@inlined
def _fill_joint(net: Messages, region: int, first: int, end: int) -> np.uint64:
    """The region's log weights plus what its variables hear from elsewhere; returns how many."""
    joint, start, count, at = (
        net.joint,
        net.variables.start,
        np.uint64(1),
        np.uint64(net.message_start[region]),
    )
    joint[0] = 0.0
    for edge in range(first, end):
        variable = np.uint32(net.factors.variable[edge])
        size = start[variable + 1] - start[variable]
        for digit in range(size - 1, -1, -1):
            cavity = net.belief[np.uint32(start[variable] + digit)] - net.message[at + np.uint64(digit)]
            for known in range(count):
                joint[np.uint64(digit) * count + known] = joint[known] + cavity
        count, at = count * np.uint64(size), at + np.uint64(size)
    for position in range(np.uint32(net.region_start[region]), np.uint32(net.region_start[region + 1])):
        factor = np.uint32(net.member[position])
        list_entries(net.variables, net.factors, factor, net.entries)
        for cell in range(count):
            joint[cell] += net.factors.scale[factor] * net.tables[np.uint32(net.entries[cell])]
    return count


@kernel
def _pass_messages(net: Messages, backwards: bool, maximise: bool, damping: float) -> None:
    """Update each region's messages in turn, at the cost of its entries times its variables."""
    start, joint, odds, regions = net.variables.start, net.joint, net.odds, len(net.region_start) - 1
    for turn in range(regions):
        region = np.uint32(regions - 1 - turn if backwards else turn)
        factor = np.uint32(net.member[net.region_start[region]])
        first, end = np.uint32(net.factors.start[factor]), np.uint32(net.factors.start[factor + 1])
        count, top = _fill_joint(net, region, first, end), -np.inf
        for cell in range(count):
            top = max(top, joint[cell])
        for cell in range(np.uint64(0) if maximise else count):
            odds[cell] = math.exp(joint[cell] - top)
        run, at = np.uint64(1), np.uint64(net.message_start[region])
        for edge in range(first, end):
            variable = np.uint32(net.factors.variable[edge])
            lowest, size = np.uint64(start[variable]), np.uint64(start[variable + 1] - start[variable])
            for digit in range(size):
                best, total, block, state = -np.inf, 0.0, digit * run, lowest + digit
                while block < count:
                    for cell in range(block, block + run):
                        best, total = max(best, joint[cell]), total + odds[cell]
                    block += run * size
                if best == -np.inf:
                    net.belief[state] = best
                    continue
                if maximise:
                    belief = best / float(end - first)
                else:
                    belief = math.log(total) if best > top - UNDERFLOW else max(best - top, FLOOR)
                change = (1 - damping) * (belief - net.belief[state])
                net.message[at + digit] += change
                net.belief[state] += change
            run, at = run * size, at + size
