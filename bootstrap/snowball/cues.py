"""Whether the words around a phrase say that it is a fact of some type.

A birth town is also where someone worked, so a known value counts only where a cue confirms it. The
cues come from the keywords and kinds of value in ``fact_types.yaml``, never from a type's name.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bootstrap.fact_types import FactType
from bootstrap.joint.columns import Flags, Indexes, among, latest, running_total, soonest
from bootstrap.joint.reading import Reading
from bootstrap.text import stem
from bootstrap.text.annotations import TAGS

CONFIRMING_REACH = 8  # units from a keyword to the value, as in "born on 3 May 1901 in a village near Ulm"
SUGGESTING_REACH = 10
_LINKING_WORDS = ("is", "was", "are", "were", "be", "been", "being", "as", "became", "become", "becoming")


class Cues(NamedTuple):
    """Tables of candidates by kinds of fact."""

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
    confirming, suggesting = np.zeros_like(candidates.allowed), np.zeros_like(candidates.allowed)
    for kind, fact_type in enumerate(reading.fact_types.values(), 1):
        keyword = _spelt(reading, _keywords(fact_type, reading))
        before, after = latest(keyword)[start], soonest(keyword)[unit]
        distance = np.where(before >= first, start - before, len(keyword) + SUGGESTING_REACH)
        leads = (distance <= CONFIRMING_REACH) & (clauses[start] == clauses[before + 1])
        follows = (after < last) & (after - unit <= 3) & (clauses[after] == clauses[unit])
        confirming[:, kind] = leads | (follows & units.of_kind("noun").take(after, mode="clip"))
        confirming[:, kind] |= not fact_type.keywords
        suggesting[:, kind] = (distance <= SUGGESTING_REACH) | follows | keyword[unit]
    confirming[:, 1:] |= (_in_brackets_after_name(reading) | _describes(reading, linking))[:, None]
    confirming &= candidates.allowed
    return Cues(confirming, (suggesting & candidates.allowed) | confirming)


def _keywords(fact_type: FactType, reading: Reading) -> list[str]:
    """With those of its converses: "son of" names a parent, though "son" is a keyword for children."""
    return [
        keyword
        for other in reading.fact_types.values()
        if other is fact_type
        or (other.group == fact_type.group and other.values == fact_type.values == ("person",))
        for keyword in other.keywords
    ]


def _spelt(reading: Reading, words: list[str] | tuple[str, ...]) -> Flags:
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


def _describes(reading: Reading, linking: Flags) -> Flags:
    """As in "she was a Welsh poet", "Ada Byron, a poet" and "the Welsh poet Ada Byron"."""
    units, unit = reading.units, reading.candidates.unit
    describing = units.of_kind("noun nationality")
    modifying = describing | ((units.kind < 0) & among(units.tag, TAGS, "DT JJ JJS RB CC , HYPH NN SYM"))
    before = latest(~modifying)[unit]
    subject = latest(units.is_subject)[unit]
    is_predicate = linking[before] & _names_person(reading, subject)
    is_title = _names_person(reading, soonest(~describing)[unit])
    is_apposition = _names_person(reading, before) & among(units.tag, TAGS, ",").take(before + 1, mode="clip")
    return describing[unit] & (is_predicate | is_title | is_apposition)
