"""One person's page, as the plain data that its template shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from bootstrap.fact_types import FactTypes
from bootstrap.profiles.catalog import Entry, Relation
from bootstrap.profiles.records import Fact, Person, Source
from bootstrap.profiles.wording import (
    distinct_sources,
    label,
    one_line,
    percent,
    reading_order,
    shown,
    source_name,
    web_address,
)

HUES = 8  # as in site.css
SOURCES_SHOWN = 2  # for each fact
MOST_VALUES = 50  # of one type; exports hold them all


class Mark(NamedTuple):
    """How the words of a fact are highlighted."""

    hue: int
    note: str
    relative: Entry | None


Span = tuple[int, int, Mark]


@dataclass(slots=True)
class Quotation:
    """A text with its origin, and the spans to highlight in it."""

    text: str
    origin: str
    address: str | None
    spans: list[Span] = field(default_factory=list)

    def pieces(self) -> Iterable[tuple[str, Mark | None]]:
        done = 0
        for start, end, mark in sorted(self.spans, key=lambda span: span[:2]):
            if done <= start < end <= len(self.text):
                yield self.text[done:start], None
                yield self.text[start:end], mark
                done = end
        yield self.text[done:], None


class Value(NamedTuple):
    fact: Fact
    text: str
    relative: Entry | None
    references: list[int]


class Row(NamedTuple):
    label: str
    hue: int
    conflict: bool
    values: list[Value]
    left_out: int


class Page:
    def __init__(self, person: Person, entry: Entry, fact_types: FactTypes) -> None:
        groups = list(dict.fromkeys(kind.group for kind in fact_types.values()))
        self._relatives = {(kind, name): other for kind, name, _, other, stated in entry.relations if stated}
        self._spans: dict[str, list[Span]] = defaultdict(list)
        self._numbers: dict[tuple[str, int], int] = {}
        self.references: list[Quotation] = []
        self.rows: list[Row] = []
        for kind, group in groupby(person.facts, lambda fact: fact.type):
            facts = list(group)
            hue = (groups.index(fact_types[kind].group) if kind in fact_types else len(groups)) % HUES
            values = [self._value(fact, hue) for fact in facts[:MOST_VALUES]]
            self.rows.append(Row(label(kind), hue, facts[0].conflict, values, len(facts) - len(values)))
        self.biography = [
            Quotation(
                passage.text,
                source_name(passage),
                web_address(passage.source),
                [(a - passage.start, b - passage.start, mark) for a, b, mark in self._spans[passage.block]],
            )
            for passage in reading_order(person)
        ]
        # Someone named twice, as "Ann" and as "Ann Lee", has one card.
        cards: dict[object, Relation] = {}
        for relation in sorted(entry.relations, key=lambda relation: -relation.probability):
            cards.setdefault(relation.entry or relation.name, relation)
        self.relations = sorted(cards.values(), key=lambda card: card.type, reverse=True)[:MOST_VALUES]

    def _value(self, fact: Fact, hue: int) -> Value:
        relative = self._relatives.get((fact.type, one_line(fact.value)))
        certainty = "reviewed" if fact.reviewed else percent(fact.probability)
        mark = Mark(hue, f"{label(fact.type)}: {certainty}", relative)
        for source in fact.sources:
            self._spans[source.block].append((source.start, source.end, mark))
        numbers = sorted(self._cite(source, mark) for source in distinct_sources(fact, SOURCES_SHOWN))
        return Value(fact, relative.name if relative else shown(fact), relative, numbers)

    def _cite(self, source: Source, mark: Mark) -> int:
        """The number of the sentence among the references."""
        start = source.sentence_start
        number = self._numbers.setdefault((source.block, start), len(self.references) + 1)
        if number > len(self.references):
            self.references.append(
                Quotation(source.sentence, source_name(source), web_address(source.source))
            )
        reference = self.references[number - 1]
        reference.text = max(reference.text, source.sentence, key=len)
        reference.spans.append((source.start - start, source.end - start, mark))
        return number
