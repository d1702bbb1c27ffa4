"""The patterns that mark a block as a person's biography (section 4.3 of the paper)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from bootstrap.joint.columns import Flags, Indexes, among, running_total, spread
from bootstrap.joint.reading import Reading
from bootstrap.joint.spelling import Spelling
from bootstrap.joint.vocabulary import Template
from bootstrap.text.annotations import MENTION_FORMS, TAGS

# Only this many of a block's people get its whole vocabulary, or many names would cost quadratic time.
LEADING_PEOPLE = 2


def bio_patterns(reading: Reading, spelling: Spelling) -> Iterator[Template]:
    yield from _context_windows(reading, spelling)
    yield from _general_features(reading, spelling)


def _context_windows(reading: Reading, spelling: Spelling) -> Iterator[Template]:
    units = reading.units
    mention = np.flatnonzero(units.person >= 0)
    mention = mention[reading.considered[units.person[mention]]]
    person, form = units.person[mention], spelling.form[mention]
    left, right = (
        spelling.window(spelling.word, mention, -2, -1),
        spelling.window(spelling.word, mention, 1, 2),
    )
    yield Template("left", person, [left[1], form])
    yield Template("left", person, left)
    yield Template("right", person, [form, right[0]])
    yield Template("right", person, right)
    yield Template("window", person, spelling.window(spelling.tag, mention, -1, 0, 1))
    yield Template("right-class", person, spelling.window(spelling.word_class, mention, 1))
    yield Template("role", person, [form, spelling.role[mention]])


def _general_features(reading: Reading, spelling: Spelling) -> Iterator[Template]:
    units, symbols, people = reading.units, spelling.symbols, reading.text.people
    person = np.flatnonzero(reading.considered).astype(np.int32)
    block, is_mention = people.block[person], units.person >= 0
    block_units = running_total(np.bincount(units.block, minlength=len(reading.topics)))

    def own(flags: Flags) -> Indexes:
        return np.bincount(units.person[flags & is_mention], minlength=len(people.block))[person]

    def in_block(flags: Flags) -> Indexes:
        return np.diff(running_total(flags)[block_units])[block]

    size = np.maximum(np.diff(block_units)[block], 1)
    mentions, subjects = own(is_mention), own(units.is_subject)
    sentences = np.maximum(in_block(units.sentence_first == np.arange(len(is_mention))), 1)
    debut = np.full(len(people.block), len(is_mention))
    backwards = np.flatnonzero(is_mention)[::-1]
    debut[units.person[backwards]] = backwards
    debut_form = np.append(spelling.form, spelling.edge)[debut[person]]
    position = np.where(mentions > 0, debut[person] - block_units[block], 0)
    share = symbols.bucket(100 * mentions // np.maximum(in_block(is_mention), 1), 0, 15, 30, 50, 75, 100)
    full_names = own(units.form == MENTION_FORMS.index("full"))
    features = {
        "first-mention": [debut_form, symbols.bucket(position, 0, 1, 4, 10, 25)],
        "mentions": [symbols.bucket(mentions, 0, 1, 2, 3, 5, 8), symbols.bucket(full_names, 0, 1, 2)],
        "share-of-mentions": [debut_form, share],
        "subject-of-sentences": [symbols.bucket(100 * subjects // sentences, 0, 1, 30, 60, 100)],
        "pronouns": [symbols.bucket(own(units.is_pronoun), 0, 1, 2, 4)],
        "length": [symbols.bucket(size, 0, 15, 30, 60, 120)],
    }
    for name, flags in (
        ("dates", units.of_kind("date")),
        ("places", units.of_kind("place")),
        ("organizations", units.of_kind("organization")),
        ("past-tense", among(units.tag, TAGS, "VBD")),
        ("present-tense", among(units.tag, TAGS, "VBZ VBP")),
        ("quotation-marks", among(units.tag, TAGS, "`` ''")),
    ):
        features[f"percent-{name}"] = [symbols.bucket(100 * in_block(flags) // size, 0, 1, 3, 5, 8, 12)]
    for name, slots in features.items():
        yield Template(name, person, slots)

    everyone = np.bincount(units.person[is_mention], minlength=len(people.block))
    ranking = np.lexsort((debut, -everyone, people.block))
    rank = np.arange(len(ranking)) - np.searchsorted(people.block, people.block[ranking])
    leading = np.sort(ranking[(rank < LEADING_PEOPLE) & reading.considered[ranking]]).astype(np.int32)
    content = units.of_kind("noun") | spelling.is_verb | among(units.tag, TAGS, "JJ RB MD PRP")
    total = running_total(content)[block_units]
    owner, index = spread(total[people.block[leading]], total[people.block[leading] + 1])
    word = np.flatnonzero(content)[index]
    yield Template("word", leading[owner], [spelling.head_stem[word]])
    yield Template("word-class", leading[owner], [spelling.head_class[word]])
