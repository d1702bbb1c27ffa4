"""The patterns that tie a person to a phrase (section 4.2 of the paper)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numba import njit

from bootstrap.joint.columns import Flags, Indexes, among, latest, running_total, spread
from bootstrap.joint.reading import Reading
from bootstrap.joint.spelling import Spelling
from bootstrap.joint.vocabulary import ABSENT, BLANK, Template
from bootstrap.text.annotations import GENDERS, ROLES, TAGS

LONGEST_PATH = 6  # longer sequences hardly ever recur
KEYWORDS_PER_TYPE = 3  # of each type in Table 2, those nearest to the phrase
# Patterns of Table 2, which need more occurrences than the others before they count.
KEYWORD_TEMPLATES = ("VB", "IN", "POS")

Slots = tuple[str, list[Indexes]]


def fact_patterns(reading: Reading, spelling: Spelling) -> Iterator[Template]:
    owners = np.arange(len(reading.candidates.person), dtype=np.int32)
    pair = _Pairs(reading, spelling)
    for group in (_phrase_features, _phrase_context, _mention_context, _paths):
        for name, slots in group(pair):
            yield Template(name, owners, slots)
    yield from _keywords(pair)


class _Pairs:
    """Where each candidate's phrase lies relative to its person."""

    def __init__(self, reading: Reading, spelling: Spelling) -> None:
        self.reading, self.spelling, self.units = reading, spelling, reading.units
        units = reading.units
        self.person, self.unit, self.anchor, *_ = reading.candidates
        self.together = units.sentence_first[self.unit] == units.sentence_first[self.anchor]
        self.together &= self.unit != self.anchor
        self.after = self.unit > self.anchor
        self.side = spelling.symbols.choose("apart before after", self.together * (1 + self.after))
        # An item of a list shares the context of its first item.
        start = units.list_start[self.unit]
        self.start = np.where(self.after & (start <= self.anchor), self.unit, start)
        self.low = np.minimum(self.start, self.anchor) + 1
        self.high = np.maximum(self.start, self.anchor)

    def between(self, flags: Flags) -> Indexes:
        total = running_total(flags)
        return np.maximum(total[self.high] - total[self.low], 0)

    def whose(self, position: Indexes) -> Indexes:
        """Whether the mention at ``position`` in the phrase's sentence is of the candidate's person."""
        own = self.units.person[position] == self.person
        present = position >= self.units.sentence_first[self.unit]
        return self.spelling.symbols.choose("nobody other self", present * (1 + own))


def _phrase_features(pair: _Pairs) -> Iterator[Slots]:
    spelling, units, unit, text = pair.spelling, pair.units, pair.unit, pair.reading.text
    kind, named = spelling.kind[unit], units.person[unit]
    yield "phrase", [kind, pair.side]
    yield "phrase-role", [kind, spelling.role[unit]]
    general = units.of_kind("noun organization name nationality")[unit]
    yield "head", [kind, np.where(general, spelling.head_stem[unit], ABSENT)]
    yield "head-class", [kind, spelling.head_class[unit]]
    length = units.last[unit] - units.first[unit]
    yield "length", [kind, spelling.symbols.bucket(length, 1, 2, 3, 5)]
    opening = spelling.stem_of_word[text.tokens.word[units.first[unit]]]
    yield "opening", [kind, np.where(general & (length > 1), opening, ABSENT)]
    group, gender = pair.reading.namesake_group, text.people.gender
    closeness = np.where(named == pair.person, 2, group[named] == group[pair.person])
    likeness = spelling.symbols.choose("other-name same-name same-person", closeness)
    genders = spelling.symbols.add(GENDERS)
    yield (
        "people",
        [np.where(named < 0, ABSENT, likeness), genders[gender[pair.person]], genders[gender[named]]],
    )


def _phrase_context(pair: _Pairs) -> Iterator[Slots]:
    spelling, unit, start = pair.spelling, pair.unit, pair.start
    kind = spelling.kind[unit]
    before = spelling.window(spelling.word, start, -3, -2, -1)
    after = spelling.window(spelling.word, unit, 1, 2)
    for size in (1, 2, 3):
        yield "before", before[-size:]
    yield "after", after[:1]
    yield "after", after
    yield "around", [spelling.at(spelling.word, unit - 1, unit), kind, after[0]]
    yield "classes-before", [*spelling.window(spelling.word_class, start, -2, -1), kind]
    yield "cues-before", [*spelling.window(spelling.cue, start, -2, -1), kind]
    yield "tags-around", spelling.window(spelling.tag, unit, -2, -1, 0, 1, 2)

    is_preposition = among(pair.units.tag, TAGS, "IN TO")
    preposition_at = pair.units.previous(is_preposition, start)
    preposition = np.where(
        start - preposition_at <= 3, spelling.at(spelling.word, preposition_at, unit), BLANK
    )
    verb_at, cue_at = latest(spelling.is_verb)[start], pair.units.previous(spelling.is_cue, start)
    yield "verb", [spelling.at(spelling.stem, verb_at, unit), preposition, kind]
    yield "verb-class", [spelling.at(spelling.word_class, verb_at, unit), preposition, kind]
    cue = spelling.at(spelling.cue, cue_at, unit)
    link = np.where(cue_at + 1 < start, spelling.at(spelling.tag, cue_at + 1, unit), BLANK)
    order = spelling.symbols.choose("cue-first person-first", pair.anchor < cue_at)
    yield "cue", [cue, spelling.symbols.bucket(start - cue_at, 0, 2, 3, 5, 8, 14), pair.side, order]
    yield "cue-link", [cue, link, kind, pair.side, order]
    yield "cue-word", [spelling.at(spelling.stem, cue_at, unit), link, pair.side, order]
    yield "cue-owner", [cue, pair.whose(latest(pair.units.person >= 0)[np.maximum(cue_at, 0)]), link]


def _mention_context(pair: _Pairs) -> Iterator[Slots]:
    """Evidence on whose fact it is: this is how people compete for a phrase."""
    spelling, units, unit, anchor, side = pair.spelling, pair.units, pair.unit, pair.anchor, pair.side
    symbols, is_mention, kind = spelling.symbols, units.person >= 0, spelling.kind[unit]
    yield "mention", [side, spelling.form[anchor], spelling.role[anchor]]
    yield "distance", [side, kind, symbols.bucket(pair.high - pair.low, -1, 1, 2, 3, 5, 8, 13, 21)]
    people_between = symbols.bucket(pair.between(is_mention & ~units.is_pronoun), 0, 1, 2)
    yield "between", [side, kind, people_between, symbols.bucket(pair.between(spelling.is_verb), 0, 1, 2, 3)]
    nearest, subject = pair.whose(latest(is_mention)[pair.start]), latest(units.is_subject)[pair.start]
    yield "nearest", [side, nearest, pair.whose(subject), kind]
    is_other_subject = (subject >= units.sentence_first[unit]) & ~is_mention[subject]
    yield "subject", [side, np.where(is_other_subject, spelling.word_class[subject], ABSENT)]
    is_topic = pair.reading.topics[units.block[unit]] == pair.person
    yield "topic", [side, symbols.choose("no yes", is_topic), spelling.role[anchor]]
    following = np.minimum(unit + 1, units.sentence_last[unit] - 1)
    name_follows = is_mention[following] & (following > unit)
    yield "name-follows", [kind, np.where(name_follows, pair.whose(following), ABSENT)]
    bracket = units.aside_start[unit]
    yield (
        "aside",
        [
            np.where(bracket > 0, pair.whose(bracket - 1), ABSENT),
            *spelling.window(spelling.tag, unit, -1, 0, 1),
        ],
    )
    yield "mention-after", [side, spelling.form[anchor], *spelling.window(spelling.cue, anchor, 1)]
    yield "mention-before", [side, kind, *spelling.window(spelling.cue, anchor, -2, -1)]
    cue_at = units.previous(spelling.is_cue, anchor)
    link = np.where(cue_at + 1 < anchor, spelling.at(spelling.tag, cue_at + 1, anchor), BLANK)
    order = symbols.choose("cue-first phrase-first", unit < cue_at)
    yield "mention-cue", [side, kind, spelling.at(spelling.cue, cue_at, anchor), link, order]
    # In "A, the son of B, died", the verb after the closing comma belongs to the name before the opening one.
    is_comma = among(units.tag, TAGS, ",")
    closing = units.previous(is_comma & np.roll(among(units.tag, TAGS, "VBD VBZ"), -1), unit)
    opening = units.previous(is_comma, np.maximum(closing, units.sentence_first[unit]))
    inserted = (opening > units.sentence_first[unit]) & pair.together
    place = symbols.choose("before inside later", (anchor > opening).astype(int) + (anchor > closing))
    outer, inner = (pair.whose(np.maximum(comma - 1, -1)) for comma in (opening, closing))
    shape = symbols.choose("phrase name", is_mention.take(opening + 1, mode="clip"))
    yield "insertion", [np.where(inserted, place, ABSENT), shape]
    yield "insertion", [np.where(inserted, place, ABSENT), shape, spelling.role[anchor]]
    yield "insertion", [np.where(inserted, outer, ABSENT), inner, shape]
    doubt = latest(among(units.role, ROLES, "neg") | among(units.tag, TAGS, "MD"))[pair.high]
    doubted = doubt >= np.maximum(units.sentence_first[pair.high], pair.high - 8)
    yield "doubt", [np.where(doubted, side, ABSENT)]
    yield "doubt", [np.where(doubted, spelling.word[doubt], ABSENT), side]


def _paths(pair: _Pairs) -> Iterator[Slots]:
    """The words, classes and parts of speech between the person and the phrase."""
    spelling, units = pair.spelling, pair.units
    minor = among(units.tag, TAGS, "DT JJ JJR JJS RB `` '' HYPH") & ~among(units.role, ROLES, "neg")
    minor = (minor & (units.kind < 0)) | units.of_kind("nationality number")
    path, length = _trace(pair.low, np.where(pair.together, pair.high, pair.low), minor, units.aside_end)
    kind, form = spelling.kind[pair.unit], spelling.form[pair.anchor]
    side = np.where(pair.together & (length <= LONGEST_PATH), pair.side, ABSENT)
    possessive = np.where(among(units.tag, TAGS, "PRP$")[pair.anchor], form, BLANK)
    for name, symbols in (("words", spelling.stem), ("cues", spelling.cue), ("tags", spelling.tag)):
        yield name, [side, possessive, *np.append(symbols, np.int32(BLANK))[path], kind]
    side = np.where(pair.together & (length > 2), pair.side, ABSENT)
    yield "path-start", [side, possessive, *spelling.word_class[path[:2]], kind]
    yield "path-start", [side, possessive, *spelling.cue[path[:3]]]


@njit(cache=True, nogil=True)
def _trace(low: Indexes, high: Indexes, minor: Flags, aside_end: Indexes) -> tuple[Indexes, Indexes]:
    """The first units of each range, less minor words and whole asides, and how many were met."""
    path = np.full((LONGEST_PATH, len(low)), -1, np.int32)
    lengths = np.zeros(len(low), np.int32)
    for row in range(len(low)):
        unit = low[row]
        while unit < high[row] and lengths[row] <= LONGEST_PATH:
            if unit < aside_end[unit] < high[row]:
                unit = aside_end[unit]
            elif not minor[unit]:
                if lengths[row] < LONGEST_PATH:
                    path[lengths[row], row] = unit
                lengths[row] += 1
            unit += 1
    return path, lengths


def _keywords(pair: _Pairs) -> Iterator[Template]:
    """Table 2: a verb, a noun with its preposition, or a possessed noun, between person and phrase."""
    spelling, units = pair.spelling, pair.units
    is_noun = units.of_kind("noun")
    auxiliary = among(units.role, ROLES, "aux auxpass")
    for name, flags, offsets in (
        ("VB", spelling.is_verb & ~auxiliary, (0,)),
        ("IN", among(units.tag, TAGS, "IN") & np.roll(is_noun, 1), (-1, 0)),
        ("POS", is_noun & np.roll(among(units.tag, TAGS, "POS PRP$"), 1), (0,)),
    ):
        total = running_total(flags)
        first, last = total[pair.low], np.where(pair.together, total[pair.high], 0)
        first = np.where(pair.after, np.maximum(first, last - KEYWORDS_PER_TYPE), first)
        owners, index = spread(first, np.minimum(last, first + KEYWORDS_PER_TYPE))
        words = spelling.window(spelling.stem, np.flatnonzero(flags)[index], *offsets)
        yield Template(name, owners, [*words, pair.side[owners]])
