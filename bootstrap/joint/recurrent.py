"""The scoring network's layers: an LSTM (Hochreiter and Schmidhuber, 1997) over many short runs at once."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from bootstrap.joint.columns import Indexes
from bootstrap.text.products import PANEL, Matrix, multiply, panels

# Fusing is allowed, and reordering or approximating is not, so that every processor rounds alike.
_EXACT: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "fastmath": {"contract", "nnan", "nsz"},
    "error_model": "numpy",
    "_nrt": False,  # nothing here allocates, and counting references to each row would be slow
}


class Affine(NamedTuple):
    weights: Matrix
    bias: Matrix

    @classmethod
    def of(cls, stored: Matrix) -> Affine:
        """From a row for each input, then the bias."""
        return cls(panels(stored[:-1]), stored[-1])

    def __call__(self, inputs: Matrix) -> Matrix:
        products = np.empty((len(self.weights), len(inputs), PANEL), np.float32)
        for weights, product in zip(self.weights, products, strict=True):
            multiply(inputs, weights, product)
        return np.hstack(products)[:, : len(self.bias)] + self.bias  # type: ignore[call-overload]


class Lstm(NamedTuple):
    """One direction of a layer."""

    gates: Matrix  # admit, forget, fresh and emit, each as panels
    hidden: int
    direction: int  # 1 or -1

    @classmethod
    def of(cls, stored: Matrix, direction: int) -> Lstm:
        """From a row for each input, each unit of the last state and the bias; gates in PyTorch's order."""
        # sigmoid(x) = (1 + tanh(x / 2)) / 2
        gates = [gate * scale for gate, scale in zip(np.hsplit(stored, 4), (0.5, 0.5, 1, 0.5), strict=True)]
        return cls(np.stack([panels(gate) for gate in gates]), stored.shape[1] // 4, direction)

    def __call__(self, inputs: Matrix, bounds: Indexes, wanted: Indexes) -> Matrix:
        """The states at the steps ``wanted``. Run r is from ``bounds[r]`` up to the next; longest first."""
        first, lengths = bounds[:-1] if self.direction > 0 else bounds[1:] - 1, np.diff(bounds)
        row_of_step = np.full(len(inputs), -1)
        row_of_step[wanted] = np.arange(len(wanted))
        states = np.empty((len(wanted), self.hidden), np.float32)
        operands = np.zeros((len(first), self.gates.shape[2]), np.float32)  # input, last state, 1
        operands[:, -1] = 1
        work = np.zeros((self.gates.shape[1], 5, len(first), PANEL), np.float32)  # four gates and the cell
        _read(inputs, first, lengths, self.direction, self.gates, operands, work, row_of_step, states)
        return states


@njit(**_EXACT)
def _read(
    inputs: Matrix,
    first: Indexes,
    lengths: Indexes,
    direction: int,
    gates: Matrix,
    operands: Matrix,
    work: Matrix,
    row_of_step: Indexes,
    states: Matrix,
) -> None:
    """Take all the runs through each time step together."""
    width, hidden, active = inputs.shape[1], states.shape[1], len(first)
    for time in range(lengths[0]):
        while lengths[active - 1] <= time:
            active -= 1
        for run in range(active):
            _copy(inputs[first[run] + direction * time], operands[run], width)
        for part in range(len(work)):
            for gate in range(4):
                multiply(operands[:active], gates[gate, part], work[part, gate])
            _advance(work[part].reshape(5, -1), active * PANEL)
        for part in range(len(work)):  # only now, as every part's product reads the last state
            low = part * PANEL
            size = min(PANEL, hidden - low)
            for run in range(active):
                _copy(work[part, 3, run], operands[run, width + low :], size)
                row = row_of_step[first[run] + direction * time]
                if row >= 0:
                    _copy(work[part, 3, run], states[row, low:], size)


@njit(**_EXACT)
def _advance(work: Matrix, size: int) -> None:
    """Update the cells from the gates, and leave the new state in place of the last gate."""
    admit, forget, fresh, emit, cell, half = work[0], work[1], work[2], work[3], work[4], np.float32(0.5)
    for i in range(size):
        kept = (half + half * _tanh(forget[i])) * cell[i]
        cell[i] = kept + (half + half * _tanh(admit[i])) * _tanh(fresh[i])
    for i in range(size):
        emit[i] = (half + half * _tanh(emit[i])) * _tanh(cell[i])


@njit(**_EXACT, forceinline=True)
def _copy(source: Matrix, target: Matrix, size: int) -> None:
    for i in range(size):
        target[i] = source[i]


@njit(**_EXACT)
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-4 of tanh. Unlike the library's, it vectorises."""
    x = min(max(x, np.float32(-4.97)), np.float32(4.97))
    square = x * x
    above = np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square))
    below = np.float32(135135) + square * (
        np.float32(62370) + square * (np.float32(3150) + square * np.float32(28))
    )
    return x * above / below
