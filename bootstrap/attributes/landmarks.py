"""Where each token stands in its article: in the lead, after "born", near the subject's name."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import polars as pl

from bootstrap.joint.columns import Flags, Indexes, among, latest, running_total
from bootstrap.text.annotations import PHRASE_KINDS, TAGS, Annotations, ranges
from bootstrap.text.wordlists import KIN, words

BIRTH_WORDS = words("born birth b. birthplace native hometown")
DEATH_WORDS = words(
    """died dies dying death dead d. killed assassinated murdered executed suicide drowned perished
    succumbed passed beheaded hanged guillotined"""
)
KEYWORD_REACH = 25  # tokens


class Landmarks:
    """Columns over the tokens of a batch, each of whose blocks was annotated for its article's person."""

    def __init__(self, text: Annotations, block_article: Indexes) -> None:
        self.text, self.block_article = text, block_article
        self.lower = pl.Series(text.words, dtype=pl.String).str.to_lowercase()
        self.index = np.arange(len(text.tokens.word))
        self.block = np.repeat(np.arange(len(block_article)), np.diff(text.block_tokens))
        self.article = block_article[self.block]
        self.article_tokens = self.article.searchsorted(np.arange(block_article[-1] + 2))
        self.sentence = text.tokens.sentence

    def is_word(self, wanted: frozenset[str]) -> Flags:
        return self.lower.is_in(list(wanted)).to_numpy()[self.text.tokens.word]

    def is_tag(self, wanted: str) -> Flags:
        return among(self.text.tokens.tag, TAGS, wanted)

    def covered(self, first: Indexes, last: Indexes) -> Flags:
        flags = np.zeros(len(self.index), np.bool_)
        flags[ranges(first, last)] = True
        return flags

    def in_phrase(self, kinds: str) -> Flags:
        phrases = self.text.phrases
        chosen = among(phrases.kind, PHRASE_KINDS, kinds)
        return self.covered(phrases.first[chosen], phrases.last[chosen])

    def earlier(self, flags: Flags) -> Indexes:
        """For each token, the last flagged token before it in its sentence, or -1."""
        found = latest(flags)
        return np.where(self.sentence[found] == self.sentence, found, -1)

    def beside(self, flags: Flags, token: Indexes, offset: int) -> Flags:
        """The flag ``offset`` tokens after each ``token``; false beyond its sentence."""
        at = token + offset
        inside = (at >= 0) & (at < len(flags)) & (self.sentence.take(at, mode="clip") == self.sentence[token])
        return inside & flags.take(at, mode="clip")

    def in_sentence(self, flags: Flags) -> Flags:
        return (np.bincount(self.sentence, flags) > 0)[self.sentence]

    def in_article(self, flags: Flags) -> Flags:
        return np.diff(running_total(flags)[self.article_tokens]) > 0

    def _mentions(self, given: bool) -> Flags:
        mentions = self.text.mentions
        chosen = self.text.people.given[mentions.person] == given
        return self.covered(mentions.first[chosen], mentions.last[chosen])

    @cached_property
    def subject(self) -> Flags:
        """The names of the article's person, and the pronouns resolved to them."""
        return self._mentions(given=True)

    @cached_property
    def other_person(self) -> Flags:
        return self._mentions(given=False) & ~self.subject

    @cached_property
    def bracketed(self) -> Flags:
        depth = np.cumsum(self.is_word(words("( [")).astype(np.int32) - self.is_word(words(") ]")))
        start = self.text.block_tokens[self.block]
        return depth > np.append(0, depth)[start]

    @cached_property
    def main_verb(self) -> Indexes:
        """For each article, its first finite verb outside brackets, or else its last token."""
        finite = self.is_tag("VBD VBZ") & ~self.bracketed & ~self.is_word(BIRTH_WORDS)
        verbs = np.append(np.flatnonzero(finite), len(self.index))
        return np.minimum(verbs[verbs.searchsorted(self.article_tokens[:-1])], self.article_tokens[1:] - 1)

    @cached_property
    def lead(self) -> Flags:
        """The article up to the end of its first full sentence."""
        return self.sentence <= self.sentence[self.main_verb][self.article]

    @cached_property
    def predicate(self) -> Flags:
        """The part of the lead that says what the person is or was."""
        copula = self.is_word(words("is was"))[self.main_verb]
        return self.lead & (self.index > self.main_verb[self.article]) & copula[self.article]

    @cached_property
    def after_birth(self) -> Indexes:
        return self._keyword(BIRTH_WORDS)

    @cached_property
    def after_death(self) -> Indexes:
        return self._keyword(DEATH_WORDS)

    def _keyword(self, keywords: frozenset[str]) -> Indexes:
        found = self.earlier(self.is_word(keywords))
        # A keyword in brackets, as in "(born 1943) is English", ends with them.
        closed = self.bracketed[found] & ~self.bracketed
        return np.where((self.index - found <= KEYWORD_REACH) & ~closed, found, -1)

    @cached_property
    def owner(self) -> Indexes:
        """Who was last named in the sentence: 0 nobody, 1 the subject, 2 a relative, 3 someone else."""
        subject, kin, other = map(self.earlier, (self.subject, self.is_word(KIN), self.other_person))
        return np.argmax([np.full(len(subject), -1), subject, kin, other], axis=0)

    @cached_property
    def present_tense(self) -> Flags:
        """For each article, whether it opens with what the person "is"."""
        return self.is_tag("VBZ")[self.main_verb]

    @cached_property
    def dead(self) -> Flags:
        """For each article, whether anything says that its person has died.

        An opening with "is" or "(born 1960)" is overruled only by a span of dates or a plain "she died".
        """
        dates = self.in_phrase("date") & self.lead & ~self.predicate
        dash = self.is_word(words("- to")) & (self.earlier(dates) >= 0)
        life_span = dates & ((self.earlier(dash) >= 0) | (self.after_death >= 0))
        died = self.is_word(words("died")) & self.beside(self.subject, self.index, -1)
        # "Her father died" and "the mayor was killed" could be said in anyone's life.
        hinted = self.is_word(DEATH_WORDS) & (self.earlier(self.is_word(KIN)) < 0) & (self.owner < 2)
        was_a = self.predicate & self.is_tag("DT") & self.beside(self.is_word(words("was")), self.index, -1)
        living = self.present_tense | self.in_article(dates & self.bracketed & (self.after_birth >= 0))
        return self.in_article(life_span | died) | (~living & self.in_article(hinted | was_a))
