"""Orthant-wise limited-memory quasi-Newton (Andrew and Gao 2007), which gives exact zeros.

It minimises loss(x) + l1 |x| + l2 |x|^2 / 2. Beyond the paper, it scales by an estimate of the
Hessian's diagonal, learns curvature only along the coordinates that move, and does its vector
algebra on a working set: the coordinates that are non-zero or want to be.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

MEMORY = 20  # Pairs of steps and gradient changes.
# The diagonal is raised to this power: in full, it over-corrects for features that fire together.
DAMPING = 0.6
WINDOW = 5  # Iterations over which progress is judged; one short step is no proof of convergence.
REFRESH = 5  # Iterations between choices of the working set.
SUFFICIENT_DECREASE = 1e-4
MAX_BACKTRACKS = 30
TINY = 1e-25  # Single precision cannot divide by less curvature than this.
STATIONARY = 1e-16  # A predicted decrease of this share of the value is rounding error.


class Minimum(NamedTuple):
    point: Tensor
    value: float  # with the penalty
    penalty: float
    iterations: int
    converged: bool


def _steepest(point: Tensor, gradient: Tensor, l1: float) -> Tensor:
    """The subgradient of least norm."""
    return torch.where(point == 0, torch.nn.functional.softshrink(gradient, l1), gradient + l1 * point.sign())


class _Curvature:
    """The latest steps and gradient changes, over the working set.

    They only steer, so single precision is enough, and halves the memory traffic.
    """

    def __init__(self) -> None:
        self.pairs: deque[tuple[Tensor, Tensor, float]] = deque(maxlen=MEMORY)

    def add(self, step: Tensor, change: Tensor) -> None:
        step, change = step.float(), change.float()
        if TINY < (product := float(step @ change)) < math.inf:
            self.pairs.append((step, change, product))

    def move(self, old: Tensor, new: Tensor, size: int) -> None:
        """From one working set to another."""
        if torch.equal(old, new):
            return
        source = torch.full((size,), -1).index_copy_(0, old, torch.arange(len(old)))[new]
        is_known, source = source >= 0, source.clamp(min=0)
        pairs, self.pairs = self.pairs, deque(maxlen=MEMORY)
        while pairs:
            self.add(*(vector.index_select(0, source).mul_(is_known) for vector in pairs.popleft()[:2]))

    def direction(self, slope: Tensor, scaling: Tensor) -> Tensor:
        """The two-loop recursion."""
        if not self.pairs:
            return -slope * scaling / max(1.0, float((slope * scaling).abs().max()))
        direction, shares = -slope.float(), []
        for step, change, product in reversed(self.pairs):
            shares.append(float(step @ direction) / product)
            direction.sub_(change, alpha=shares[-1])
        _, change, product = self.pairs[-1]
        direction *= scaling * (product / (change.double().square() @ scaling))
        for (step, change, product), share in zip(self.pairs, reversed(shares), strict=True):
            direction.add_(step, alpha=share - float(change @ direction) / product)
        return direction.double()


def minimise(
    loss: Callable[[Tensor], Tensor],
    start: Tensor,
    curvature: Tensor,
    l1: float,
    l2: float,
    max_iterations: int,
    tolerance: float,
    report: Callable[[int, float], None],
) -> Minimum:
    """Stops when ``WINDOW`` iterations lower the value by less than ``tolerance`` of it."""

    def penalty(point: Tensor) -> float:
        return l1 * float(point.abs().sum()) + l2 / 2 * float(point @ point)

    def evaluate(point: Tensor) -> tuple[float, Tensor]:
        leaf = point.detach().requires_grad_()
        with torch.enable_grad():
            value = loss(leaf)
        value.backward()
        assert leaf.grad is not None
        return value.item() + penalty(point), leaf.grad.add_(point, alpha=l2)

    point, inverse = start.clone(), (curvature + l2) ** -DAMPING
    value, gradient = evaluate(point)
    history = _Curvature()
    values, active, converged, must_refresh = [value], torch.empty(0, dtype=torch.long), False, True
    while len(values) <= max_iterations:
        if must_refresh or len(values) % REFRESH == 0:
            chosen = ((point != 0) | (gradient.abs() > l1)).nonzero().ravel()
            history.move(active, chosen, len(point))
            active = chosen
        here, scaling = point[active], inverse[active]
        slope = _steepest(here, gradient[active], l1)
        scale = max(1.0, abs(value))
        stalled = len(values) > WINDOW and values[-WINDOW - 1] - value <= tolerance * scale
        if stalled or float(slope.square() @ scaling) <= STATIONARY * scale:
            if converged := must_refresh:
                break
            must_refresh = True
            continue
        direction = history.direction(slope, scaling)
        direction[(here == 0) & (direction * slope >= 0)] = 0
        orthant, length = torch.where(here == 0, -slope, here), 1.0
        for _ in range(MAX_BACKTRACKS):
            there = here + length * direction
            if l1:
                there[there * orthant <= 0] = 0
            promised = float(slope @ (there - here))
            if promised < 0:
                point[active] = there
                new_value, new_gradient = evaluate(point)
                if new_value <= value + SUFFICIENT_DECREASE * promised:
                    break
            length *= 0.3
        else:
            point[active] = here
            if (
                converged := not history.pairs
            ):  # Not even steepest descent finds anything above rounding error.
                break
            history.pairs.clear()
            continue
        has_moved = (here != 0) | (there != 0)
        history.add(there - here, (new_gradient[active] - gradient[active]) * has_moved)
        value, gradient, must_refresh = new_value, new_gradient, False
        values.append(value)
        report(len(values) - 1, value)
    return Minimum(point, value, penalty(point), len(values) - 1, converged)
