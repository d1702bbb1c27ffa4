"""Local search for good worlds, where no best one could be proven in time."""

from __future__ import annotations

import numpy as np

from mln.compiled import in_threads
from mln.inference.pieces import Piece
from mln.inference.sampling import Sampler

SWEEPS = 200
FIRST_COLDNESS = (0.2, 0.5, 1.0, 2.0, 0.2, 0.5, 1.0, 2.0)  # Of each run, in units of a typical weight.
LAST_COLDNESS = 30.0
GREEDY = np.full(5, 1e4)  # Last sweeps, so cold that they only descend.


def improve(piece: Piece, state: np.ndarray, seed: int, time_limit: float) -> np.ndarray:
    """Simulated annealing with MC-SAT's moves, from ``state``; each component keeps the best that it saw."""
    scopes, sampler = piece.scopes, Sampler(piece, True, time_limit)
    low, high = scopes.extremes()
    spread = (high - low)[(low > -np.inf) & (low < high)]
    unit = float(np.median(spread)) if len(spread) else 1.0

    def anneal(run: tuple[float, np.random.Generator]) -> np.ndarray:
        coldness, random = run
        chain = sampler.begin(random, state)
        sampler.run(chain, random, np.append(np.geomspace(coldness, LAST_COLDNESS, SWEEPS), GREEDY) / unit)
        return chain.state

    runs = list(zip(FIRST_COLDNESS, np.random.default_rng(seed).spawn(len(FIRST_COLDNESS)), strict=True))
    worlds = np.array([state, *in_threads(anneal, runs)])
    winner = np.argmax([scopes.log_weights(world, piece.component_of) for world in worlds], axis=0)
    return worlds[winner[piece.component_of], np.arange(len(state))]
