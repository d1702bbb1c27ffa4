"""A small recurrent network whose opinion of each candidate is the numeric evidence ``Score``.

It reads the text around a person's candidates in both directions, knowing which mentions are theirs.
``experiments/shipped`` trains it with PyTorch; here it runs on Numba, which loads in a tenth of the time.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numba import njit

from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import Indexes, running_total, spread
from bootstrap.joint.reading import Reading
from bootstrap.joint.recurrent import Affine, Lstm
from bootstrap.joint.scorer_inputs import find_runs, unit_features, unit_words
from bootstrap.text.products import Matrix
from mln import InputError

RUNS_AT_ONCE = 144  # few enough that their states stay in the processor's cache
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
        return replace(reading, candidates=scored.take(np.flatnonzero(allowed[:, 1:].any(axis=1))))

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.words, range(1, len(self.words) + 1), strict=True))

    @cached_property
    def _word_table(self) -> Matrix:
        return self.arrays["word_table"].astype(np.float32)

    @cached_property
    def _layers(self) -> list[list[Lstm]]:
        return [
            [Lstm.of(self.arrays[f"lstm{i}"], 1), Lstm.of(self.arrays[f"lstm{i + 1}"], -1)]
            for i in (0, 2, 4)
            if f"lstm{i}" in self.arrays
        ]

    @cached_property
    def _heads(self) -> tuple[Affine, Affine]:
        return Affine.of(self.arrays["mix"]), Affine.of(self.arrays["output"])

    def logits(self, reading: Reading) -> Matrix:
        """A row for each candidate, a column for each of ``kinds``."""
        runs, (mix, output) = find_runs(reading), self._heads
        units = unit_words(reading, self._index), unit_features(reading)
        tables = self._word_table, self.arrays["gains"], self.arrays["feature_table"]
        candidate_at = np.full(len(runs.unit), -1)
        candidate_at[runs.step_of_candidate] = np.arange(len(runs.step_of_candidate))
        logits = np.empty((len(runs.step_of_candidate), len(self.kinds)), np.float32)
        by_length = np.argsort(-np.diff(runs.bounds), kind="stable")
        for start in range(0, len(by_length), RUNS_AT_ONCE):
            group = by_length[start : start + RUNS_AT_ONCE]
            first, last = runs.bounds[group], runs.bounds[group + 1]
            (_, step), bounds = spread(first, last), running_total(last - first)
            asked = np.flatnonzero(candidate_at[step] >= 0)
            states = inputs = _embed(step, runs.unit, runs.features, *units, *tables)
            for layer in self._layers:
                wanted = asked if layer is self._layers[-1] else np.arange(len(step))
                states = np.hstack([lstm(states, bounds, wanted) for lstm in layer])
            mixed = np.maximum(mix(np.hstack([states, inputs[asked]])), 0)
            logits[candidate_at[step[asked]]] = output(mixed)
        return logits


@njit(cache=True, nogil=True)
def _embed(
    steps: Indexes,
    unit_of_step: Indexes,
    step_features: Indexes,
    words: Indexes,
    features: Indexes,
    word_table: Matrix,
    gains: Matrix,
    feature_table: Matrix,
) -> Matrix:
    width = word_table.shape[1]
    inputs = np.empty((len(steps), width), np.float32)
    for row, step in enumerate(steps):
        unit = unit_of_step[step]
        head, first, last = words[unit]
        tag, role, size, shape = features[unit]
        mention, standing, gender = step_features[step]
        for i in range(width):
            total = word_table[head, i] * gains[0, i] + word_table[first, i] * gains[1, i]
            total += word_table[last, i] * gains[2, i]
            total += feature_table[tag, i] + feature_table[role, i] + feature_table[size, i]
            total += feature_table[shape, i] + feature_table[mention, i] + feature_table[standing, i]
            inputs[row, i] = total + feature_table[gender, i]
    return inputs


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
