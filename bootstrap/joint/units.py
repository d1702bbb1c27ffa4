"""Text as a row of units: each phrase is one unit, and so is each token outside the phrases."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from bootstrap.joint.columns import Flags, Indexes, among, latest, running_total
from bootstrap.text.annotations import MENTION_FORMS, PHRASE_KINDS, ROLES, TAGS, Annotations

# A bracket left open for this many units is a slip of the pen, not an aside.
LONGEST_ASIDE = 60


class Units(NamedTuple):
    first: Indexes  # token
    last: Indexes  # token, exclusive
    head: Indexes  # token
    block: Indexes
    tag: Indexes  # of the head
    role: Indexes  # of the head
    phrase: Indexes  # or -1
    kind: Indexes  # index in PHRASE_KINDS, or -1
    person: Indexes  # whom the unit mentions, or -1
    form: Indexes  # index in MENTION_FORMS, or -1
    sentence_first: Indexes  # unit
    sentence_last: Indexes  # unit, exclusive
    aside_end: Indexes  # for an opening bracket, the unit that closes it; otherwise the unit itself
    aside_start: Indexes  # the opening bracket of the innermost aside around the unit, or -1
    list_start: Indexes  # the first item of the list ("A, B and C") that the unit is part of
    is_subject: Flags
    is_pronoun: Flags  # that mentions a person

    def previous(self, flags: Flags, unit: Indexes) -> Indexes:
        """The last flagged unit before each of these in its sentence, or the position before the sentence."""
        return np.maximum(latest(flags)[unit], self.sentence_first[unit] - 1)

    def of_kind(self, kinds: str) -> Flags:
        return among(self.kind, (*PHRASE_KINDS, "word"), kinds)


def find_units(text: Annotations) -> Units:
    tokens, phrases, mentions = text.tokens, text.phrases, text.mentions
    edges = np.zeros(len(tokens.word) + 1, np.int32)
    edges[phrases.first + 1] += 1
    edges[phrases.last] -= 1
    opens_unit = np.cumsum(edges[:-1]) == 0
    first = np.flatnonzero(opens_unit).astype(np.int32)
    unit_of_token = running_total(opens_unit)[1:] - 1

    def column(at_tokens: Indexes, values: Indexes) -> Indexes:
        filled = np.full(len(first), -1, np.int32)
        filled[unit_of_token[at_tokens]] = values
        return filled

    head = first.copy()
    head[unit_of_token[phrases.first]] = phrases.head
    tag, role, sentence = tokens.tag[head], tokens.role[head], tokens.sentence[first]
    kind, form = column(phrases.first, phrases.kind), column(mentions.first, mentions.form)
    sentence_units = running_total(np.bincount(sentence)).astype(np.int32)
    sentence_first = sentence_units[sentence]
    opening, closing = among(tag, TAGS, "-LRB-"), among(tag, TAGS, "-RRB-")
    aside_start, aside_end = _match_brackets(opening, closing, sentence_first)
    joins = among(tag, TAGS, ", CC `` '' DT HYPH SYM")
    return Units(
        first=first,
        last=np.append(first[1:], np.int32(len(tokens.word)))[: len(first)],
        head=head,
        block=np.repeat(np.arange(len(text.texts), dtype=np.int32), np.diff(text.block_tokens))[first],
        tag=tag,
        role=role,
        phrase=column(phrases.first, np.arange(len(phrases.first))),
        kind=kind,
        person=column(mentions.first, mentions.person),
        form=form,
        sentence_first=sentence_first,
        sentence_last=sentence_units[sentence + 1],
        aside_end=aside_end,
        aside_start=aside_start,
        list_start=_find_lists(kind, joins, aside_end, sentence_first),
        is_subject=among(role, ROLES, "nsubj nsubjpass"),
        is_pronoun=form >= MENTION_FORMS.index("pronoun"),
    )


@njit(cache=True, nogil=True)
def _match_brackets(opening: Flags, closing: Flags, sentence_first: Indexes) -> tuple[Indexes, Indexes]:
    aside_start, aside_end = np.empty_like(sentence_first), np.empty_like(sentence_first)
    inside = -1
    for unit in range(len(opening)):
        if inside < sentence_first[unit] or unit - inside > LONGEST_ASIDE:
            inside = -1
        if closing[unit] and inside >= 0:
            aside_end[inside] = unit
            inside = aside_start[inside]
        aside_start[unit], aside_end[unit] = inside, unit
        if opening[unit]:
            inside = unit
    return aside_start, aside_end


@njit(cache=True, nogil=True)
def _find_lists(kind: Indexes, joins: Flags, aside_end: Indexes, sentence_first: Indexes) -> Indexes:
    """Phrases of one kind with only commas, conjunctions and asides between them form a list."""
    list_start = np.empty_like(kind)
    for unit in range(len(kind)):
        list_start[unit] = unit
    for unit in range(len(kind)):
        if kind[unit] < 0:
            continue
        following, joined = unit + 1, False
        while following < len(kind) and (joins[following] or aside_end[following] > following):
            joined |= joins[following]
            following = aside_end[following] + 1
        if joined and following < len(kind) and kind[following] == kind[unit]:  # noqa: SIM102
            if sentence_first[following] == sentence_first[unit]:
                list_start[following] = list_start[unit]
    return list_start
