"""Sentence boundaries, and the layout of tokens that keeps the later rules within one sentence."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from bootstrap.text.cues import (
    CUE_VOCABULARY,
    ROLE_VOCABULARY,
    TAG_VOCABULARY,
    Labels,
    Mask,
    after,
    before,
    cue_codes,
)
from bootstrap.text.lexicon import Spellings
from bootstrap.text.tagger import CONTINUES, Tagged
from bootstrap.text.tokenizer import PARAGRAPH, TOUCHING, Tokenized


def sentence_starts(tokens: Tokenized, spellings: Spellings, tagged: Tagged, cues: Labels) -> Mask:
    """A full stop before a capital ends a sentence. After an abbreviation, "!" or "?" the tagger decides."""
    touching = tokens.gap == TOUCHING
    closer = cues["quote close"] & touching
    closed = cues["stop"]
    for _ in range(2):
        closed = closed | (after(closed) & closer)
    possible = after(closed | spellings.ends_in_stop.take(tokens.word)) & ~closer
    possible &= ~cues["stop comma close hyphen"] & (tagged.boundary != CONTINUES)
    possible &= ~after(cues["circa honorific title before_year"]) & ~(cues["open"] & before(cues["year"]))
    # A short word before the stop may be an abbreviation that the tokenizer does not know.
    certain = after(cues["stop"] & spellings.ends_in_stop.take(tokens.word) & touching)
    certain &= spellings.capital.take(tokens.word) & after(tokens.end - tokens.start > 4, 2)
    return (tokens.gap == PARAGRAPH) | (possible & (certain | tagged.opens.astype(bool)))


class Sentences:
    """The batch's tokens in slots, with an empty slot around each sentence.

    Every mask is false in an empty slot, so no rule about neighbours reaches across a sentence's end.
    """

    def __init__(self, tokens: Tokenized, spellings: Spellings, tagged: Tagged) -> None:
        codes = cue_codes(spellings.lower).take(tokens.word)
        cues = Labels(codes, CUE_VOCABULARY)
        self.sentence = np.cumsum(sentence_starts(tokens, spellings, tagged, cues), dtype=np.int32) - 1
        self.slot = np.arange(1, len(self.sentence) + 1) + self.sentence
        self.filled = np.zeros(self.slot[-1] + 2 if len(self.slot) else 1, bool)
        self.filled[self.slot] = True
        self.token = self.spread(np.arange(len(self.slot), dtype=np.int32))
        self._sentence_of_slot = self.spread(self.sentence).astype(np.intp)
        self.cues = Labels(self.spread(codes), CUE_VOCABULARY)
        self.spellings = spellings
        self.word = self.spread(tokens.word).astype(np.intp)
        self._tags = Labels(self.spread(tagged.tag.astype(np.uint8) + 1), TAG_VOCABULARY)
        self._roles = Labels(self.spread(tagged.role.astype(np.uint8) + 1), ROLE_VOCABULARY)
        self.touching = self.spread(tokens.gap == TOUCHING)
        self.hyphen = self.cues["hyphen"] & self.touching & before(self.touching)  # within a word
        self.capital = self.of_word(spellings.capital)
        self.letters = self.of_word(spellings.has_letters)
        self.job = self.of_word(spellings.is_job)
        self.numeral = self.of_word(spellings.has_digits)
        self.opening = self.filled & ~after(self.filled)

    def spread(self, column: NDArray) -> NDArray:
        """A column over tokens as a column over slots."""
        slots = np.zeros(len(self.filled), column.dtype)
        slots[self.filled] = column
        return slots

    def of_word(self, mask: Mask) -> Mask:
        return mask.take(self.word) & self.filled if len(mask) else self.filled

    def tagged(self, tags: str) -> Mask:
        return self._tags[tags]

    def in_role(self, roles: str) -> Mask:
        return self._roles[roles]

    def sentence_has(self, mask: Mask) -> Mask:
        """True throughout each sentence in which ``mask`` is true anywhere."""
        has = np.zeros(len(self.filled), bool)
        has[self._sentence_of_slot[mask]] = True
        return has.take(self._sentence_of_slot) & self.filled
