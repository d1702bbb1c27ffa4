"""Training the scoring network that ``bootstrap.joint.scorer`` runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import spread
from bootstrap.joint.scorer import Scorer
from bootstrap.joint.scorer_inputs import STEP_FEATURES, UNIT_FEATURES, find_runs, unit_features, unit_words
from bootstrap.joint.training import Examples


@dataclass(frozen=True)
class Recipe:
    width: int = 64
    hidden: int = 64
    layers: int = 1
    epochs: int = 22
    dropout: float = 0.25
    word_dropout: float = 0.06
    tuned_words: int = 3000  # the commonest words also get a vector of their own
    rate: float = 6e-3
    steps_per_batch: int = 1500


class Steps(NamedTuple):
    """Every step of every run, with the runs' bounds."""

    words: Tensor  # steps x (head, first, last) words
    features: Tensor
    allowed: Tensor  # steps x kinds; all false where there is nothing to learn
    possible: Tensor
    first: NDArray[np.integer]
    last: NDArray[np.integer]


class Network(nn.Module):
    def __init__(self, vectors: NDArray[np.float32], kinds: int, recipe: Recipe) -> None:
        super().__init__()
        self.recipe, width, hidden = recipe, recipe.width, recipe.hidden
        self.vectors = nn.functional.pad(torch.from_numpy(vectors), (0, 0, 1, 0))  # row 0: unknown words
        self.project = nn.Linear(vectors.shape[1], width, bias=False)
        self.tuned = nn.Embedding(recipe.tuned_words + 1, width, padding_idx=recipe.tuned_words)
        self.gains = nn.Parameter(torch.tensor([[1.0], [0.4], [0.4]]).repeat(1, width))
        self.features = nn.EmbeddingBag(sum(UNIT_FEATURES) + sum(STEP_FEATURES), width, mode="sum")
        nn.init.zeros_(self.tuned.weight)
        nn.init.normal_(self.features.weight, std=0.25)
        self.passes = nn.ModuleList(
            nn.LSTM(2 * hidden if layer else width, hidden)
            for layer in range(recipe.layers)
            for _ in range(2)
        )
        self.mix, self.output = nn.Linear(2 * hidden + width, 2 * hidden), nn.Linear(2 * hidden, kinds)

    def word_table(self, words: Tensor) -> Tensor:
        return self.project(self.vectors[words]) + self.tuned(words.clamp(max=self.recipe.tuned_words))

    def forward(self, words: Tensor, features: Tensor, lengths: Tensor, asked: Tensor) -> Tensor:
        """Logits at the ``asked`` steps, from tensors that are time x runs x ..."""
        time, runs, _ = words.shape
        distinct, which = words.unique(return_inverse=True)
        distinct = distinct * (torch.rand(len(distinct)) >= self.recipe.word_dropout * (distinct > 150))
        inputs = (nn.functional.embedding(which, self.word_table(distinct)) * self.gains).sum(2)
        inputs = self._drop(inputs + self.features(features.flatten(0, 1)).view(time, runs, -1))
        mirror = ((lengths - 1 - torch.arange(time)[:, None]) % time * runs + torch.arange(runs)).flatten()

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        states = inputs
        for ahead, back in zip(self.passes[::2], self.passes[1::2], strict=True):
            states = self._drop(torch.cat([ahead(states)[0], mirrored(back(mirrored(states))[0])], dim=2))
        return self.output(self.mix(torch.cat([states[asked], inputs[asked]], dim=1)).relu())

    def _drop(self, values: Tensor) -> Tensor:
        """One mask for a whole run: it regularises a recurrent network well and is cheap to draw."""
        return values * nn.functional.dropout(torch.ones_like(values[:1]), self.recipe.dropout)

    @torch.no_grad()
    def export(self, words: Sequence[str], kinds: Sequence[str]) -> Scorer:
        arrays = {
            "word_table": self.word_table(torch.arange(len(self.vectors))).half(),
            "gains": self.gains,
            "feature_table": self.features.weight,
            "mix": torch.cat([self.mix.weight.T, self.mix.bias[None]]),
            "output": torch.cat([self.output.weight.T, self.output.bias[None]]),
        }
        for index, lstm in enumerate(self.passes):
            own = dict(lstm.named_parameters())
            bias = own["bias_ih_l0"] + own["bias_hh_l0"]
            arrays[f"lstm{index}"] = torch.cat([own["weight_ih_l0"].T, own["weight_hh_l0"].T, bias[None]])
        return Scorer(
            list(words), list(kinds), {name: array.numpy().copy() for name, array in arrays.items()}
        )


def train_scorer(
    examples: Sequence[Examples],
    words: Sequence[str],
    vectors: NDArray[np.float32],
    recipe: Recipe,
    seed: int = 0,
) -> Scorer:
    """Maximise the probability of the values that the labels leave possible."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    kinds = kinds_of(examples[0].reading.fact_types)
    steps = _steps(examples, {word: index for index, word in enumerate(words, 1)})
    network = Network(vectors, len(kinds), recipe)
    random = np.random.default_rng(seed)
    batches = [runs for _ in range(recipe.epochs) for runs in _batches(steps, recipe.steps_per_batch, random)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, recipe.rate, total_steps=len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    for runs in batches:
        lengths = torch.from_numpy(steps.last[runs] - steps.first[runs])
        time = torch.arange(int(lengths.max()))[:, None]
        at = torch.from_numpy(steps.first[runs]) + torch.minimum(time, lengths - 1)
        asked = steps.allowed[:, 0][at] & (time < lengths)
        logits = network(steps.words[at], steps.features[at], lengths, asked)
        total, agreeing = (
            logits.masked_fill(~mask[at[asked]], -1e9).logsumexp(1)
            for mask in (steps.allowed, steps.possible)
        )
        optimizer.zero_grad()
        ((total - agreeing).sum() / 300).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return network.export(words, kinds)


def _steps(examples: Sequence[Examples], index: dict[str, int]) -> Steps:
    parts, lengths = [], []
    for reading, possible, *_ in examples:
        runs, allowed = find_runs(reading), reading.candidates.allowed
        observed = (possible != allowed).any(axis=1)
        masks = np.zeros((2, len(runs.unit), allowed.shape[1]), np.bool_)
        masks[:, runs.step_of_candidate[observed]] = allowed[observed], possible[observed]
        useful = np.logical_or.reduceat(masks[0, :, 0], runs.bounds[:-1])
        _, step = spread(runs.bounds[:-1][useful], runs.bounds[1:][useful])
        unit = runs.unit[step]
        marks = np.hstack([unit_features(reading)[unit], runs.features[step]])
        parts.append((unit_words(reading, index)[unit], marks, masks[0, step], masks[1, step]))
        lengths.append(np.diff(runs.bounds)[useful])
    words, features, allowed_, possible_ = (
        torch.from_numpy(np.concatenate(part)) for part in zip(*parts, strict=True)
    )
    last = np.cumsum(np.concatenate(lengths))
    return Steps(words.long(), features.long(), allowed_, possible_, last - np.concatenate(lengths), last)


def _batches(steps: Steps, size: int, random: np.random.Generator) -> Iterator[NDArray[np.integer]]:
    """Runs of about one length go together, so that little time is spent on padding."""
    lengths = steps.last - steps.first
    order = np.argsort(lengths * random.uniform(0.85, 1.15, len(lengths)))
    batches = np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order]) // size)) + 1)
    for index in random.permutation(len(batches)):
        yield batches[index]
