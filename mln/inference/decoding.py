"""The best world of every cheap component, by max-product elimination."""

from __future__ import annotations

import numpy as np

from mln.compiled import in_threads, kernel
from mln.grounding.graph import Potentials
from mln.inference.buckets import Problem, Workspace, fill_clique, step_layout
from mln.inference.exact import Elimination


def decode(elimination: Elimination, potentials: Potentials) -> np.ndarray:
    """Variable -> its best state, the first of equals; in the other components, its first state."""
    problem = elimination.problem(potentials)
    state = problem.variables.start[:-1].copy()
    in_threads(
        lambda share: _decode(problem, elimination.workspace(share), share, state), elimination.shares()
    )
    return state[: len(elimination.component_of)]


@kernel
def _decode(problem: Problem, space: Workspace, components: np.ndarray, state: np.ndarray) -> None:
    """Going up, ``down`` notes the step's best digit for each state of its separator."""
    plan, start = problem.plan, problem.variables.start
    for component in components:
        first, end = plan.component_start[component], plan.component_start[component + 1]
        for step in range(first, end):
            fill_clique(problem, space, step, first)
            _, size, clique, at, count = step_layout(problem, space, step, first)
            message, width = np.int64(at), np.int64(count)
            for entry in range(width):
                best = 0
                for digit in range(1, size):
                    if clique[digit * width + entry] > clique[best * width + entry]:
                        best = digit
                space.up[message + entry], space.down[message + entry] = clique[best * width + entry], best
        for step in range(end - 1, first - 1, -1):
            variable, entry, stride = plan.variable[step], space.message_start[step - first], 1
            for other in plan.separator[plan.separator_start[step] : plan.separator_start[step + 1]]:
                entry += stride * (state[other] - start[other])
                stride *= start[other + 1] - start[other]
            state[variable] = start[variable] + int(space.down[entry])
