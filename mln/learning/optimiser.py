"""Orthant-wise limited-memory quasi-Newton (Andrew and Gao 2007), which gives exact zeros.

It minimises loss(x) + l1 |x| + l2 |x|^2 / 2. Beyond the paper, it scales by an estimate of the
Hessian's diagonal, learns curvature only along the coordinates that move, and does its vector
algebra on a working set: the coordinates that are non-zero or want to be.
"""

from __future__ import annotations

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
STATIONARY = 1e-11  # Of the decrease that a diagonal Newton step predicts, relative to the value.


class Minimum(NamedTuple):
    point: Tensor
    value: float  # with the penalty
    penalty: float
    iterations: int
    converged: bool


def _steepest(point: Tensor, gradient: Tensor, l1: float) -> Tensor:
    """The subgradient of least norm."""
    return torch.where(point == 0, torch.nn.functional.softshrink(gradient, l1), gradient + l1 * point.sign())


def _direction(slope: Tensor, history: deque[tuple[Tensor, Tensor]], scaling: Tensor) -> Tensor:
    """The two-loop recursion, over the pairs that show positive curvature."""
    pairs = [(step, change, float(step @ change)) for step, change in history]
    pairs = [pair for pair in pairs if pair[2] > 1e-300]
    direction, shares = -slope, []
    for step, change, product in reversed(pairs):
        shares.append(float(step @ direction) / product)
        direction.sub_(change, alpha=shares[-1])
    direction *= scaling
    if pairs:
        direction *= pairs[-1][2] / float(pairs[-1][1].square() @ scaling)
    else:
        direction /= max(1.0, float(direction.abs().max()))
    for (step, change, product), share in zip(pairs, reversed(shares), strict=True):
        direction.add_(step, alpha=share - float(change @ direction) / product)
    return direction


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
    history: deque[tuple[Tensor, Tensor]] = deque(maxlen=MEMORY)
    values, active, converged, must_refresh = [value], torch.empty(0, dtype=torch.long), False, True
    while len(values) <= max_iterations:
        if must_refresh or len(values) % REFRESH == 0:
            chosen = ((point != 0) | (gradient.abs() > l1)).nonzero().ravel()
            for _ in range(len(history)):
                step, change = (_moved(vector, active, chosen, len(point)) for vector in history.popleft())
                history.append((step, change))
            active = chosen
        here, scaling = point[active], inverse[active]
        slope = _steepest(here, gradient[active], l1)
        scale = max(1.0, abs(value))
        stalled = len(values) > WINDOW and values[-WINDOW - 1] - value <= tolerance * scale
        if stalled or float(slope.square() @ scaling) <= (STATIONARY * scale) ** 1.5:
            if converged := must_refresh:
                break
            must_refresh = True
            continue
        direction = _direction(slope, history, scaling)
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
            if converged := not history:  # Not even steepest descent finds anything above rounding error.
                break
            history.clear()
            continue
        history.append(
            (there - here, (new_gradient[active] - gradient[active]) * ((here != 0) | (there != 0)))
        )
        value, gradient, must_refresh = new_value, new_gradient, False
        values.append(value)
        report(len(values) - 1, value)
    return Minimum(point, value, penalty(point), len(values) - 1, converged)


def _moved(vector: Tensor, old: Tensor, new: Tensor, size: int) -> Tensor:
    """A vector over one working set, over another."""
    return vector.new_zeros(size).index_copy_(0, old, vector)[new]
