"""Exact marginals and log partition functions, on every component that is cheap to eliminate."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mln.compiled import in_threads, thread_count
from mln.grounding.graph import FactorGraph, Potentials, indices
from mln.grounding.limits import row_limit
from mln.inference.buckets import Problem, Workspace, calibrate
from mln.inference.chains import without_clauses
from mln.inference.order import schedule

CHEAP_CLIQUE = 1 << 20  # Entries; one such clique takes some tens of milliseconds.
LARGEST_CLIQUE = 1 << 27  # When only an exact answer will do.
MIN_THREAD_COST = 200_000  # Entries; below this, starting a thread costs more than it saves.


class Calibration(NamedTuple):
    values: np.ndarray  # component -> log Z; -inf if it has no world; 0 if it was not solved
    mass: np.ndarray  # state -> derivative in its unary potential: its marginal, times the coefficient
    counts: np.ndarray  # table entry -> derivative in it through factors and clauses, if asked for


class Elimination:
    """Bucket elimination (Dechter 1999): planned once for a graph, then run for any potentials.

    A component costs the entries of its cliques, times the factors and messages in each.
    """

    def __init__(self, graph: FactorGraph, entry_count: int, max_clique: float = CHEAP_CLIQUE) -> None:
        self.state_count, self.entry_count = graph.state_count, entry_count
        self.graph, self.chain_tables = without_clauses(graph, entry_count)
        self.plan = schedule(self.graph, max_clique, 4 * row_limit())
        self.component_of = self.plan.component_of[: graph.variable_count]
        self.is_cheap = np.isfinite(self.plan.cost)  # component -> whether `run` solves it; may be narrowed

    def problem(self, potentials: Potentials) -> Problem:
        unary, tables = potentials
        if len(self.chain_tables):
            unary = np.concatenate([unary, np.zeros(self.graph.state_count - len(unary))])
            tables = np.concatenate([tables, self.chain_tables])
        return Problem(self.graph.variables, self.graph.factors, self.plan, unary, tables)

    def workspace(self, components: np.ndarray) -> Workspace:
        plan = self.plan
        steps = int(np.diff(plan.component_start)[components].max()) + 1
        entries, largest = int(plan.cost[components].max()), int(plan.largest[components].max())
        messages = np.empty(entries), np.empty(entries), np.empty(entries)
        starts = np.zeros(steps, np.int64), np.zeros(steps, np.int64)
        strides = np.zeros(self.graph.variable_count, np.int32)
        return Workspace(
            *starts,
            *messages,
            np.empty(entries),
            np.empty(largest),
            indices(largest),
            np.empty(steps),
            strides,
        )

    def shares(self) -> list[np.ndarray]:
        """The cheap components, in runs of about equal cost, one for each thread."""
        components = np.flatnonzero(self.is_cheap)
        cost = self.plan.cost[components].cumsum()
        count = min(thread_count(), int(cost[-1] // MIN_THREAD_COST)) if len(cost) else 0
        cuts = cost.searchsorted(cost[-1] * np.arange(1, count) / count) if count > 1 else []
        return [share for share in np.split(components, cuts) if len(share)]

    def run(
        self,
        potentials: Potentials,
        coefficients: np.ndarray | None = None,
        with_counts: bool = False,
        observed: np.ndarray | None = None,
    ) -> Calibration:
        """With ``observed``, a mask of the states allowed by observations O, a component's value is
        instead the sum over its variables i of log Z(O without i) - log Z(O); no factor may be hard."""
        problem = self.problem(potentials)
        values, mass = np.zeros(len(self.is_cheap)), np.zeros(len(problem.unary))
        coefficients = np.ones(len(values)) if coefficients is None else coefficients
        allowed = np.ones(len(mass), bool) if observed is None else observed

        def solve(components: np.ndarray) -> np.ndarray:
            counts = np.zeros(len(problem.tables) if with_counts or observed is not None else 0)
            space = self.workspace(components)
            calibrate(
                problem, space, components, allowed, coefficients, observed is not None, values, mass, counts
            )
            return counts

        counts, *others = in_threads(solve, self.shares()) or [np.zeros(self.entry_count * with_counts)]
        for other in others:
            counts += other
        return Calibration(values, mass[: self.state_count], counts[: self.entry_count])
