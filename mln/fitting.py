"""Learning as callers see it: its options, one grounding of the training worlds, and a fit."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from mln.errors import InputError
from mln.grounding.evidence import Evidence
from mln.grounding.ground import Options
from mln.grounding.world import Assumptions
from mln.language.program import Program
from mln.language.source import Source
from mln.learning.report import FitReport
from mln.learning.training import MAX_ITERATIONS, TOLERANCE, Learner, Penalty
from mln.queries import Names, predicate_names

if TYPE_CHECKING:
    from mln.learning.module import MarkovLogic
    from mln.model import Model


class Learning(TypedDict, total=False):
    """What learning maximises."""

    objective: str  # "pseudo-likelihood", the default, or "likelihood"
    unit_clauses: bool  # whether to add each query predicate's unit formula; true by default
    latent: Names  # predicates whose unlisted atoms are summed out
    candidates: bool  # whether the listed atoms of the query predicates are the only ones
    world_weights: Sequence[float] | None  # what each world's term is multiplied by
    only_nonzero: bool  # whether to learn just the weights that are non-zero in the file


def learner_for(
    program: Program, split_clauses: bool, worlds: Sequence[Evidence], query: Names, learning: Learning
) -> Learner:
    if unknown := sorted(learning.keys() - Learning.__optional_keys__):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    worlds = [worlds] if isinstance(worlds, str | os.PathLike | Mapping) else list(worlds)
    if not (asked := predicate_names(program, query, "query")):
        raise InputError("there is nothing to learn; name the predicates to predict", "query")
    latent = frozenset(predicate_names(program, learning.get("latent", ()), "latent"))
    only_nonzero = learning.get("only_nonzero", False)
    return Learner(
        program,
        worlds,
        Assumptions(asked, latent, candidates=learning.get("candidates", False), training=True),
        Options(split_clauses, only_listed=only_nonzero),
        learning.get("objective", "pseudo-likelihood"),
        learning.get("unit_clauses", True) and not only_nonzero,
        learning.get("world_weights"),
    )


@dataclass(frozen=True)
class Fit:
    model: Model
    report: FitReport


class Training:
    """Training worlds, ground once."""

    def __init__(self, learner: Learner, model_from: Callable[[Source], Model]) -> None:
        self._learner, self._model_from = learner, model_from
        self._last: np.ndarray | None = None

    def _model_with(self, weights: np.ndarray) -> Model:
        return self._model_from(self._learner.source(weights))

    def fit(
        self,
        l1: float = 0.5,
        l2: float = 0.0,
        *,
        anchored: bool = False,
        warm_start: bool = False,
        max_iterations: int = MAX_ITERATIONS,
        tolerance: float = TOLERANCE,
        seed: int = 0,
        progress: Callable[[str], None] | None = None,
    ) -> Fit:
        """Maximise the objective less ``l1 * sum |w| + l2 / 2 * sum w^2``, from the file's weights.

        ``anchored`` centres both penalties on the file's weights, and ``warm_start`` starts from the
        previous fit's. It stops when five iterations gain less than ``tolerance`` of the objective.
        ``seed`` matters only where the likelihood is too wide to sum, and its gradient is sampled.
        """
        start, penalty = self._last if warm_start else None, Penalty(l1, l2, anchored)
        self._last, report = self._learner.fit(
            penalty, max_iterations, tolerance, start, progress or silently, seed
        )
        return Fit(self._model_with(self._last), report)

    def module(self) -> MarkovLogic:
        """The objective as a ``torch.nn.Module``, to train together with networks that score atoms."""
        from mln.learning.module import MarkovLogic

        return MarkovLogic(self._learner, self._model_with)


def silently(detail: str) -> None:
    pass
