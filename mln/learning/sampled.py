"""Maximising the likelihood when its gradient can only be sampled.

Counts of different formulas differ by orders of magnitude and move together, so plain gradient steps
crawl (Lowd and Domingos 2007). The same draws that give the gradient give the Hessian, as the counts'
covariance. Each step minimises that quadratic model plus the penalty, which gives exact zeros, damped
by how well the last step's gain was foreseen. The answer is one step from the mean of the last ones.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from mln.grounding.graph import count_terms
from mln.learning.objective import Objective
from mln.learning.optimiser import Minimum, minimise
from mln.learning.parameters import Parameters

POOLED = 4  # Iterations whose draws make up the Hessian.
WINDOW = 6  # Steps over which progress is judged.
SETTLED_GAIN = 0.5  # Nats; moving one weight by its standard error costs as much.
AVERAGED = 16  # Steps after that, whose noise is averaged away.
TOLERATED_LOSS = 2.0  # Nats. A step that seems to lose more is taken back.
LEAST_DAMPING, MOST_DAMPING = 1e-5, 1e3
ROUNDING = 1e-6
MODEL_ITERATIONS, MODEL_TOLERANCE = 60, 1e-4


class Slope(NamedTuple):
    point: np.ndarray
    gradient: np.ndarray  # of the loss, which is minus the log-likelihood
    deviations: np.ndarray  # draw, weight -> scaled so that its Gram matrix estimates the loss's Hessian


class SampledFit:
    """Points are the free weights less the centre of the penalty."""

    def __init__(
        self, objective: Objective, parameters: Parameters, centre: np.ndarray, l1: float, l2: float
    ) -> None:
        self.objective, self.parameters, self.centre, self.l1, self.l2 = objective, parameters, centre, l1, l2
        self._gradient = np.zeros(len(centre))
        self._blocks = parameters.split(self._gradient)

    def penalty(self, point: np.ndarray) -> float:
        return float(self.l1 * np.abs(point).sum() + self.l2 / 2 * point @ point)

    def _by_weight(self, counts: np.ndarray) -> np.ndarray:
        self._gradient.fill(0.0)
        self.objective.network.weights.add_gradient(counts, self._blocks)
        return self._gradient[self.parameters.free]

    def slope(self, point: np.ndarray) -> Slope:
        objective, network, weights = self.objective, self.objective.network, self.centre.copy()
        weights[self.parameters.free] += point
        potentials = objective.potentials(network.weights.fill(self.parameters.split(weights)))
        gradient = -self._by_weight(objective.evaluate(potentials, with_sampled=False)[2])
        for part in objective.sampled:
            rows = []
            for _, mass, counts in part.draws(potentials):
                count_terms(network.graph.variables, objective.terms, mass, counts)
                rows.append(self._by_weight(counts))
            gradient -= (mean := np.mean(rows, axis=0))
        # The last part is log Z(nothing); leaving out the other's Hessian makes this a step of EM.
        importance = np.abs(part.coefficient).mean() or 1.0
        return Slope(point, gradient, ((rows - mean) / math.sqrt(len(rows) * importance)).astype(np.float32))

    def step(self, slope: Slope, recent: deque[np.ndarray], damping: float) -> tuple[np.ndarray, float]:
        """The model's minimum, and the gain that it promises."""
        deviations = torch.from_numpy(np.concatenate(recent) / np.float32(math.sqrt(len(recent))))
        here, gradient = torch.from_numpy(slope.point), torch.from_numpy(slope.gradient)
        variance = deviations.square().sum(dim=0).double()
        # A count that no draw varies has no curvature, and its gradient keeps its weight's step below 1.
        brake = damping * variance + max(1.0, damping) * (
            (gradient.abs() - self.l1 - variance).clip(min=0) + 0.1
        )

        def model(point: torch.Tensor) -> torch.Tensor:
            shift = point - here
            curve = (deviations @ shift.float()).double().square().sum() + brake @ shift.square()
            return gradient @ shift + curve / 2 - self.penalty(slope.point)

        best = minimise(
            model,
            here,
            variance + brake,
            self.l1,
            self.l2,
            MODEL_ITERATIONS,
            MODEL_TOLERANCE,
            lambda *_: None,
        )
        return best.point.numpy(), -best.value

    def gain(self, old: Slope, new: Slope) -> float:
        """By the trapezium rule, since the loss itself is unknown."""
        rise = (old.gradient + new.gradient) @ (new.point - old.point) / 2
        return self.penalty(old.point) - self.penalty(new.point) - float(rise)

    def is_adrift(self, trail: list[Slope]) -> bool:
        """Whether noise alone is moving the weights: it flatters each step, but hardly a stretch of them."""
        flattered = sum(abs(self.gain(*step)) for step in pairwise(trail))
        return max(abs(self.gain(trail[0], end)) for end in trail[-2:]) < SETTLED_GAIN + flattered / 5

    def rise(self, near: np.ndarray, far: np.ndarray) -> float:
        """The loss's slope at ``far``, along the way from ``near``; it is positive past a finite optimum."""
        return float(self.slope(far).gradient @ (far - near)) - ROUNDING

    def run(
        self, start: np.ndarray, max_iterations: int, seed: int, progress: Callable[[str], None]
    ) -> Minimum:
        for number, part in enumerate(self.objective.sampled):
            part.random = np.random.default_rng([seed, number])
        slope, damping, iteration = self.slope(start), 1.0, 0
        recent, trail = deque([slope.deviations], POOLED), deque([slope], WINDOW + 1)
        settled: list[Slope] = []
        while len(settled) < AVERAGED and iteration < max_iterations:
            iteration += 1
            point, promised = self.step(slope, recent, damping)
            gain = self.gain(slope, new := self.slope(point))
            progress(f"iteration {iteration}, sampled gain {gain:.3g}")
            if gain < -TOLERATED_LOSS:
                damping, slope = min(MOST_DAMPING, 5 * damping), self.slope(slope.point)
                continue
            if gain > promised / 2:
                damping = max(LEAST_DAMPING, damping / 3)
            elif gain < 0 and promised > TOLERATED_LOSS:
                damping = min(MOST_DAMPING, 2 * damping)
            slope = new
            recent.append(new.deviations)
            trail.append(new._replace(deviations=np.empty(0)))
            if settled or (len(trail) > WINDOW and self.is_adrift(list(trail))):
                settled.append(trail[-1])
        point = slope.point
        if settled:
            means = (np.mean(column, axis=0) for column in zip(*settled, strict=True))
            point, _ = self.step(Slope(*means), recent, damping)
        return Minimum(
            torch.from_numpy(point), math.nan, self.penalty(point), iteration, len(settled) == AVERAGED
        )
