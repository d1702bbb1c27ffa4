"""From a batch's phrases and pronouns to its people and their mentions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bootstrap.text.annotations import GENDERS, Column, Mentions, People
from bootstrap.text.cues import after, before
from bootstrap.text.lexicon import describe
from bootstrap.text.names import family_name, fold, parse_name, without_qualifier
from bootstrap.text.people import (
    ALIAS,
    OTHER,
    PLAIN,
    POSSESSOR,
    RELATIVE,
    SPEAKER,
    SUBJECT,
    Person,
    Reference,
    Resolver,
    form_of,
)
from bootstrap.text.phrases import NAME, ORGANIZATION, PERSON, PLACE, Found, Slots
from bootstrap.text.sentences import Sentences
from bootstrap.text.tokenizer import Tokenized, tokenize
from bootstrap.text.wordlists import GENDERED_WORDS, PRONOUNS

KNOWN_GENDER = 0.3  # less evidence than this leaves a person's gender unknown
TITLE_EVIDENCE = 0.95  # short of 1, which only a pronoun gives, as "Father" may end another phrase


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
    references = _references(texts, persons, tokens, text, found)
    given = _given_people(persons)
    blocks: list[int] = []
    people: list[Person] = []
    rows: list[tuple[int, int, int, int, int]] = []
    for block in sorted(references.keys() | given.keys()):
        resolver = Resolver(given.get(block))
        resolver.read(references.get(block, []))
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


def _references(
    texts: Sequence[str], persons: Sequence[str | None], tokens: Tokenized, text: Sentences, found: Found
) -> dict[int, list[Reference]]:
    """Each block's names and pronouns, in order."""
    lower, cues = text.spellings.lower, text.cues
    block_of = np.repeat(np.arange(len(texts)), np.diff(tokens.block_tokens))
    standing = np.full(len(text.filled), OTHER, np.int8)
    standing[text.in_role("nsubj nsubjpass")] = SUBJECT
    standing[text.tagged("PRP$") | before(text.tagged("POS"))] = POSSESSOR

    # Another kind of name is looked at only if it may repeat a person's name, or be an alias.
    first_slot, last_slot = text.slot[found.first], text.slot[found.last - 1]
    introduced = _introductions(text)[first_slot]
    block = block_of[found.first]
    certain = found.kind == PERSON
    edges = [block * len(lower) + tokens.word[edge] for edge in (found.first, found.last - 1)]
    has_given = np.array([bool(person) for person in persons], bool)
    repeats = has_given[block] | np.isin(edges[1], np.concatenate([edge[certain] for edge in edges]))
    located = (found.kind == PLACE) & after(cues["locative"])[first_slot]
    other = np.isin(found.kind, (PLACE, ORGANIZATION, NAME)) & ~located
    other &= (repeats & ~after(cues["the"])[first_slot]) | ((introduced == ALIAS) & (found.kind != PLACE))
    phrases = np.flatnonzero(certain | other)
    first, last, first_slot, last_slot = (edge[phrases] for edge in (*found[:2], first_slot, last_slot))
    block = block[phrases]

    title = np.array([GENDERED_WORDS.get(word.rstrip("."), 0) for word in _words_before(text, first_slot)])
    forename = text.spellings.maleness[tokens.word[first]] / 100 * np.where(last - first > 1, 1, 0.5)
    head_standing = np.minimum(standing[text.slot[found.head[phrases]]], standing[last_slot])
    head_standing[standing[last_slot] == POSSESSOR] = POSSESSOR
    early = first - tokens.block_tokens[block] < 4
    headword = early & (cues["open"] | (cues["comma"] & before(cues["before_year"])))[last_slot + 1]
    head_standing[(first == tokens.block_tokens[block]) & (head_standing == OTHER)] = SUBJECT
    spelt = [
        " ".join(texts[at][start:end].split())
        for at, start, end in zip(
            block.tolist(), tokens.start[first].tolist(), tokens.end[last - 1].tolist(), strict=True
        )
    ]
    maleness = np.where(title, TITLE_EVIDENCE * title, forename)
    references = list(
        map(
            Reference,
            *(
                column.tolist()
                for column in (first, last, text.sentence[first], head_standing, maleness, phrases)
            ),
            spelt,
            map(parse_name, spelt),
            *(column.tolist() for column in (certain[phrases], introduced[phrases], headword)),
        )
    )

    covered = np.zeros(len(tokens.word) + 1, np.int8)
    covered[found.first] += 1
    covered[found.last] -= 1
    pronoun = np.flatnonzero(cues["pronoun"][text.slot] & (covered.cumsum()[:-1] == 0))
    gender = np.array([PRONOUNS[lower[word].rstrip(".")] for word in tokens.word[pronoun].tolist()], int)
    # In quotation marks, "I" is whoever is being quoted.
    quotes = np.concatenate([[0], cues["double_quote"][text.slot].cumsum()])
    quoted = (quotes[pronoun] - quotes[tokens.block_tokens[block_of[pronoun]]]) % 2 == 1
    kept = (gender != 0) | (~quoted & text.tagged("PRP PRP$")[text.slot[pronoun]])
    pronoun, gender = pronoun[kept], gender[kept]
    standing[cues["subject_pronoun"]] = SUBJECT
    columns = (pronoun, pronoun + 1, text.sentence[pronoun], standing[text.slot[pronoun]], gender)
    references += map(Reference, *(column.tolist() for column in columns))

    by_block: dict[int, list[Reference]] = {}
    starts = np.concatenate([first, pronoun])
    order = starts.argsort()
    for at, owner in zip(order.tolist(), block_of[starts[order]].tolist(), strict=True):
        by_block.setdefault(owner, []).append(references[at])
    return by_block


def _words_before(text: Sentences, slots: Slots) -> list[str]:
    """The word before each slot, looking past a comma: "his wife, Mary"."""
    slots = slots - 1 - (text.cues["comma"] & after(text.cues["kin"]))[slots - 1]
    lower = text.spellings.lower
    words = zip(text.word[slots].tolist(), text.filled[slots].tolist(), strict=True)
    return [lower[word] if filled else "" for word, filled in words]


def _introductions(text: Sentences) -> Column:
    """For each slot, what the words before it would say of a name that starts there."""
    cues = text.cues
    introduced = np.full(len(text.filled), PLAIN, np.int32)
    relative = cues["kin"] & ~text.capital
    relative |= (after(relative) & cues["comma of to open"]) | (after(cues["born"]) & cues["to"])
    relative |= after(relative) & cues["honorific title"]
    introduced[after(relative)] = RELATIVE
    alias = cues["alias born"] & ~after(cues["hyphen"]) | (
        cues["as"] & (after(cues["known"]) | after(cues["known"], 2))
    )
    alias |= after(alias) & cues["quote"]
    introduced[after(alias)] = ALIAS
    speaker = after(cues["am"] & after(cues["first_person"]))
    introduced[speaker | (after(cues["alias"], 2) & after(cues["first_person"], 3))] = SPEAKER
    return introduced
