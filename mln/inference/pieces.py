"""Whole components, copied out for the method that will solve them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mln.grounding.graph import Variables, ranges, starts
from mln.inference.scopes import Scopes, select


class Piece(NamedTuple):
    scopes: Scopes
    component_of: np.ndarray  # variable -> component, numbered from 0
    members: np.ndarray  # variable -> the one that it copies
    states: np.ndarray  # state -> the one that it copies

    @classmethod
    def whole(cls, scopes: Scopes, component_of: np.ndarray) -> Piece:
        return cls(scopes, component_of, np.arange(len(component_of)), np.arange(len(scopes.unary)))

    def only(self, is_chosen: np.ndarray) -> Piece:
        """The components that are marked."""
        if is_chosen.all():
            return self
        (start, value), factors, inside = (
            self.scopes.variables,
            self.scopes.factors,
            is_chosen[self.component_of],
        )
        sizes = np.diff(start)[inside]
        states, is_kept = ranges(start[:-1][inside], sizes), inside[self.scopes.anchors()]
        kept = select(factors, is_kept)
        kept = kept._replace(variable=starts(inside)[kept.variable])
        first_clause, unary = int(is_kept[: self.scopes.first_clause].sum()), self.scopes.unary[states]
        scopes = Scopes(
            Variables(starts(sizes), value[states]), kept, first_clause, unary, self.scopes.tables
        )
        return Piece(
            scopes, starts(is_chosen)[self.component_of[inside]], self.members[inside], self.states[states]
        )

    def require_states(self) -> None:
        """Refuse a variable whose own hard formulas rule out all its states."""
        is_empty = self.scopes.unary[self.scopes.best_states(self.scopes.unary)] == -np.inf
        if is_empty.any():
            raise Impossible(self.members[[is_empty.argmax()]])

    def split(self, is_chosen: np.ndarray) -> Iterator[Piece]:
        """Each marked component alone. Halving keeps the cost near linear when there are many."""
        chosen = np.flatnonzero(is_chosen)
        if len(chosen) == 1:
            yield self.only(is_chosen)
        elif len(chosen):
            is_early = np.arange(len(is_chosen)) < chosen[len(chosen) // 2]
            for half in (is_chosen & is_early, is_chosen & ~is_early):
                yield from self.only(half).split(np.ones(half.sum(), bool))


class Impossible(Exception):
    """The hard formulas leave these variables no world or, if not ``proven``, none was found in time."""

    def __init__(self, variables: np.ndarray, proven: bool = True) -> None:
        self.variables, self.proven = variables, proven
