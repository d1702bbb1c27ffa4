"""Blocks whose facts are labelled span by span, and what they say about each candidate."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from bootstrap.corpus.documents import Skipped, documents
from bootstrap.corpus.lines import json_object, lines
from bootstrap.corpus.seeds import SeedBlock
from bootstrap.corpus.sheets import column_key
from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import Flags, Indexes
from bootstrap.joint.model import JointModel
from bootstrap.joint.reading import Reading
from bootstrap.joint.training import UNKNOWN, Examples
from bootstrap.text import annotate
from bootstrap.text.names import fold, same_person
from mln import InputError
from mln.files import PathArgument

BATCH_BLOCKS = 2000

Span = tuple[int, int]
TypeName = Annotated[str, AfterValidator(column_key)]  # "Birth Date" is birth_date


class LabelledFact(BaseModel):
    type: TypeName
    spans: tuple[Span, ...]  # any one of them will do
    subject: tuple[str, ...] | None = None  # names of its person, unless the block has a person
    optional: bool = False  # neither required nor wrong


class LabelledBlock(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""
    text: str
    person: str | None = None
    bio: bool | None = None
    facts: tuple[LabelledFact, ...] | None = None  # None: facts were not labelled
    types: tuple[TypeName, ...] | None = None  # the types that were judged; None: all
    judged: tuple[Span, ...] | None = None  # the spans that were judged; None: all

    @model_validator(mode="after")
    def _spans_lie_in_the_text(self) -> LabelledBlock:
        for fact in self.facts or ():
            if not all(0 <= start < end <= len(self.text) for start, end in fact.spans):
                raise ValueError(f"a span of {fact.type} lies outside the text")
        return self

    @classmethod
    def of_seed(cls, person: str, block: SeedBlock) -> LabelledBlock:
        facts = tuple(
            LabelledFact(type=span.type, spans=((span.start, span.end),), optional=span.optional)
            for span in block.facts or ()
        )
        return cls(
            text=block.text,
            person=person,
            bio=block.bio,
            facts=None if block.facts is None else facts,
            types=block.types,
            judged=block.judged,
        )


def read_labelled(path: PathArgument) -> list[LabelledBlock]:
    blocks = []
    for document in documents([path], Skipped()):
        for number, line in enumerate(lines(document), 1):
            if line.strip():
                try:
                    blocks.append(LabelledBlock.model_validate(json_object(line, document.place, number)))
                except ValidationError as error:
                    fault = error.errors()[0]
                    cause = " ".join([*map(str, fault["loc"]), fault["msg"]])
                    raise InputError(f"{cause}; correct this record", document.place, number) from error
    if all(block.facts is None and block.bio is None for block in blocks):
        raise InputError("holds no labels; give each block `facts` with spans, or `bio`", path)
    return blocks


def labelled_examples(
    model: JointModel, blocks: Sequence[LabelledBlock], everyone: bool = False
) -> Iterator[Examples]:
    for start in range(0, len(blocks), BATCH_BLOCKS):
        batch = blocks[start : start + BATCH_BLOCKS]
        text = annotate([block.text for block in batch], [block.person for block in batch])
        yield observe_labels(model.read(text, everyone), batch)


def observe_labels(reading: Reading, blocks: Sequence[LabelledBlock]) -> Examples:
    candidates, people = reading.candidates, reading.text.people
    phrases = reading.phrases(reading.units.phrase[candidates.unit])
    start, end = phrases["start"].to_numpy(), phrases["end"].to_numpy()
    possible = candidates.allowed.copy()
    kinds = {column_key(kind): index for index, kind in enumerate(kinds_of(reading.fact_types))}
    bounds = np.searchsorted(phrases["block"].to_numpy(), np.arange(len(blocks) + 1))
    for index, block in enumerate(blocks):
        rows = slice(bounds[index], bounds[index + 1])
        if block.facts is not None:
            distance = np.abs(candidates.unit[rows] - candidates.anchor[rows])
            names = [people.name[person] for person in candidates.person[rows]]
            _restrict(possible[rows], block, kinds, names, start[rows], end[rows], distance)
    labels = np.array([UNKNOWN if block.bio is None else block.bio for block in blocks], np.int8)
    return Examples(reading, possible, np.where(people.given, labels[people.block], UNKNOWN).astype(np.int8))


def _restrict(
    possible: Flags,
    block: LabelledBlock,
    kinds: dict[str, int],
    names: list[str],
    start: Indexes,
    end: Indexes,
    distance: Indexes,
) -> None:
    """Rule out, in one block's rows, what its labels exclude."""

    def overlap(spans: Sequence[Span]) -> Indexes:
        shared = [np.minimum(end, last) - np.maximum(start, first) for first, last in spans]
        return np.max([np.zeros_like(start), *shared], axis=0)

    allowed = possible.copy()
    judged_rows = overlap(block.judged) > 0 if block.judged is not None else np.ones(len(start), np.bool_)
    judged_kinds = [
        kinds[name] for name in (list(kinds)[1:] if block.types is None else block.types) if name in kinds
    ]
    possible[np.ix_(np.flatnonzero(judged_rows), np.array(judged_kinds, int))] = False
    required = np.zeros_like(possible)
    for fact in block.facts or ():
        if (kind := kinds.get(fact.type)) is None:
            continue
        shared = overlap(fact.spans) * allowed[:, kind]
        theirs = _subject_rows(fact.subject, names) if fact.subject else None
        # Where the labelled person was not found, the fact may be under another form of their name.
        rows = np.flatnonzero(shared if theirs is None else shared * theirs)
        possible[rows, kind] = True
        if len(rows) and not fact.optional and (theirs is not None or (block.person and not fact.subject)):
            required[rows[np.argmin(distance[rows])], kind] = True
    settled = required.any(axis=1)
    possible[settled] = required[settled]


def _subject_rows(subject: Sequence[str], names: list[str]) -> Flags | None:
    """The rows of the person whose name best fits one of the subject's names."""

    def words(name: str) -> set[str]:
        return set(re.findall(r"\w+", fold(name)))

    def fit(name: str) -> float:
        own = words(name)
        return max(
            len(own & theirs) / max(len(own | theirs), 1) + 0.01
            if own <= theirs or theirs <= own or same_person(name, other)
            else 0
            for other, theirs in zip(subject, map(words, subject), strict=True)
        )

    fits = {name: fit(name) for name, _ in groupby(names)}
    best = max(fits.values(), default=0)
    return np.array([fits[name] == best for name in names]) if best else None
