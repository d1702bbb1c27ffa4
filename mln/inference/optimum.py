"""The best worlds of wide components: proven within a time limit, or else searched for."""

from __future__ import annotations

import time

import numpy as np

from mln.grounding.graph import indices
from mln.inference.integer import TOLERANCE, solve
from mln.inference.pieces import Impossible, Piece


def best_worlds(piece: Piece, time_limit: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each variable's state, and how much better each component could be: 0 where it is proven best.

    Small components go first, so that the time that they leave goes to the large ones.
    """
    local, sizes = Piece.whole(piece.scopes, piece.component_of), np.bincount(piece.component_of)
    parts, deadline = list(local.split(sizes > 0)), time.monotonic() + time_limit
    state, bound, is_open = indices(len(piece.members)), np.empty(len(parts)), np.zeros(len(parts), bool)
    for turn, number in enumerate(sizes.argsort(kind="stable")):
        part, share = parts[number], max(1 / (len(parts) - turn), min(0.5, sizes[number] / sizes.max()))
        attempt = solve(part.scopes, share * (deadline - time.monotonic()))
        if attempt.bound == -np.inf:
            raise Impossible(piece.members[part.members])
        state[part.members], bound[number], is_open[number] = (
            part.states[attempt.state],
            attempt.bound,
            not attempt.optimal,
        )
    if is_open.any():
        from mln.inference.propagation import bounding_beliefs
        from mln.inference.search import improve

        part = local.only(is_open)
        belief, shares = bounding_beliefs(part.scopes)
        bound[is_open] = np.minimum(bound[is_open], np.bincount(part.component_of, shares))
        named = part._replace(members=piece.members[part.members])
        starts = [part.states.searchsorted(state[part.members]), part.scopes.best_states(belief)]
        state[part.members] = part.states[improve(named, starts, seed, time_limit)]
    gaps = bound - piece.scopes.log_weights(state, piece.component_of)
    return state, np.where(is_open & (gaps > TOLERANCE), gaps, 0.0)
