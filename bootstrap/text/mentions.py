"""From a batch's phrases and pronouns to its people and their mentions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bootstrap.text.annotations import GENDERS, Column, Mentions, People
from bootstrap.text.chunks import Found, Slots
from bootstrap.text.lexicon import describe
from bootstrap.text.names import family_name, fold, parse_name, without_qualifier
from bootstrap.text.people import (
    Person,
    Resolver,
    form_of,
)
from bootstrap.text.references import References
from bootstrap.text.sentences import Sentences
from bootstrap.text.tokenizer import Tokenized, tokenize

KNOWN_GENDER = 0.3  # less evidence than this leaves a person's gender unknown


def locate_given(tokens: Tokenized, lower: list[str], persons: Sequence[str | None]) -> tuple[Slots, Slots]:
    """The token spans at which a block spells out its given person's name or family name."""
    blocks = [block for block, person in enumerate(persons) if person]
    spans = []
    if blocks:
        given = [person for person in persons if person]
        names = tokenize([spelt for name in given for spelt in (without_qualifier(name), family_name(name))])
        spelt = [fold(names.words[word]) for word in names.word.tolist()]
        limits, starts = names.block_tokens.tolist(), tokens.block_tokens.tolist()
        folded = [word if word.isascii() and "'" not in word else fold(word) for word in lower]
        for at, block in enumerate(blocks):
            indexes = tokens.word[starts[block] : starts[block + 1]].tolist()
            words = [folded[word] for word in indexes]
            for part in (2 * at, 2 * at + 1):
                name = spelt[limits[part] : limits[part + 1]]
                for first in _occurrences(words, name):
                    written = tokens.words[indexes[first]]
                    if not written.islower() or written == names.words[names.word[limits[part]]]:
                        spans.append((starts[block] + first, starts[block] + first + len(name)))
    first_tokens, last_tokens = np.array(spans, np.int64).reshape(-1, 2).T
    return first_tokens, last_tokens


def _occurrences(words: list[str], name: list[str]) -> list[int]:
    if not name or name[0] not in words:
        return []
    return [at for at, word in enumerate(words) if word == name[0] and words[at : at + len(name)] == name]


def find_people(
    texts: Sequence[str], persons: Sequence[str | None], tokens: Tokenized, text: Sentences, found: Found
) -> tuple[People, Mentions, Column]:
    """The people, their mentions, and the person that each phrase names or -1."""
    references = References(texts, np.array([bool(name) for name in persons], bool), tokens, text, found)
    given = _given_people(persons)
    blocks: list[int] = []
    people: list[Person] = []
    rows: list[tuple[int, int, int, int, int]] = []
    for block in range(len(texts)):
        read = references.of_block(block)
        if not read and block not in given:
            continue
        resolver = Resolver(given.get(block))
        resolver.read(read)
        index = {resolver.given: len(people)} if resolver.given else {}
        for reference, person in resolver.mentions:
            if person.text:
                row = index.setdefault(person, len(people) + len(index))
                rows.append(
                    (row, reference.first, reference.last, form_of(reference, person), reference.phrase)
                )
        people += index
        blocks += [block] * len(index)
    person_of, first, last, form, phrase = np.array(rows, np.int32).reshape(-1, 5).T.copy()
    phrase_person = np.full(len(found.first), -1, np.int32)
    phrase_person[phrase[phrase >= 0]] = person_of[phrase >= 0]
    maleness = np.array([person.maleness for person in people])
    gender = np.where(maleness > 0, GENDERS.index("male"), GENDERS.index("female"))
    listed = People(
        block=np.array(blocks, np.int32),
        name=[person.text for person in people],
        gender=(gender * (np.abs(maleness) >= KNOWN_GENDER)).astype(np.int32),
        given=np.array([person.given for person in people], bool),
    )
    return listed, Mentions(person_of, first, last, form), phrase_person


def _given_people(persons: Sequence[str | None]) -> dict[int, Person]:
    people = {
        block: Person(name, [parse_name(name)], given=True) for block, name in enumerate(persons) if name
    }
    with_forename = [person for person in people.values() if len(person.names[0].words) > 1]
    if with_forename:
        forenames = describe([person.names[0].words[0].title() for person in with_forename])
        for person, maleness in zip(with_forename, forenames.maleness.tolist(), strict=True):
            person.maleness = maleness / 100
    return people
