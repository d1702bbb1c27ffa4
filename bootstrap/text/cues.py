"""Facts about tokens as boolean columns, on which the rules for sentences, phrases and people are written."""

from __future__ import annotations

from collections import defaultdict
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from bootstrap.text import wordlists
from bootstrap.text.annotations import Column
from bootstrap.text.dates import MONTHS
from bootstrap.text.wordlists import words

Mask = NDArray[np.bool_]

CUES = {
    "stop": words(". ! ? ... …"),
    "comma": words(","),
    "colon": words(":"),
    "semicolon": words(";"),
    "hyphen": words("-"),
    "quote": words("\" '"),
    "open": words("( ["),
    "close": words(") ]"),
    "ampersand": words("&"),
    "currency": words("$ £ € # %"),
    "genitive": words("'s"),
    "the": words("the"),
    "and": words("and or"),
    "of": words("of"),
    "for": words("for"),
    "month": frozenset(MONTHS),
    "weekday": words("monday tuesday wednesday thursday friday saturday sunday"),
    "ordinal": frozenset(f"{day}{ending}" for day in range(1, 32) for ending in ("st", "nd", "rd", "th")),
    "day": frozenset(f"{day:0{width}}" for day in range(1, 32) for width in (1, 2)),
    "year": frozenset(map(str, range(1000, 2100))),
    "era": words("bc bce ad ce b.c b.c.e a.d c.e"),
    "circa": words("c ca circa"),
    "before_year": words("in until since born died b d fl r"),
    "honorific": wordlists.HONORIFICS,
    "title": wordlists.TITLES,
    "particle": wordlists.PARTICLES,
    "generation": wordlists.GENERATIONS,
    "regnal": wordlists.REGNAL_NUMBERS,
    "postnominal": wordlists.POSTNOMINALS,
    "institution": wordlists.INSTITUTIONS,
    "company": wordlists.COMPANY_SUFFIXES,
    "creed": wordlists.CREEDS,
    "rank": wordlists.RANK_ADJECTIVES,
    "prefix": words("co vice ex half step non post"),
    "kin": wordlists.KIN,
    "married": words("married marry marrying wed remarried divorced"),
    "marriage": words("marriage wife husband wedding"),
    "offspring": words("child children son sons daughter daughters"),
    "male": wordlists.MALE_HONORIFICS | wordlists.MALE_TITLES | wordlists.MALE_KIN | wordlists.MALE_PRONOUNS,
    "female": (
        wordlists.FEMALE_HONORIFICS
        | wordlists.FEMALE_TITLES
        | wordlists.FEMALE_KIN
        | wordlists.FEMALE_PRONOUNS
    ),
    "work": wordlists.WORKS,
    "acted": words("role roles starred starring performance"),
    "joined": words("joined joining founded founding at"),
    "country": words("us u.s usa u.s.a uk u.k"),
    "pronoun": wordlists.PRONOUNS,
    "plural": words("they their"),
    "subject_pronoun": words("he she they i"),
    "first_person": words("i me my"),
    "am": words("am 'm"),
    "double_quote": words('"'),
    "locative": words("in at near"),
    "to": words("to"),
    "as": words("as"),
    "born": words("born"),
    "died": words("died"),
    "was": words("was is"),
    "by": words("by"),
    "named": words("named"),
    "known": words("known referred"),
    "alias": words("née nee né name nickname nicknamed pseudonym alias aka a.k.a"),
}
_BITS = {name: 1 << bit for bit, name in enumerate(CUES)}


def _bits_by_word() -> dict[str, int]:
    bits: dict[str, int] = defaultdict(int)
    for name, members in CUES.items():
        for word in members:
            bits[word] |= _BITS[name]
            if word[-1].isalpha():
                bits[word + "."] |= _BITS[name]
    return dict(bits)


_WORD_BITS = _bits_by_word()


class Cues:
    """``cues["month"]`` says of each token whether its word is in that class of `CUES`."""

    def __init__(self, bits: NDArray[np.int64]) -> None:
        self.bits = bits
        self._masks: dict[str, Mask] = {}

    @classmethod
    def of(cls, lower: list[str], word: Column) -> Cues:
        return cls(np.fromiter(map(_WORD_BITS.get, lower, repeat(0)), np.int64, len(lower)).take(word))

    def __getitem__(self, names: str) -> Mask:
        """Several classes, separated by spaces, mean any of them."""
        if names not in self._masks:
            self._masks[names] = (self.bits & sum(_BITS[name] for name in names.split())).astype(bool)
        return self._masks[names]


def label_table(labels: tuple[str, ...], wanted: str) -> Mask:
    """A mask over ``labels``, to be indexed by a column of them."""
    table = np.zeros(len(labels), bool)
    table[[labels.index(label) for label in wanted.split()]] = True
    return table


def after(mask: Mask, distance: int = 1) -> Mask:
    """True for the token that comes ``distance`` after one for which ``mask`` is true."""
    shifted = np.zeros(len(mask), bool)
    shifted[distance:] = mask[:-distance]
    return shifted


def before(mask: Mask, distance: int = 1) -> Mask:
    """True for the token that comes ``distance`` before one for which ``mask`` is true."""
    shifted = np.zeros(len(mask), bool)
    shifted[:-distance] = mask[distance:]
    return shifted
