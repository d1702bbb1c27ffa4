"""Facts about tokens as boolean columns, on which the rules for sentences, phrases and people are written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from bootstrap.text import wordlists
from bootstrap.text.annotations import ROLES, TAGS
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
    "epithet": words("great elder younger"),
    "particle": wordlists.PARTICLES,
    "generation": wordlists.GENERATIONS,
    "regnal": wordlists.REGNAL_NUMBERS,
    "postnominal": wordlists.POSTNOMINALS,
    "degree": words("phd ph.d mba m.b.a ba b.a bs b.s bsc b.sc msc m.sc m.a m.d j.d ll.b ll.m llb a.b mfa"),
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
    "attended": words("attended attends"),
    "studied": words("studied graduated"),
    "played": words("play plays played playing signed"),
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


class Vocabulary:
    """Codes of one byte, each standing for a set of classes. Code 0 is in no class."""

    def __init__(self, classes: Iterable[Set[str]]) -> None:
        self.classes = [frozenset[str](), *classes]
        self.names = frozenset[str]().union(*self.classes)
        self._tables: dict[str, bytes] = {}

    def table(self, names: str) -> bytes:
        """For `bytes.translate`: 1 for each code that is in any of the named classes."""
        if names not in self._tables:
            wanted = set(names.split())
            if not wanted <= self.names:
                raise KeyError(wanted - self.names)
            self._tables[names] = bytes(bool(wanted & own) for own in self.classes).ljust(256, b"\0")
        return self._tables[names]


class Labels:
    """A column of codes. ``labels["month day"]`` says of each token whether it is in either class."""

    def __init__(self, codes: NDArray[np.uint8], vocabulary: Vocabulary) -> None:
        self._codes, self._vocabulary = codes.tobytes(), vocabulary
        self._masks: dict[str, Mask] = {}

    def __getitem__(self, names: str) -> Mask:
        if names not in self._masks:
            self._masks[names] = np.frombuffer(self._codes.translate(self._vocabulary.table(names)), bool)
        return self._masks[names]


def _code_words() -> tuple[Vocabulary, dict[str, int]]:
    """One code for each combination of cues that some word has; there are fewer than 100."""
    cues_of: dict[str, frozenset[str]] = defaultdict(frozenset)
    for name, members in CUES.items():
        for word in members:
            for spelling in (word, word + ".") if word[-1].isalpha() else (word,):
                cues_of[spelling] |= {name}
    codes = {cues: code for code, cues in enumerate(set(cues_of.values()), 1)}
    return Vocabulary(codes), {word: codes[cues] for word, cues in cues_of.items()}


CUE_VOCABULARY, _WORD_CODES = _code_words()
TAG_VOCABULARY, ROLE_VOCABULARY = (Vocabulary({label} for label in labels) for labels in (TAGS, ROLES))


def cue_codes(lower: list[str]) -> NDArray[np.uint8]:
    return np.fromiter(map(_WORD_CODES.get, lower, repeat(0)), np.uint8, len(lower))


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
