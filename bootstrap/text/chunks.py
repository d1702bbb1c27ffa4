"""Phrases while they are being built, and the two kinds of rule that build them.

A rule is an expression over whole columns of the batch, or a regular expression over one letter a token.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bootstrap.text.annotations import PHRASE_KINDS, Column, ranges
from bootstrap.text.cues import Mask, after, before

Slots = NDArray[np.int64]

PERSON, PLACE, ORGANIZATION, NAME, DATE, NUMBER, NATIONALITY, NOUN = (
    PHRASE_KINDS.index(kind)
    for kind in ("person", "place", "organization", "name", "date", "number", "nationality", "noun")
)
NONE = -1


class Found(NamedTuple):
    first: Column  # token
    last: Column
    head: Column
    kind: Column


class Chunks:
    """Phrases as they grow: each slot's kind, and whether it continues the phrase of the slot before."""

    def __init__(self, size: int) -> None:
        self.kind = np.full(size, NONE, np.int8)
        self.linked = np.zeros(size, bool)

    def spans(self) -> tuple[Slots, Slots]:
        inside = self.kind != NONE
        self.linked &= inside & after(inside)
        return np.flatnonzero(inside & ~self.linked), np.flatnonzero(inside & ~before(self.linked)) + 1

    def join(self, *sequence: Mask, kind: int = NAME) -> None:
        """Make one phrase wherever the masks hold of consecutive slots; slots in no phrase get ``kind``."""
        count = max(len(self.kind) - len(sequence) + 1, 0)
        match = sequence[0][:count].copy()
        for offset, mask in enumerate(sequence[1:], 1):
            match &= mask[offset : offset + count]
        first = match.nonzero()[0]
        if len(first):
            slots = first[:, None] + np.arange(len(sequence))
            self.kind[slots[self.kind[slots] == NONE]] = kind
            self.linked[slots[:, 1:]] = True

    def assign(self, first: Slots, last: Slots, kind: int | NDArray[np.int8]) -> None:
        """Make each span one whole phrase."""
        slots = ranges(first, last)
        self.kind[slots] = kind if isinstance(kind, int) else kind.repeat(last - first)
        self.linked[slots] = True
        self.linked[first] = self.linked[last] = False

    def drop(self, mask: Mask) -> None:
        self.kind[mask] = NONE
        self.linked &= ~(mask | after(mask))


def search(pattern: re.Pattern[bytes], **letters: Mask) -> tuple[Slots, Slots]:
    """The spans of the pattern, or of its group. A slot's letter is the last one whose mask holds."""
    spelt = np.zeros(len(next(iter(letters.values()))), np.uint8)
    for rank, mask in enumerate(letters.values(), 1):
        np.maximum(spelt, mask.view(np.uint8) * rank, out=spelt)
    alphabet = "".join([" ", *letters]).ljust(256).encode()
    spans = [match.span(pattern.groups) for match in pattern.finditer(spelt.tobytes().translate(alphabet))]
    first, last = np.array(spans, np.int64).reshape(-1, 2).T
    return first, last
