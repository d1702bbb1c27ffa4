"""The objectives as differentiable PyTorch operations."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from mln.learning.objective import Objective
from mln.learning.parameters import Parameters


class LogProbability(torch.autograd.Function):
    """An objective as a function of the free weights and of extra unary potentials, one for each state.

    Its gradient is a difference of expected counts, which the forward pass yields along the way.
    """

    @staticmethod
    def forward(
        context: Any,
        free: torch.Tensor,
        unary: torch.Tensor | None,
        objective: Objective,
        parameters: Parameters,
        rest: np.ndarray,
    ) -> torch.Tensor:
        """``rest`` is a vector of all weights, whose free positions are overwritten."""
        network = objective.network
        rest[parameters.free] = free.detach().cpu().numpy()
        potentials = objective.potentials(network.weights.fill(parameters.split(rest)))
        if unary is not None:
            potentials.unary[:] += unary.detach().cpu().numpy()
        value, mass, counts = objective.evaluate(potentials)
        gradient = np.zeros(len(rest))
        network.weights.add_gradient(counts, parameters.split(gradient))
        context.gradients = (
            torch.from_numpy(gradient[parameters.free]).to(free),
            None if unary is None else torch.from_numpy(mass).to(unary),
        )
        return free.new_tensor(value)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return (*(None if inner is None else outer * inner for inner in context.gradients), None, None, None)
