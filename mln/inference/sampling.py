"""Marginals by Gibbs sampling and MC-SAT, with standard errors from independent chains.

A sample is one sweep over all variables. The estimate averages each variable's conditional
probabilities, not its draws (Rao-Blackwellisation), which costs nothing and ranks rare atoms too.
A sweep costs one draw for each variable, plus the factors of those that change.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import in_threads
from mln.grounding.graph import indices
from mln.inference.layout import HARD, MILD, STRONG, TIER_COUNT, arrange, tiers_of
from mln.inference.moves import BROKEN, Chain
from mln.inference.pieces import Piece
from mln.inference.sweeps import Course, Pace, advance
from mln.inference.walks import Walk

CHAINS = 8  # With fewer, all would often fall into the same one of two modes.
LEAST_BURN_IN = 30  # Sweeps; longer runs drop a fifth.
CHEAP_DRAWS = 20_000  # A small graph's burn-in takes this many, up to 300 sweeps.
REPAIRS = 20  # Steps of search, for each variable, before the exact solver is asked for a first world.
# A round starts walks at this share of a component's variables, and at no fewer than LEAST_WALKS.
WALK_SHARE = {HARD: 1 / 8, STRONG: 1 / 64, MILD: 1 / 64}
LEAST_WALKS = 4
# MC-SAT reads every factor of a tier, so it waits while Gibbs draws one variable for this many edges.
EDGES_PER_DRAW = {STRONG: 2.0, MILD: 0.5}
FREE_DRAWS = 2000  # Small graphs need not wait.
# Chains disagree when they explain this share of an atom's variance (R-hat 1.1), and lie this far apart.
DISAGREEING_SHARE, DISAGREEING_RANGE = 0.17, 0.25


class Sample(NamedTuple):
    probability: np.ndarray  # state -> estimate
    standard_error: np.ndarray  # state -> its standard error
    disagrees: np.ndarray  # variable -> whether the chains tell different stories


def is_stiff(piece: Piece) -> np.ndarray:
    """Component -> whether it has a hard or strong factor."""
    stiff = np.zeros(piece.component_of.max() + 1, bool)
    stiff[piece.component_of[piece.scopes.anchors()[tiers_of(piece.scopes) != MILD]]] = True
    return stiff


class Sampler:
    """Runs chains on some components. With ``slices`` it is MC-SAT, and otherwise Gibbs."""

    def __init__(self, piece: Piece, slices: bool, time_limit: float) -> None:
        self.piece, self.scopes, self.layout, self.time_limit = (
            piece,
            piece.scopes,
            arrange(piece.scopes),
            time_limit,
        )
        component_of = piece.component_of
        degree = np.diff(self.layout.incident.start).reshape(-1, TIER_COUNT).T
        self.pace = Pace(np.zeros(TIER_COUNT), np.zeros(degree.shape))
        for tier in (HARD, STRONG, MILD) if slices else (HARD,):
            if degree[tier].any():
                is_bound = degree[: tier + 1].any(axis=0)
                sizes = np.bincount(component_of, is_bound).clip(1)[component_of]
                # At rate 1, two equivalent atoms would flip each other there and back in every round.
                self.pace.rate[tier] = is_bound * (LEAST_WALKS / sizes).clip(WALK_SHARE[tier], 0.5)
                edges, draws = degree[STRONG : tier + 1].sum(), len(component_of) + FREE_DRAWS
                self.pace.period[tier] = max(1, edges / EDGES_PER_DRAW.get(tier, 1) / draws)

    def run(
        self,
        chain: Chain,
        random: np.random.Generator,
        coldness: np.ndarray,
        *,
        start: np.ndarray | None = None,
        repairs: int = 0,
        penalty: np.ndarray | None = None,
    ) -> np.ndarray:
        """One sweep at each inverse temperature; returns the states' mean conditional probabilities."""
        tally = np.zeros(len(self.scopes.unary))
        penalty = np.full(len(coldness), np.inf) if penalty is None else penalty
        start = indices() if start is None else start.astype(np.int32)
        course = Course(int(random.integers(1 << 32)), start, repairs, coldness, penalty, tally)
        advance(self.layout, self.pace, chain, Walk.empty(self.scopes), course)
        return tally / max(1, len(coldness))

    def draw_start(self, random: np.random.Generator) -> np.ndarray:
        """Each variable on its own, by its unary potential (the Gumbel-max trick)."""
        unary = self.scopes.unary
        return self.scopes.best_states(unary + random.gumbel(size=len(unary)))

    def satisfy(self, chain: Chain, random: np.random.Generator) -> bool:
        """Search for a world that breaks no hard formula: by annealing their weight, then by repairs."""
        if chain.counts[BROKEN]:
            self.run(chain, random, np.ones(LEAST_BURN_IN), penalty=np.geomspace(1, 100, LEAST_BURN_IN))
            self.run(chain, random, np.ones(0), repairs=REPAIRS * (len(chain.state) + 50))
        return not chain.counts[BROKEN]

    def begin(self, random: np.random.Generator, start: np.ndarray) -> Chain:
        """A chain in a possible world, near ``start``."""
        chain, is_ruled_out = Chain.empty(self.scopes), self.scopes.unary[start] == -np.inf
        start = np.where(is_ruled_out, self.scopes.best_states(self.scopes.unary), start)
        self.run(chain, random, np.ones(0), start=start)
        if not self.satisfy(chain, random):
            from mln.inference.integer import possible_world

            world = possible_world(self.piece, chain.state, self.time_limit)
            self.run(chain, random, np.ones(0), start=world)
        return chain

    def marginals(self, samples: int, seed: int) -> Sample:
        """``samples`` are shared among the chains, and rounded up to a whole number for each half chain."""
        half = -(-samples // (2 * CHAINS))

        length = max(LEAST_BURN_IN, half // 2, min(300, CHEAP_DRAWS // len(self.piece.members)))
        # Its first half cools from where no factor is strong, or chains would stay in the first dip.
        hottest = 1 / self.scopes.spreads().max(initial=1.0)
        burn_in = hottest ** np.linspace(1, -1, length).clip(min=0)

        def halves(random: np.random.Generator) -> list[np.ndarray]:
            chain = self.begin(random, self.draw_start(random))
            self.run(chain, random, burn_in)
            return [self.run(chain, random, np.ones(half)) for _ in range(2)]

        means = np.array(in_threads(halves, np.random.default_rng(seed).spawn(CHAINS)))
        whole, probability = means.mean(axis=1), means.mean(axis=(0, 1)).clip(0, 1)
        between = whole.var(axis=0, ddof=1)
        # Halves double the degrees of freedom, but understate the error if a chain is stuck.
        variance = np.maximum(between / CHAINS, means.var(axis=(0, 1), ddof=1) / (2 * CHAINS))
        variance = variance.clip(
            min=(2 * CHAINS * half) ** -2.0
        )  # So rare a world can be missed by all chains.
        disagrees = between > DISAGREEING_SHARE * probability * (1 - probability)
        disagrees &= np.ptp(whole, axis=0) > DISAGREEING_RANGE
        by_variable = np.logical_or.reduceat(disagrees, self.scopes.variables.start[:-1])
        return Sample(probability, np.sqrt(variance), by_variable)
