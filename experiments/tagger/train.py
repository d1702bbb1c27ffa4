"""Train the tagger on the teachers' labels and the treebank, and write its weights into the package."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bootstrap.text.lexicon import FEATURE_BITS, describe
from bootstrap.text.tagger import DILATIONS, HEADS, WEIGHTS_FILE, WIDTH, Weights
from experiments.tagger.examples import BOUNDARY, ROLE, TRAINED_HEADS, UNLABELLED, read_examples

BLOCKS_A_STEP = 32
OWN_VECTORS = 20_000  # the commonest words learn a vector of their own, beside the teacher's
FORGOTTEN = 0.08  # share of rarer words shown as unknown, so that context and spelling are learned too
LOSS_WEIGHTS = {"tag": 1.0, "role": 0.7, "boundary": 3.0, "opens": 1.0, "entity": 3.0, "spacy": 0.7}


class Network(nn.Module):
    """`bootstrap.text.tagger`'s network, with word vectors computed from the teacher's."""

    def __init__(self, teacher_vectors: Tensor, frequency: Tensor) -> None:
        super().__init__()
        self.teacher_vectors = teacher_vectors / teacher_vectors.std()
        self.rank = frequency.argsort(descending=True, stable=True).argsort()
        self.reduce = nn.Sequential(
            nn.Linear(teacher_vectors.shape[1], 192), nn.ReLU(), nn.Linear(192, WIDTH)
        )
        self.own = nn.Embedding(OWN_VECTORS + 1, WIDTH, padding_idx=OWN_VECTORS)
        self.features = nn.Embedding(1 << FEATURE_BITS, WIDTH)
        self.gaps = nn.Embedding(3, WIDTH)
        for table in (self.own, self.features, self.gaps):
            nn.init.zeros_(table.weight)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.heads = nn.Linear(WIDTH, sum(TRAINED_HEADS.values()))

    def word_vectors(self, entry: Tensor) -> Tensor:
        return self.reduce(self.teacher_vectors[entry]) + self.own(self.rank[entry].clamp(max=OWN_VECTORS))

    def forward(self, entry: Tensor, features: Tensor, word: Tensor, gap: Tensor, block: Tensor) -> Tensor:
        vectors = self.word_vectors(entry) + self.features(features).sum(1)
        state = functional.embedding(word, vectors) + self.gaps(gap)
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            left, right = (
                state.roll(d, 0) * (block.roll(d) == block)[:, None] for d in (dilation, -dilation)
            )
            state = state + layer(torch.cat([left, state, right], 1)).relu()
        return state

    def loss(self, state: Tensor, targets: Tensor) -> Tensor:
        # Labels run down the rows, where PyTorch's softmax over so few labels is fastest.
        scores = torch.addmm(self.heads.bias[:, None], self.heads.weight, state.T).float()
        losses = [
            LOSS_WEIGHTS[name] * functional.cross_entropy(part[None], target[None], reduction="sum")
            for name, part, target in zip(
                TRAINED_HEADS, scores.split(list(TRAINED_HEADS.values())), targets, strict=True
            )
        ]
        return torch.stack(losses).sum() / len(state)

    @torch.no_grad()
    def export(self) -> Weights:
        tables = (self.word_vectors(torch.arange(len(self.rank))), self.features.weight)
        scales = torch.stack([table.abs().amax(0) / 127 for table in tables])
        words, features = (
            (table / scale).round().to(torch.int8) for table, scale in zip(tables, scales, strict=True)
        )
        parameters: list[Tensor] = list(self.layers.parameters())
        layers, layer_bias = torch.stack(parameters[::2]).transpose(1, 2), torch.stack(parameters[1::2])
        shipped = sum(HEADS.values())
        heads, head_bias = self.heads.weight[:shipped], self.heads.bias[:shipped]
        tensors = (words, features, scales, self.gaps.weight, layers, layer_bias, heads, head_bias)
        return Weights._make(tensor.detach().contiguous().numpy() for tensor in tensors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(0)
    tokens, targets = read_examples(arguments.work, arguments.data)
    spellings = describe(tokens.words)
    with np.load(arguments.work / "vocabulary.npz") as saved:
        network = Network(torch.from_numpy(saved["vectors"]), torch.from_numpy(saved["frequency"]))
    forgettable = network.rank.numpy() > 1000

    # Paragraphs with the best labels, BERT's or the treebank's, are drawn more often.
    starts, sizes = tokens.block_tokens[:-1], np.diff(tokens.block_tokens)
    chances = 1.0 + (targets[BOUNDARY, starts] != UNLABELLED) + 2 * (targets[ROLE, starts] == UNLABELLED)
    batches = rng.choice(len(starts), (arguments.steps, BLOCKS_A_STEP), p=chances / chances.sum())
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, arguments.steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    running = 0.0
    for step, blocks in enumerate(batches, 1):
        rows = np.concatenate([np.arange(starts[block], starts[block] + sizes[block]) for block in blocks])
        words, word = np.unique(tokens.word[rows], return_inverse=True)
        entry = spellings.entry[words]
        entry[forgettable[entry] & (rng.random(len(entry)) < FORGOTTEN)] = 0
        block = np.repeat(np.arange(len(blocks)), sizes[blocks])
        columns = (entry, spellings.features[words], word, tokens.gap[rows], block, targets[:, rows])
        *inputs, wanted = (torch.from_numpy(column).long().contiguous() for column in columns)
        loss = network.loss(network(*inputs), wanted)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        running += loss.item()
        if step % 500 == 0:
            print(f"step {step}: loss {running / 500:.4f}", flush=True)
            running = 0.0
    np.savez(arguments.output, **network.export()._asdict())


if __name__ == "__main__":
    main()
