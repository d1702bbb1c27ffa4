"""The tagger: a small dilated convolutional network (Strubell et al., 2017), run without PyTorch.

A token starts as its word's vector, plus vectors for the word's affixes and shape and for the gap before
it. Each layer adds relu(W [h(t-d); h(t); h(t+d)] + b) to h(t), with zeros beyond the block's ends.
Linear heads then read the labels off. ``experiments/tagger`` trains it.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bootstrap.text.annotations import ROLES, TAGS, Column
from bootstrap.text.lexicon import ASSETS, Spellings
from bootstrap.text.products import PANEL, multiply
from bootstrap.text.tokenizer import Tokenized

Floats = NDArray[np.float32]

WEIGHTS_FILE = ASSETS / "tagger.npz"
WIDTH = 64
DILATIONS = (1, 2, 4, 1)
ENTITY_KINDS = ("person", "place", "organization", "name", "nationality")
OUTSIDE, BEGINS, CONTINUES = range(3)
HEADS = {"tag": len(TAGS), "role": len(ROLES), "boundary": 3, "opens": 2, "entity": len(ENTITY_KINDS)}

_HEAD_LIMITS = np.cumsum([0, *HEADS.values()])
_REACH = sum(DILATIONS)
_TILE = PANEL  # tokens whose labels are scored at once
_ROWS = 12  # tokens in one product of a layer
_WINDOW = 8 * _TILE  # tokens taken through all the layers at once, within the processor's cache


class Weights(NamedTuple):
    words: NDArray[np.int8]
    features: NDArray[np.int8]
    scales: Floats  # 2 x width: what one unit of `words` and of `features` is worth
    gaps: Floats
    layers: Floats  # layers x 3 width x width
    layer_bias: Floats
    heads: Floats  # labels x width
    head_bias: Floats


class Tagged(NamedTuple):
    tag: Column
    role: Column
    boundary: Column  # OUTSIDE, BEGINS or CONTINUES a name
    opens: Column  # 1 if a sentence starts here, provided that the punctuation allows it
    entity_scores: Floats  # tokens x ENTITY_KINDS
    word_vectors: Floats
    hidden: Floats | None


@cache
def load_weights() -> Weights:
    with np.load(WEIGHTS_FILE) as saved:
        return Weights(**saved)


def tag(tokens: Tokenized, spellings: Spellings, hidden: bool = False) -> Tagged:
    weights = load_weights()
    vectors = _embed(spellings.entry, spellings.features, weights.words, weights.features, weights.scales)
    block = np.repeat(np.arange(len(tokens.block_tokens) - 1), np.diff(tokens.block_tokens))
    states = np.empty((len(block) if hidden else 0, WIDTH), np.float32)
    labels, entity_scores = _run(vectors, tokens.word, tokens.gap, block, weights, states)
    tags, roles, boundary, opens = labels
    return Tagged(tags, roles, boundary, opens, entity_scores, vectors, states if hidden else None)


@njit(cache=True, nogil=True)
def _embed(
    entry: Column, rows: Column, words: NDArray[np.int8], features: NDArray[np.int8], scales: Floats
) -> Floats:
    vectors = np.empty((len(entry), WIDTH), np.float32)
    for word in range(len(entry)):
        for unit in range(WIDTH):
            vectors[word, unit] = np.float32(words[entry[word], unit]) * scales[0, unit]
        for row in rows[word]:
            for unit in range(WIDTH):
                vectors[word, unit] += np.float32(features[row, unit]) * scales[1, unit]
    return vectors


@njit(cache=True, nogil=True)
def _convolve(
    state: Floats, block: NDArray[np.int64], dilation: int, matrix: Floats, bias: Floats, result: Floats
) -> None:
    """One layer over the first ``len(block)`` rows of ``state``, whose last row is all zeros."""
    count = len(block)
    inputs = np.zeros((_ROWS, 3 * WIDTH), np.float32)
    outputs = np.empty((_ROWS, WIDTH), np.float32)
    for low in range(0, count, _ROWS):
        rows = min(_ROWS, count - low)
        for row in range(rows):
            at = low + row
            left = at - dilation if at >= dilation and block[at - dilation] == block[at] else _WINDOW
            right = at + dilation if at + dilation < count and block[at + dilation] == block[at] else _WINDOW
            for unit in range(WIDTH):
                inputs[row, unit] = state[left, unit]
            for unit in range(WIDTH):
                inputs[row, WIDTH + unit] = state[at, unit]
            for unit in range(WIDTH):
                inputs[row, 2 * WIDTH + unit] = state[right, unit]
        multiply(inputs, matrix, outputs)
        for row in range(rows):
            for unit in range(WIDTH):
                change = max(outputs[row, unit] + bias[unit], np.float32(0))
                result[low + row, unit] = state[low + row, unit] + change


@njit(cache=True, nogil=True)
def _run(
    vectors: Floats, word: Column, gap: Column, block: NDArray[np.int64], weights: Weights, states: Floats
) -> tuple[Column, Floats]:
    """The best label of each head but the last, and the last one's scores. Fills ``states``, if any."""
    count = len(word)
    labels = np.empty((len(_HEAD_LIMITS) - 2, count), np.int32)
    entity_scores = np.empty((count, len(ENTITY_KINDS)), np.float32)
    state, spare = np.zeros((_WINDOW + 1, WIDTH), np.float32), np.zeros((_WINDOW + 1, WIDTH), np.float32)
    scores = np.empty((_HEAD_LIMITS[-1], _TILE), np.float32)
    by_unit = np.empty((WIDTH, _TILE), np.float32)
    best, choice = np.empty(_TILE, np.float32), np.empty(_TILE, np.int32)
    gaps, heads, head_bias = weights.gaps, weights.heads, weights.head_bias
    for first in range(0, count, _WINDOW - 2 * _REACH):
        # Windows overlap by the network's reach, so their edges change nothing.
        last = min(first + _WINDOW - 2 * _REACH, count)
        low, high = max(first - _REACH, 0), min(last + _REACH, count)
        for at in range(low, high):
            for unit in range(WIDTH):
                state[at - low, unit] = vectors[word[at], unit] + gaps[gap[at], unit]
        for layer, dilation in enumerate(DILATIONS):
            _convolve(
                state, block[low:high], dilation, weights.layers[layer], weights.layer_bias[layer], spare
            )
            state, spare = spare, state
        for tile in range(low, high, _TILE):
            for unit in range(WIDTH):
                for row in range(_TILE):
                    by_unit[unit, row] = state[tile - low + row, unit]
            multiply(heads, by_unit, scores)
            kept = range(max(tile, first), min(tile + _TILE, last))
            for head in range(len(labels)):
                best[:] = -np.inf
                for label in range(_HEAD_LIMITS[head], _HEAD_LIMITS[head + 1]):
                    bias, index = head_bias[label], np.int32(label - _HEAD_LIMITS[head])
                    for row in range(_TILE):
                        score = scores[label, row] + bias
                        choice[row] = index if score > best[row] else choice[row]
                        best[row] = max(score, best[row])
                for at in kept:
                    labels[head, at] = choice[at - tile]
            for at in kept:
                for label in range(_HEAD_LIMITS[-2], _HEAD_LIMITS[-1]):
                    entity_scores[at, label - _HEAD_LIMITS[-2]] = scores[label, at - tile] + head_bias[label]
                for unit in range(WIDTH if len(states) else 0):
                    states[at, unit] = state[at - low, unit]
    return labels, entity_scores
