"""Local search for good worlds, where no best one could be proven in time."""

from __future__ import annotations

from itertools import product

import numpy as np

from mln.compiled import in_threads
from mln.inference.pieces import Piece
from mln.inference.sampling import Sampler

SWEEPS = 200
FIRST_COLDNESS = (0.2, 0.6, 2.0)  # Of the runs from each start, in units of a typical weight.
LAST_COLDNESS = 30.0
GREEDY = np.full(5, 1e4)  # Last sweeps, so cold that they only descend.


def improve(piece: Piece, starts: list[np.ndarray], seed: int, time_limit: float) -> np.ndarray:
    """Simulated annealing with MC-SAT's moves. Each component keeps its best start or end of a run."""
    scopes, sampler, spread = piece.scopes, Sampler(piece, True, time_limit), piece.scopes.spreads()
    unit = float(np.median(spread)) if len(spread) else 1.0
    runs = list(product(starts, FIRST_COLDNESS))

    def anneal(number: int) -> np.ndarray:
        (start, coldness), random = runs[number], np.random.default_rng([seed, number])
        chain = sampler.begin(random, start)
        sampler.run(chain, random, np.append(np.geomspace(coldness, LAST_COLDNESS, SWEEPS), GREEDY) / unit)
        return chain.state

    worlds = np.array([*starts, *in_threads(anneal, range(len(runs)))], np.int32)
    winner = np.argmax([scopes.log_weights(world, piece.component_of) for world in worlds], axis=0)
    return worlds[winner[piece.component_of], np.arange(len(piece.members))]
