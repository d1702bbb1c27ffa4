"""Which phrases may be facts about which people.

A phrase is offered to a bounded number of the people nearest to it and to the block's topic, so the
number of candidates grows with the length of a block however many people it names.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bootstrap.fact_types import NO_FACT, FactTypes
from bootstrap.joint.columns import Flags, Indexes, running_total
from bootstrap.joint.units import Units
from bootstrap.text.annotations import PHRASE_KINDS, Annotations

# How many people on each side may claim a phrase, by its kind. Lists of relatives are long.
CLAIMANTS = {"person": 7, "noun": 2, "nationality": 2, "date": 2, "number": 2}
OTHER_CLAIMANTS = 4
# Stops the search for claimants in a sentence that mentions the same few people endlessly.
MENTIONS_SEARCHED = 24


class Candidates(NamedTuple):
    """Pairs of a person and a phrase, sorted by both."""

    person: Indexes
    unit: Indexes  # the phrase's
    anchor: Indexes  # the unit of the mention nearest to it; the phrase's own if there is no mention
    allowed: Flags  # candidates x kinds of fact, the first being NO_FACT
    score: NDArray[np.float32]  # likewise: the scoring network's log-odds against NO_FACT, or 0

    def take(self, rows: Indexes | Flags) -> Candidates:
        return Candidates(
            self.person[rows], self.unit[rows], self.anchor[rows], self.allowed[rows], self.score[rows]
        )


def kinds_of(fact_types: FactTypes) -> list[str]:
    """The values of a Fact variable."""
    return [NO_FACT, *fact_types]


def find_topics(text: Annotations, units: Units) -> Indexes:
    """Each block's topic: its given person, else its first human subject, else its first person, or -1."""
    topics = np.full(len(text.texts), -1, np.int32)
    mentions = units.person >= 0
    for preferred in (mentions, mentions & units.is_subject):
        backwards = np.flatnonzero(preferred)[::-1]
        topics[units.block[backwards]] = units.person[backwards]
    given = np.flatnonzero(text.people.given)
    topics[text.people.block[given]] = given
    return topics


def find_candidates(
    text: Annotations, units: Units, topics: Indexes, considered: Flags, fact_types: FactTypes
) -> Candidates:
    """The candidates of the people marked in ``considered``."""
    allows = np.array([[True, *(kind in t.values for t in fact_types.values())] for kind in PHRASE_KINDS])
    claimants = np.array([CLAIMANTS.get(kind, OTHER_CLAIMANTS) for kind in PHRASE_KINDS], np.int32)
    claimants *= allows[:, 1:].any(axis=1)
    limit = np.append(claimants, np.int32(0))[units.kind]
    block_units = running_total(np.bincount(units.block)).astype(np.int32)
    start, end = block_units[units.block], block_units[units.block + 1]
    # Relatives and titles are often listed a sentence after their person, and the name that opens a block
    # ("Salt is a film. It stars ...") concerns the people of all its sentences.
    previous = units.sentence_first[np.maximum(units.sentence_first - 1, start)]
    opens = units.of_kind("person name organization") & (np.arange(len(start)) <= start + 1) & (limit > 0)
    person, unit, anchor = _pair_up(
        np.where(opens, np.int32(CLAIMANTS["person"]), limit),
        np.where(units.of_kind("person name"), previous, units.sentence_first),
        np.where(opens, end, units.sentence_last),
        units.person,
        units.sentence_first,
        topics[units.block],
        np.flatnonzero(units.person >= 0),
        considered,
    )
    order = np.argsort(person, kind="stable")
    allowed = allows[units.kind[unit[order]]]
    return Candidates(person[order], unit[order], anchor[order], allowed, np.zeros(allowed.shape, np.float32))


@njit(cache=True, nogil=True)
def _pair_up(
    claimants: Indexes,
    reach_first: Indexes,
    reach_last: Indexes,
    person_at: Indexes,
    sentence_first: Indexes,
    topic_at: Indexes,
    mentions: Indexes,
    considered: Flags,
) -> tuple[Indexes, Indexes, Indexes]:
    room = 0
    for limit in claimants:
        room += 2 * limit + 1 if limit else 0
    people, units, anchors = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    slot_of = np.full(len(considered), -1, np.int32)  # each person's newest row
    seen_at = np.full(len(considered), -1, np.int32)  # their latest mention so far, or else their first
    for unit in mentions[::-1]:
        seen_at[person_at[unit]] = unit
    rows = passed = 0
    for unit in range(len(claimants)):
        while passed < len(mentions) and mentions[passed] < unit:
            seen_at[person_at[mentions[passed]]] = mentions[passed]
            passed += 1
        topic = topic_at[unit]
        if claimants[unit] == 0 or topic < 0:
            continue
        first_row = rows
        for step in (-1, 1):
            index, found = passed - 1 if step < 0 else passed, 0
            for _ in range(MENTIONS_SEARCHED):
                if found == claimants[unit] or not 0 <= index < len(mentions):
                    break
                mention = mentions[index]
                if not reach_first[unit] <= mention < reach_last[unit]:
                    break
                person, index = person_at[mention], index + step
                # A person's own name can be an alias, if the sentence has another mention of them.
                if person == person_at[unit] and (mention == unit or mention < sentence_first[unit]):
                    continue
                if slot_of[person] < first_row:
                    found += 1
                    people[rows], units[rows], anchors[rows], slot_of[person] = person, unit, mention, rows
                    rows += 1
                elif step > 0:
                    # What follows a mention is usually about it, unless a later mention is right beside it.
                    earlier = anchors[slot_of[person]]
                    if earlier < sentence_first[unit] or mention - unit < min(3, unit - earlier):
                        anchors[slot_of[person]] = mention
        if slot_of[topic] < first_row and topic != person_at[unit]:
            people[rows], units[rows], slot_of[topic] = topic, unit, rows
            anchors[rows] = seen_at[topic] if seen_at[topic] >= 0 else unit
            rows += 1
    kept = 0
    for row in range(rows):
        if considered[people[row]]:
            people[kept], units[kept], anchors[kept] = people[row], units[row], anchors[row]
            kept += 1
    return people[:kept], units[:kept], anchors[:kept]
