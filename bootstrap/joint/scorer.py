"""A small recurrent network whose opinion of each candidate is the numeric evidence ``Score``.

It reads the text around a person's candidates in both directions, knowing which mentions are theirs.
``experiments/shipped`` trains it with PyTorch; here it runs on NumPy, which loads in a tenth of the time.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import Indexes, spread
from bootstrap.joint.reading import Reading
from bootstrap.joint.scorer_inputs import find_runs, unit_features, unit_words
from mln import InputError

Matrix = NDArray[np.float32]

RUNS_AT_ONCE = 128  # few enough that their states stay in the processor's cache
# Beyond this many nats the network is no more often right, and the formulas could never overrule it.
STRONGEST_SCORE = 8.0


class Scorer:
    def __init__(self, words: list[str], kinds: list[str], arrays: dict[str, np.ndarray]) -> None:
        """Each matrix in ``arrays`` has a row for each input, then the bias."""
        self.words, self.kinds, self.arrays = words, kinds, arrays

    @classmethod
    def load(cls, path: Path) -> Scorer:
        try:
            with np.load(path, allow_pickle=False) as stored:
                arrays = dict(stored)
            words, kinds = (arrays.pop(name).tobytes().decode().split("\n") for name in ("words", "kinds"))
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise InputError("is not a scoring network; restore it from a copy of the model", path) from error
        return cls(words, kinds, arrays)

    def save(self, path: Path) -> None:
        words, kinds = (
            np.frombuffer("\n".join(names).encode(), np.uint8) for names in (self.words, self.kinds)
        )
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, words=words, kinds=kinds, **self.arrays)

    def apply(self, reading: Reading, prune_below: float) -> Reading:
        """Score the candidates and drop the hopeless ones. Types unknown to it are left alone."""
        candidates = reading.candidates
        if not len(candidates.person):
            return reading
        kinds = kinds_of(reading.fact_types)
        column = np.array([self.kinds.index(kind) if kind in self.kinds else -1 for kind in kinds])
        allowed, score = _judge(self.logits(reading), column, candidates.allowed, prune_below)
        scored = candidates._replace(allowed=allowed, score=score)
        return replace(reading, candidates=scored.take(allowed[:, 1:].any(axis=1)))

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.words, range(1, len(self.words) + 1), strict=True))

    @cached_property
    def _word_table(self) -> Matrix:
        return self.arrays["word_table"].astype(np.float32)

    def logits(self, reading: Reading) -> Matrix:
        """A row for each candidate, a column for each of ``kinds``."""
        runs, arrays = find_runs(reading), self.arrays
        words, features = unit_words(reading, self._index), unit_features(reading)
        layers = [[arrays[f"lstm{i}"], arrays[f"lstm{i + 1}"]] for i in (0, 2, 4) if f"lstm{i}" in arrays]
        candidate_at = np.full(len(runs.unit), -1)
        candidate_at[runs.step_of_candidate] = np.arange(len(runs.step_of_candidate))
        logits = np.empty((len(runs.step_of_candidate), len(self.kinds)), np.float32)
        by_length = np.argsort(-np.diff(runs.bounds), kind="stable")
        for start in range(0, len(by_length), RUNS_AT_ONCE):
            group = by_length[start : start + RUNS_AT_ONCE]
            first, last = runs.bounds[group], runs.bounds[group + 1]
            _, step = spread(first, last)
            unit = runs.unit[step]
            tables = self._word_table, arrays["gains"], arrays["feature_table"]
            states = inputs = _embed(words[unit], np.hstack([features[unit], runs.features[step]]), *tables)
            for weights in layers:
                states = _read_both_ways(states, last - first, np.stack(weights))
            asked = np.flatnonzero(candidate_at[step] >= 0)
            mixed = np.maximum(_affine(np.hstack([states[asked], inputs[asked]]), arrays["mix"]), 0)
            logits[candidate_at[step[asked]]] = _affine(mixed, arrays["output"])
        return logits


def _affine(inputs: Matrix, weights: Matrix) -> Matrix:
    return inputs @ weights[:-1] + weights[-1]


def _read_both_ways(inputs: Matrix, lengths: Indexes, weights: Matrix) -> Matrix:
    """A bidirectional LSTM over runs laid end to end, the longest first."""
    hidden, bounds = weights.shape[2] // 4, np.concatenate(([0], np.cumsum(lengths)))
    states = np.empty((len(inputs), 2 * hidden), np.float32)
    memory = np.zeros((2, len(lengths), hidden), np.float32)
    gates = np.empty((2, len(lengths), 4 * hidden), np.float32)
    operands = np.zeros((2, len(lengths), weights.shape[1]), np.float32)  # input, last state, 1
    operands[:, :, -1] = 1
    operands[:, :, : inputs.shape[1]] = inputs[np.stack([bounds[:-1], bounds[1:] - 1])]
    for time, active in enumerate(np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()):
        np.matmul(operands[:, :active], weights, out=gates[:, :active])
        _advance(gates, memory, operands, inputs, states, bounds, time, active)
    return states


@njit(cache=True, nogil=True, fastmath=True)
def _embed(
    words: Indexes, features: Indexes, word_table: Matrix, gains: Matrix, feature_table: Matrix
) -> Matrix:
    inputs = np.zeros((len(words), word_table.shape[1]), np.float32)
    for step in range(len(words)):
        row = inputs[step]
        for place in range(words.shape[1]):
            vector, gain = word_table[words[step, place]], gains[place]
            for i in range(len(row)):
                row[i] += vector[i] * gain[i]
        for place in range(features.shape[1]):
            vector = feature_table[features[step, place]]
            for i in range(len(row)):
                row[i] += vector[i]
    return inputs


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-4 of tanh. Unlike the library's, it vectorises."""
    x = min(max(x, np.float32(-4.97)), np.float32(4.97))
    square = x * x
    above = np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square))
    below = np.float32(135135) + square * (
        np.float32(62370) + square * (np.float32(3150) + square * np.float32(28))
    )
    return x * above / below


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _advance(
    gates: Matrix,
    memory: Matrix,
    operands: Matrix,
    inputs: Matrix,
    states: Matrix,
    bounds: Indexes,
    time: int,
    active: int,
) -> None:
    """Finish one time step from its gates, in PyTorch's order, and set up the next one's operands."""
    hidden, width, half = memory.shape[2], inputs.shape[1], np.float32(0.5)
    for direction in range(2):
        for run in range(active):
            step = bounds[run + 1] - 1 - time if direction else bounds[run] + time
            gate, cell, operand = gates[direction, run], memory[direction, run], operands[direction, run]
            admit, forget, fresh, emit = gate[:hidden], gate[hidden:], gate[2 * hidden :], gate[3 * hidden :]
            state, carried = states[step, direction * hidden :], operand[width:]
            for i in range(hidden):
                kept = (half + half * _tanh(half * forget[i])) * cell[i]
                cell[i] = kept + (half + half * _tanh(half * admit[i])) * _tanh(fresh[i])
            for i in range(hidden):
                state[i] = carried[i] = (half + half * _tanh(half * emit[i])) * _tanh(cell[i])
            if time + 1 < bounds[run + 1] - bounds[run]:
                following = inputs[step - 1 if direction else step + 1]
                for i in range(width):
                    operand[i] = following[i]


@njit(cache=True, nogil=True)
def _judge(
    logits: Matrix, column: Indexes, allowed: np.ndarray, prune_below: float
) -> tuple[np.ndarray, Matrix]:
    """The kinds within ``prune_below`` of the likeliest, and their log-odds against no fact."""
    kept, score = allowed.copy(), np.zeros(allowed.shape, np.float32)
    margin = np.log(prune_below) if prune_below > 0 else -np.inf
    for row in range(len(allowed)):
        best = logits[row, 0]
        for kind in range(1, len(column)):
            if allowed[row, kind] and column[kind] >= 0:
                best = max(best, logits[row, column[kind]])
        baseline = max(logits[row, 0], best - STRONGEST_SCORE)
        for kind in range(1, len(column)):
            if allowed[row, kind] and column[kind] >= 0:
                logit = logits[row, column[kind]]
                kept[row, kind] = logit - best >= margin
                score[row, kind] = (logit - baseline) * kept[row, kind]
    return kept, score
