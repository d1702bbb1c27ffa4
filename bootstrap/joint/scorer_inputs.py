"""What the scoring network reads: for each person, the stretches of text around their candidates."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np

from bootstrap.joint.columns import Indexes, running_total, spread
from bootstrap.joint.reading import Reading
from bootstrap.text.annotations import GENDERS, MENTION_FORMS, PHRASE_KINDS, ROLES, TAGS

# Context in units, within the sentence, before and after a person's candidates and their mentions.
BEFORE, AFTER = 10, 6
FARTHEST_MENTION = 40

# How many values each discrete feature has. A stored network depends on these and on their order.
UNIT_FEATURES = (len(TAGS), len(ROLES), 4 * (len(PHRASE_KINDS) + 1), 8)
RELATIONS = ("self", "other", "same last name")
STEP_FEATURES = (1 + len(RELATIONS) * len(MENTION_FORMS), 4 * len(GENDERS), len(GENDERS) + 1)


class Runs(NamedTuple):
    """Stretches of units, each read for one person. A step is one unit of one run."""

    bounds: Indexes  # run r has the steps from bounds[r] up to bounds[r + 1]
    unit: Indexes  # for each step
    features: Indexes  # a row for each step: how the unit relates to the run's person
    step_of_candidate: Indexes


def unit_words(reading: Reading, index: Mapping[str, int]) -> Indexes:
    """For each unit, where its head, first and last words are in ``index``; 0 if they are not."""
    text, units = reading.text, reading.units
    known = np.fromiter(map(index.get, map(str.lower, text.words), repeat(0)), np.int32, len(text.words))
    return known[text.tokens.word[np.stack([units.head, units.first, units.last - 1], axis=1)]]


def unit_features(reading: Reading) -> Indexes:
    """What a unit is like, whoever it is read for. Features are numbered through, from 0."""
    text, units = reading.text, reading.units
    capital = np.fromiter((word[0].isupper() for word in text.words), np.bool_, len(text.words))
    index = np.arange(len(units.first))
    shape = (
        capital[text.tokens.word[units.head]] + 2 * (units.aside_start >= 0) + 4 * (units.list_start != index)
    )
    size = 4 * (units.kind + 1) + np.minimum(units.last - units.first, 4) - 1
    return _number_through([units.tag, units.role, size, shape], UNIT_FEATURES, 0)


def find_runs(reading: Reading) -> Runs:
    units, people = reading.units, reading.text.people
    person, unit, anchor, *_ = reading.candidates
    anchor = np.where(np.abs(anchor - unit) <= FARTHEST_MENTION, anchor, unit)
    low, high = np.minimum(unit, anchor), np.maximum(unit, anchor)
    # Shifting each person's ranges far apart lets one sweep merge the overlapping ones.
    shift = person.astype(np.int64) * (len(units.first) + 1)
    low = np.minimum.accumulate((np.maximum(low - BEFORE, units.sentence_first[low]) + shift)[::-1])[::-1]
    high = np.maximum.accumulate(np.minimum(high + 1 + AFTER, units.sentence_last[high]) + shift)
    opens = np.concatenate(([True], low[1:] > high[:-1]))
    closes = np.roll(opens, -1)
    first, last = (low - shift)[opens], (high - shift)[closes]
    run, step_unit = spread(first, last)
    bounds = running_total(last - first)
    run_of_candidate = np.cumsum(opens) - 1

    reader, mentioned = person[opens][run], units.person[step_unit]
    group = reading.namesake_group
    relation = np.where(mentioned == reader, 0, 1 + (group[mentioned] == group[reader]))
    mention = np.where(mentioned < 0, 0, 1 + relation * len(MENTION_FORMS) + units.form[step_unit])
    is_topic = reading.topics[people.block[reader]] == reader
    sentence = np.cumsum(
        np.diff(run, prepend=-1).astype(bool) | (units.sentence_first[step_unit] == step_unit)
    )
    in_sentence = np.bincount(sentence, mentioned == reader)[sentence] > 0
    standing = 4 * people.gender[reader] + 2 * is_topic + in_sentence
    gender = np.where(mentioned < 0, 0, 1 + people.gender[mentioned])
    features = _number_through([mention, standing, gender], STEP_FEATURES, sum(UNIT_FEATURES))
    return Runs(bounds, step_unit, features, bounds[run_of_candidate] + unit - first[run_of_candidate])


def _number_through(features: list[Indexes], sizes: tuple[int, ...], start: int) -> Indexes:
    return (np.stack(features, axis=1) + start + running_total(np.array(sizes))[:-1]).astype(np.int32)
