"""Pronouns as evidence of their own, for the joint formula (b) of section 4.4."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bootstrap.joint.columns import Indexes, latest
from bootstrap.joint.reading import Reading
from bootstrap.joint.spelling import Spelling
from bootstrap.joint.vocabulary import Template


class PronounLinks(NamedTuple):
    """Each candidate phrase with the pronoun that comes last before it in its sentence."""

    pronoun: Indexes  # unit
    unit: Indexes  # the phrase's


def link_pronouns(reading: Reading) -> PronounLinks:
    units = reading.units
    unit = np.flatnonzero(np.bincount(reading.candidates.unit)).astype(np.int32)
    pronoun = latest(units.is_pronoun)[unit]
    near = pronoun >= units.sentence_first[unit]
    return PronounLinks(pronoun[near], unit[near])


def coreferences(reading: Reading) -> tuple[Indexes, Indexes]:
    """People and pronouns: each pronoun's likeliest person, and the block's topic if genders agree."""
    units, gender = reading.units, reading.text.people.gender
    pronoun = np.flatnonzero(units.is_pronoun).astype(np.int32)
    likeliest, topic = units.person[pronoun], reading.topics[units.block[pronoun]]
    rival = (topic != likeliest) & ((gender[topic] == gender[likeliest]) | (gender[topic] == 0))
    return np.concatenate((likeliest, topic[rival])), np.concatenate((pronoun, pronoun[rival]))


def pronoun_patterns(links: PronounLinks, spelling: Spelling) -> Iterator[Template]:
    owners = np.arange(len(links.unit), dtype=np.int32)
    form, kind = spelling.form[links.pronoun], spelling.kind[links.unit]
    keyword = latest(spelling.is_verb | spelling.is_cue)[links.unit]
    yield Template("pronoun", owners, [form, kind])
    yield Template("pronoun-keyword", owners, [form, spelling.at(spelling.stem, keyword, links.unit), kind])
