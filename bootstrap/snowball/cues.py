"""Whether the words around a phrase say that it is a fact of some type.

A birth town is also where someone worked, so a known value counts only where a cue confirms it. The
cues come from the keywords and kinds of value in ``fact_types.yaml``, never from a type's name.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bootstrap.joint.columns import Flags, Indexes, among, latest, running_total
from bootstrap.joint.reading import Reading
from bootstrap.text import stem
from bootstrap.text.annotations import ROLES, TAGS

STATING_REACH = 4
CONFIRMING_REACH = 8  # units from a keyword to the value, as in "born on 3 May 1901 in a village near Ulm"
SUGGESTING_REACH = 10
_LINKING_WORDS = ("is", "was", "are", "were", "be", "been", "being", "as", "became", "become", "becoming")


class Cues(NamedTuple):
    """Tables of candidates by kinds of fact, each within the next."""

    stating: Flags  # enough to believe a value that nobody has listed, as in "her brother Tom"
    confirming: Flags  # enough to believe a value that is known to be true
    suggesting: Flags  # enough to doubt that an unknown value is no fact


def find_cues(reading: Reading) -> Cues:
    units, candidates = reading.units, reading.candidates
    unit, start = candidates.unit, units.list_start[candidates.unit]
    first, last = units.sentence_first[unit], units.sentence_last[unit]
    linking = _spelt(reading, _LINKING_WORDS)
    verbs = among(units.tag, TAGS, "VB VBD VBG VBN VBP VBZ") & ~linking
    # "born and raised in" is one statement.
    clauses = running_total(verbs & ~(np.roll(verbs, 2) & np.roll(among(units.tag, TAGS, "CC"), 1)))
    stating, confirming, suggesting = (np.zeros_like(candidates.allowed) for _ in Cues._fields)
    governor, precedes_of = _governors(reading, linking), np.roll(_spelt(reading, ("of",)), -1)
    for kind, fact_type in enumerate(reading.fact_types.values(), 1):
        own = keyword = _spelt(reading, fact_type.keywords)
        # "Son" signals a child, but "son of" its converse, a parent.
        if converse := reading.fact_types.get(fact_type.converse or ""):
            keyword = np.where(precedes_of, _spelt(reading, converse.keywords), own)
        before, after = latest(keyword)[start], _soonest(own)[unit]
        distance = np.where(before >= first, start - before, len(keyword) + SUGGESTING_REACH)
        leads = (distance <= CONFIRMING_REACH) & (clauses[start] == clauses[before + 1])
        follows = (after < last) & (after - unit <= 3) & (clauses[after] == clauses[unit])
        follows &= units.of_kind("noun").take(after, mode="clip")
        # Any noun may follow "worked at", and between people a keyword alone does not give the direction.
        if (usual := fact_type.values[0]) != "noun" and (usual != "person" or converse):
            stating[:, kind] = (governor >= 0) & keyword[governor] & units.of_kind(usual)[unit]
        confirming[:, kind] = leads | follows | (not fact_type.keywords)
        suggesting[:, kind] = (distance <= SUGGESTING_REACH) | keyword[unit]
    stating &= candidates.allowed & (stating.sum(axis=1) == 1)[:, None]
    confirming[:, 1:] |= (_in_brackets_after_name(reading) | np.logical_or(*descriptions(reading)))[:, None]
    confirming = (confirming & candidates.allowed) | stating
    return Cues(stating, confirming, (suggesting & candidates.allowed) | confirming)


def _governors(reading: Reading, linking: Flags) -> Indexes:
    """The word that each candidate's phrase hangs on, if the person is its subject or owner; else -1."""
    units, unit = reading.units, reading.candidates.unit
    start = units.list_start[unit]
    is_word = units.kind < 0
    slight = linking | (is_word & among(units.tag, TAGS, "DT IN TO , `` : JJ"))
    word = latest(~slight)[start]
    word = np.where(units.of_kind("date")[word] & ~units.of_kind("date")[unit], latest(~slight)[word], word)
    passed = linking | (
        is_word & among(units.tag, TAGS, "DT JJ JJS RB POS , VBZ CD") & ~among(units.role, ROLES, "neg")
    )
    owner = latest(~(passed | units.of_kind("number")))[word]
    is_possessor = np.roll(among(units.tag, TAGS, "POS"), -1)
    is_object = among(units.role, ROLES, "pobj dobj") & ~is_possessor & ~units.is_pronoun
    found = (word > 0) & (start - word <= STATING_REACH) & _names_person(reading, owner)
    return np.where(found & ~is_possessor[unit] & ~is_object[owner], word, -1)


def _soonest(flags: Flags) -> Indexes:
    """For each position, the first flagged position after it, or the length."""
    return (len(flags) - 1 - latest(flags[::-1]))[::-1]


def _spelt(reading: Reading, words: tuple[str, ...]) -> Flags:
    """The units, other than names, whose head has the stem of one of the words."""
    stems, text = set(map(stem, words)), reading.text
    is_wanted = np.fromiter(map(stems.__contains__, text.stems), np.bool_, len(text.stems))
    return is_wanted[text.tokens.word[reading.units.head]] & reading.units.of_kind("word noun")


def _names_person(reading: Reading, position: Indexes) -> Flags:
    units, candidates = reading.units, reading.candidates
    inside = (units.sentence_first[candidates.unit] <= position) & (
        position < units.sentence_last[candidates.unit]
    )
    return inside & (units.person.take(position, mode="clip") == candidates.person)


def _in_brackets_after_name(reading: Reading) -> Flags:
    """As in "Ada Byron (London, 1815 – 1852)"."""
    units, unit = reading.units, reading.candidates.unit
    bracket = units.aside_start[unit]
    owner = latest(units.person >= 0)[bracket]
    return (
        (bracket > 0)
        & (bracket - owner <= 5)
        & _names_person(reading, owner)
        & units.of_kind("date place")[unit]
    )


def descriptions(reading: Reading) -> tuple[Flags, Flags]:
    """Predicates, as in "she was a Welsh poet"; and epithets: "Ada Byron, a poet", "the poet Ada Byron"."""
    units, unit = reading.units, reading.candidates.unit
    describing = units.of_kind("noun nationality")
    modifying = describing | ((units.kind < 0) & among(units.tag, TAGS, "DT JJ JJS RB CC , HYPH NN SYM"))
    before = latest(~modifying)[unit]
    is_title = _names_person(reading, _soonest(~describing)[unit])
    is_apposition = _names_person(reading, before) & among(units.tag, TAGS, ",").take(before + 1, mode="clip")
    is_predicate = _spelt(reading, _LINKING_WORDS)[before] & _names_person(
        reading, latest(units.is_subject)[unit]
    )
    return describing[unit] & is_predicate, describing[unit] & (is_title | is_apposition)
