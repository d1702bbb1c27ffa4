"""One batch of annotated text, read as candidates for the joint model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from bootstrap.fact_types import FactTypes
from bootstrap.joint.candidates import Candidates, find_candidates, find_topics
from bootstrap.joint.columns import Flags, Indexes
from bootstrap.joint.units import Units, find_units
from bootstrap.text.annotations import PHRASE_KINDS, Annotations


@dataclass(frozen=True)
class Reading:
    """Blocks, people and phrases are numbered as in ``text``; those numbers are the model's constants."""

    text: Annotations
    fact_types: FactTypes
    units: Units
    topics: Indexes  # for each block, the person whom it seems to be about, or -1
    considered: Flags  # for each person, whether the model is asked about them
    candidates: Candidates

    @classmethod
    def of(cls, text: Annotations, fact_types: FactTypes, everyone: bool = False) -> Reading:
        """A block with a given person is read for them alone, unless ``everyone`` is set."""
        units = find_units(text)
        topics = find_topics(text, units)
        people = text.people
        considered = people.given | ~people.given[topics[people.block]] | everyone
        candidates = find_candidates(text, units, topics, considered, fact_types)
        return cls(text, fact_types, units, topics, considered, candidates)

    def only(self, people: Flags) -> Reading:
        """The same reading, for some of its people."""
        kept = self.candidates.take(people[self.candidates.person])
        return replace(self, considered=self.considered & people, candidates=kept)

    @cached_property
    def people(self) -> pl.DataFrame:
        """Every ``person`` of the batch, with their ``block`` and ``name``."""
        people = self.text.people
        return pl.DataFrame(
            {
                "person": np.arange(len(people.block), dtype=np.int32),
                "block": people.block,
                "name": pl.Series(people.name, dtype=pl.String),
            }
        )

    def phrases(self, phrases: Indexes | None = None) -> pl.DataFrame:
        """Some or all of the phrases: ``phrase``, ``block``, ``start``, ``end``, ``kind`` and ``value``."""
        text, found = self.text, self.text.phrases
        phrases = np.arange(len(found.first), dtype=np.int32) if phrases is None else phrases
        block = found.block[phrases]
        start, end = text.tokens.start[found.first[phrases]], text.tokens.end[found.last[phrases] - 1]
        spans = zip(block.tolist(), start.tolist(), end.tolist(), strict=True)
        return pl.DataFrame(
            {
                "phrase": phrases,
                "block": block,
                "start": start,
                "end": end,
                "kind": pl.Series(PHRASE_KINDS).gather(found.kind[phrases]),
                "value": pl.Series([text.texts[b][s:e] for b, s, e in spans], dtype=pl.String),
            }
        )

    @cached_property
    def namesake_group(self) -> Indexes:
        """For each person, a number that they share with the people of the same last name."""
        groups: dict[str, int] = {}
        last_names = (name.partition(",")[0].rpartition(" ")[2] for name in self.text.people.name)
        return np.array([groups.setdefault(name, len(groups)) for name in last_names], np.int32)
