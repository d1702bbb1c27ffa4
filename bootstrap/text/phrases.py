"""Candidate phrases: proper names, dates, quoted titles, nouns and numbers."""

from __future__ import annotations

import re

import numpy as np

from bootstrap.text.annotations import ranges
from bootstrap.text.chunks import (
    DATE,
    NAME,
    NONE,
    NOUN,
    NUMBER,
    PERSON,
    Chunks,
    Found,
    Slots,
    search,
)
from bootstrap.text.contexts import correct_kinds
from bootstrap.text.cues import Mask, after, before
from bootstrap.text.proper_names import choose_kinds, grow_names, split_off_titles, tagged_names
from bootstrap.text.sentences import Sentences
from bootstrap.text.tagger import Tagged

# M month, d day, Y year, n other short number, E era, c circa, o "of", k comma, Z numeric date
_YEAR = rb"(?:E?YE?|[dn]E|E[dn])"
_DATE = re.compile(
    rb"(?=[cMdYnEZ])(?:c?(?:(?:do?M|Md(?!E))(?:[ko]?(?:%b|n))?|M[ko]?%b|Z|%b)|cn|M)" % (_YEAR, _YEAR, _YEAR)
)
# O and C the quotation marks, T a word in title case, f a word that titles leave in lower case,
# w another word, p punctuation. A short title may be in sentence case.
_QUOTED = re.compile(rb"O(T(?:[Tfp]{0,18}T|[Tfw]{0,4}[Tw])?)p?C")
# W a word such as "novel", f a small word that seldom ends a title, a any other, D a year in brackets
_TITLE = re.compile(rb"W(T(?:T*(?:[fa]{1,2}T+){0,3}(?=D)|T*(?:f{1,2}T+(?![Tfa]))?))")
# S the start of a sentence, O and C brackets, I "is", x a modifier: "Big Sur (...) is a 1962 novel".
_DEFINED_TITLE = re.compile(rb"S(T[Tfa]{0,12}?)(?:O[^SC]{0,20}C)?I[fa][Tfx]{0,7}W")
_NUMERIC_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}")
_CLASSIFYING = ("al", "ic", "ary", "ar", "tive", "ian", "ist")  # "theoretical physicist", "literary critic"


def find_phrases(text: Sentences, tagged: Tagged, given_first: Slots, given_last: Slots) -> Found:
    """The phrases of a batch. The tokens from each ``given_first`` up to its ``given_last`` are a name."""
    chunks = tagged_names(text, tagged)
    dates = _dates(text, chunks)
    in_date = np.zeros(len(text.filled), bool)
    in_date[ranges(*dates)] = True
    chunks.drop(in_date)
    split_off_titles(text, chunks)
    known = ranges(text.slot[given_first], text.slot[given_last - 1] + 1)
    known = known[text.filled[known] & ~in_date[known]]
    chunks.kind[known[chunks.kind[known] == NONE]] = PERSON
    chunks.linked[ranges(text.slot[given_first] + 1, text.slot[given_last - 1] + 1)] = True
    jobs = grow_names(text, chunks, in_date)
    choose_kinds(text, chunks, tagged)
    chunks.assign(*dates, DATE)
    _quoted_titles(text, chunks)
    _titles_of_works(text, chunks)
    correct_kinds(text, chunks)
    _nouns_and_numbers(text, chunks, jobs)

    first, last = chunks.spans()
    # The head is the first word that does not modify another word of the phrase.
    modifier = text.in_role("compound amod nmod nummod det case punct poss advmod npadvmod")
    heads = np.append(np.flatnonzero(~modifier), len(modifier))
    head = np.minimum(heads[heads.searchsorted(first)], last - 1)
    kind = chunks.kind[first].astype(np.int32)
    return Found(text.token[first], text.token[last - 1] + 1, text.token[head], kind)


def _dates(text: Sentences, chunks: Chunks) -> tuple[Slots, Slots]:
    cues, spellings = text.cues, text.spellings
    numeric = np.zeros(len(spellings.lower), bool)
    for word in np.flatnonzero(spellings.has_digits & (spellings.size >= 8)).tolist():
        numeric[word] = bool(_NUMERIC_DATE.fullmatch(spellings.lower[word]))
    short = text.of_word((spellings.digits > 0) & (spellings.digits < 4))
    three = text.of_word(spellings.digits == 3)
    era = cues["era"] & text.capital
    counted = before(text.tagged("NN NNS JJ") | cues["currency"]) & ~before(era)
    in_range = before(cues["hyphen"]) & (after(cues["open"]) | (before(short, 2) & before(era, 3)))
    in_range |= after(cues["hyphen"]) & after(three, 2) & before(cues["close"])
    year = cues["year"] & ~(
        before(text.tagged("NNS")) & ~after(text.tagged("IN DT PRP$") | cues["comma month"])
    )
    year |= three & ~counted & (after(cues["before_year month"]) | in_range)
    year |= text.of_word(spellings.digits == 4) & before(era)
    day = cues["day ordinal"]
    month = cues["month"] & text.capital
    alone = (chunks.kind == NONE) & text.tagged("NNP") & ~before(chunks.kind == PERSON)
    month &= alone | before(day) | after(day) | (before(year) & (chunks.kind != PERSON))
    return search(
        _DATE,
        n=short & ~counted,
        d=day,
        Y=year & ~after(cues["currency"]),
        M=month,
        E=era,
        c=cues["circa"] & ~text.capital,
        o=cues["of"],
        k=cues["comma"],
        Z=text.of_word(numeric),
    )


def _quoted_titles(text: Sentences, chunks: Chunks) -> None:
    cues = text.cues
    quote = cues["quote"] & (chunks.kind == NONE)
    opening = quote & (~text.touching | after(cues["open"])) & before(text.touching)
    first, last = search(
        _QUOTED,
        w=text.letters & ~text.tagged("VBD VBZ VBP MD"),
        f=text.tagged("IN DT CC TO POS HYPH RP PRP$") | cues["particle hyphen genitive"],
        p=text.tagged(", . :") | cues["stop comma"],
        T=text.capital | text.numeral,
        C=quote & text.touching,
        O=opening,
    )
    chunks.assign(first, last, NAME)


def _titles_of_works(text: Sentences, chunks: Chunks) -> None:
    """Titles without quotation marks, known by what is around them: "the novel Of Mice and Men was"."""
    cues = text.cues
    work = cues["work"] & ~text.capital & text.tagged("NN")
    small_words = {
        "f": cues["of the genitive"] | text.hyphen,
        "a": text.tagged("IN DT TO CC") & ~cues["by of the"] & ~after(cues["and"]),
    }
    first, last = search(
        _TITLE,
        **small_words,
        T=text.capital & (chunks.kind != DATE) & ~text.opening,
        W=work,
        D=cues["open"] & before(cues["year"]) & before(cues["close"], 2),
    )
    chunks.assign(first, last, NAME)
    modifier = text.tagged("JJ JJS CD NN VBN") & ~text.job
    first, last = search(
        _DEFINED_TITLE,
        x=modifier,
        **small_words,
        T=text.capital,
        W=work & ~before(text.tagged("NN NNS JJ") | cues["and comma hyphen"] | text.job),
        O=cues["open"],
        C=cues["close"],
        I=cues["was"],
        S=~text.filled,
    )
    chunks.assign(first, last, NAME)


def _nouns_and_numbers(text: Sentences, chunks: Chunks, jobs: Mask) -> None:
    cues, join = text.cues, chunks.join
    free = chunks.kind == NONE
    hyphen = text.hyphen & free
    # The tagger takes some jobs in lists for adjectives or verbs: "actor, comic and poet".
    listed = text.job & before(cues["comma and stop of"]) & text.tagged("JJ JJR VB VBP")
    noun = (
        free & text.letters & ((text.tagged("NN NNS NNP NNPS") & ~cues["honorific weekday"]) | jobs | listed)
    )
    noun &= ~(cues["postnominal"] & after(chunks.kind == PERSON))
    chunks.kind[noun] = NOUN
    # In "full-time academic", "time" ends a modifier and is no part of what follows.
    ends_modifier = after(hyphen) & ~after(noun | cues["prefix"], 2)
    join(noun & ~ends_modifier & (~text.tagged("NNS") | text.in_role("compound")), noun)
    join(noun | (free & cues["prefix"]), hyphen, noun, kind=NOUN)
    adjective = np.flatnonzero(free & text.tagged("JJ") & before(noun) & ~after(hyphen))
    classifying = np.zeros(len(free), bool)
    lower = text.spellings.lower
    classifying[adjective] = [lower[word].endswith(_CLASSIFYING) for word in text.word[adjective].tolist()]
    join(free & (classifying | cues["rank"]), noun, kind=NOUN)
    number = text.tagged("CD") & (chunks.kind == NONE)
    chunks.kind[number] = NUMBER
    join(number, number)
    join(number & text.letters, hyphen, number & text.letters, kind=NUMBER)
