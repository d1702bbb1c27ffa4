"""Candidate phrases: the tagger's names mended by rule, then dates, quoted titles, nouns and numbers.

Each rule is an expression over whole columns of the batch, or a regular expression over one letter a token.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bootstrap.text.annotations import PHRASE_KINDS, Column
from bootstrap.text.cues import Mask, after, before
from bootstrap.text.sentences import Sentences
from bootstrap.text.tagger import CONTINUES, ENTITY_KINDS, OUTSIDE, Tagged

Slots = NDArray[np.int64]

PERSON, PLACE, ORGANIZATION, NAME, DATE, NUMBER, NATIONALITY, NOUN = (
    PHRASE_KINDS.index(kind)
    for kind in ("person", "place", "organization", "name", "date", "number", "nationality", "noun")
)
NONE = -1
_KIND_OF_ENTITY = np.array([PHRASE_KINDS.index(kind) for kind in ENTITY_KINDS], np.int8)

# M month, d day, Y year, n other short number, E era, c circa, o "of", k comma, Z numeric date
_YEAR = rb"(?:E?YE?|[dn]E|E[dn])"
_DATE = re.compile(
    rb"(?=[cMdYnEZ])(?:c?(?:(?:do?M|Md(?!E))(?:[ko]?(?:%b|n))?|M[ko]?%b|Z|%b)|cn|M)" % (_YEAR, _YEAR, _YEAR)
)
# O and C the quotation marks, T a word in title case, f a word that titles leave in lower case,
# w another word, p punctuation. A short title may be in sentence case.
_QUOTED = re.compile(rb"O(T(?:[Tfp]{0,18}T|[Tfw]{0,4}[Tw])?)p?C")
_NUMERIC_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}")
_CLASSIFYING = ("al", "ic", "ary", "ar", "tive", "ian", "ist")  # "theoretical physicist", "literary critic"


class Found(NamedTuple):
    first: Column  # token
    last: Column
    head: Column
    kind: Column


class Chunks:
    """Phrases as they grow: each slot's kind, and whether it continues the phrase of the slot before."""

    def __init__(self, size: int) -> None:
        self.kind = np.full(size, NONE, np.int8)
        self.linked = np.zeros(size, bool)

    def spans(self) -> tuple[Slots, Slots]:
        inside = self.kind != NONE
        self.linked &= inside & after(inside)
        return np.flatnonzero(inside & ~self.linked), np.flatnonzero(inside & ~before(self.linked)) + 1

    def join(self, *sequence: Mask, kind: int = NAME) -> None:
        """Make one phrase wherever the masks hold of consecutive slots; slots in no phrase get ``kind``."""
        count = max(len(self.kind) - len(sequence) + 1, 0)
        match = sequence[0][:count].copy()
        for offset, mask in enumerate(sequence[1:], 1):
            match &= mask[offset : offset + count]
        first = match.nonzero()[0]
        if len(first):
            slots = first[:, None] + np.arange(len(sequence))
            self.kind[slots[self.kind[slots] == NONE]] = kind
            self.linked[slots[:, 1:]] = True

    def assign(self, first: Slots, last: Slots, kind: int | NDArray[np.int8]) -> None:
        """Make each span one whole phrase."""
        slots = _slots_of(first, last)
        self.kind[slots] = kind if isinstance(kind, int) else kind.repeat(last - first)
        self.linked[slots] = True
        self.linked[first] = self.linked[last] = False

    def drop(self, mask: Mask) -> None:
        self.kind[mask] = NONE
        self.linked &= ~(mask | after(mask))


def find_phrases(text: Sentences, tagged: Tagged, given_first: Slots, given_last: Slots) -> Found:
    """The phrases of a batch. The tokens from each ``given_first`` up to its ``given_last`` are a name."""
    chunks = _tagged_names(text, tagged)
    dates = _dates(text, chunks)
    in_date = np.zeros(len(text.filled), bool)
    in_date[_slots_of(*dates)] = True
    chunks.drop(in_date)
    _split_off_titles(text, chunks)
    known = _slots_of(text.slot[given_first], text.slot[given_last - 1] + 1)
    known = known[text.filled[known] & ~in_date[known]]
    chunks.kind[known[chunks.kind[known] == NONE]] = PERSON
    chunks.linked[np.setdiff1d(known, text.slot[given_first])] = True
    jobs = _grow_names(text, chunks, in_date)
    _choose_kinds(text, chunks, tagged)
    chunks.assign(*dates, DATE)
    _quoted_titles(text, chunks)
    _nouns_and_numbers(text, chunks, jobs)

    first, last = chunks.spans()
    # The head is the first word that does not modify another word of the phrase.
    modifier = text.in_role("compound amod nmod nummod det case punct poss advmod npadvmod")
    heads = np.append(np.flatnonzero(~modifier), len(modifier))
    head = np.minimum(heads[heads.searchsorted(first)], last - 1)
    kind = chunks.kind[first].astype(np.int32)
    return Found(text.token[first], text.token[last - 1] + 1, text.token[head], kind)


def _slots_of(first: Slots, last: Slots) -> Slots:
    sizes = last - first
    return np.arange(sizes.sum()) + (last - sizes.cumsum()).repeat(sizes)


def _search(pattern: re.Pattern[bytes], **letters: Mask) -> tuple[Slots, Slots]:
    """The spans of the pattern, or of its group. A slot's letter is the last one whose mask holds."""
    spelt = np.zeros(len(next(iter(letters.values()))), np.uint8)
    for letter, mask in letters.items():
        np.putmask(spelt, mask, ord(letter))
    spans = [match.span(pattern.groups) for match in pattern.finditer(spelt.tobytes())]
    first, last = np.array(spans, np.int64).reshape(-1, 2).T
    return first, last


def _tight_hyphens(text: Sentences) -> Mask:
    return text.cues["hyphen"] & text.touching & before(text.touching)


def _tagged_names(text: Sentences, tagged: Tagged) -> Chunks:
    """The tagger's names, without the punctuation and function words that it leaves at their edges."""
    cues = text.cues
    chunks = Chunks(len(text.filled))
    named = np.flatnonzero(tagged.boundary != OUTSIDE)
    chunks.kind[text.slot[named]] = _KIND_OF_ENTITY[tagged.entity_scores[named].argmax(1)]
    chunks.linked = text.spread(tagged.boundary == CONTINUES)
    hyphen = _tight_hyphens(text)
    nationality = chunks.kind == NATIONALITY
    chunks.drop(
        ~(text.letters | text.of_word(text.spellings.has_digits) | hyphen | cues["ampersand"])
        | (
            cues["and ampersand genitive"]
            & (after(chunks.kind == PERSON) | after(nationality))
            & ~before((chunks.kind == ORGANIZATION) | (chunks.kind == NAME))
        )
        | (
            hyphen
            & (after(nationality) | before(nationality) | before(text.tagged("VBN VBG") & ~text.capital))
        )
        | (after(hyphen) & ~text.capital & (after(nationality, 2) | text.tagged("VBN VBG")))
        | (cues["the"] & text.opening)
    )
    minor = (text.tagged("IN DT CC TO POS HYPH") | cues["hyphen of and"]) & ~text.capital & ~cues["particle"]
    for _ in range(2):
        chunks.spans()
        chunks.drop(minor & ~(chunks.linked & before(chunks.linked)))
    return chunks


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
    year |= three & ~counted & (after(cues["before_year"]) | in_range)
    year |= text.of_word(spellings.digits == 4) & before(era)
    day = cues["day ordinal"]
    month = cues["month"] & text.capital
    alone = (chunks.kind == NONE) & text.tagged("NNP")
    month &= alone | before(day) | after(day) | (before(year) & (chunks.kind != PERSON))
    return _search(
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


def _split_off_titles(text: Sentences, chunks: Chunks) -> None:
    """Take "Senator", "Dr." and "OBE" out of the names that the tagger put them in."""
    cues = text.cues
    job = text.of_word(text.spellings.is_job)
    for _ in range(2):
        first = (chunks.kind != NONE) & ~chunks.linked
        person = chunks.kind == PERSON
        title = cues["title honorific"] & person & before(person & text.capital)
        chunks.drop(first & (title | (job & before(cues["of"]) & ~person)))
        chunks.drop((chunks.kind != NONE) & ~chunks.linked & cues["of for the"] & ~text.capital)
    person = chunks.kind == PERSON
    chunks.drop(cues["postnominal"] & after(person) & after(person, 2))


def _grow_names(text: Sentences, chunks: Chunks, in_date: Mask) -> Mask:
    """Add the capitalised words that the tagger left out, and join the parts of names. Returns job titles."""
    cues, join = text.cues, chunks.join
    capital = text.capital & ~in_date
    hyphen, comma, of, the = _tight_hyphens(text), cues["comma"], cues["of"], cues["the"] & ~capital
    person, place, nationality = (chunks.kind == kind for kind in (PERSON, PLACE, NATIONALITY))
    free = capital & (chunks.kind == NONE) & ~cues["weekday"]
    free &= text.tagged("NNP NNPS") | (~text.opening & text.tagged("NN NNS JJ VBG FW XX"))
    # A job title is a run of free capitals that ends in a job word: "Chief Executive Officer".
    jobs = (
        free & text.of_word(text.spellings.is_job) & ~cues["honorific"] & ~before(free & cues["institution"])
    )
    for _ in range(3):
        jobs |= free & (before(jobs) | (before(hyphen) & before(jobs, 2))) & ~cues["institution"]
    loose = free & ~jobs & ~(cues["honorific"] & before(capital)) & ~(cues["postnominal"] & after(person))
    chunks.kind[loose] = NAME
    named = chunks.kind != NONE
    proper = named & capital
    thing = proper & ~person & ~nationality
    personal = person | loose

    join(named & ~nationality, hyphen, proper & ~nationality)
    join(thing, loose)
    join(loose, thing)

    given_name = text.of_word(np.abs(text.spellings.maleness) > 40)
    join(person, personal & ~cues["postnominal"])
    join(
        loose & (given_name | text.of_word((text.spellings.entry == 0) | (text.spellings.size <= 2))), person
    )
    particle = cues["particle"] & ~capital
    for left, right in ((person, proper), (proper & ~nationality, person)):
        join(left, particle, right)
        join(left, particle, particle | hyphen, right)
    join(particle & ~text.tagged("VB VBP CD"), person)
    join(particle, hyphen, person)
    for opener, closer, surname in (
        (cues["quote"], cues["quote"], proper),
        (cues["open"], cues["close"], person),
    ):
        join(personal, opener, capital, closer, surname)
        join(person, opener, capital, capital, closer, surname)
    join(proper, cues["generation"])
    join(proper, comma, cues["generation"])
    regnal = cues["regnal"] & capital & ~text.tagged("PRP")
    join(person, regnal)
    join(person & given_name, the, capital & ~before(capital) & ~place)
    lone_given_name = person & given_name & ~after(person)
    join((regnal & after(person)) | lone_given_name, of, place)

    institution = cues["institution"] & proper & ~person
    join(proper & ~person, institution)
    join(institution, cues["of for"], capital)
    join(institution, cues["of for"], the, capital)
    join(proper, cues["genitive"], institution | (loose & before(institution)))
    join(thing, cues["ampersand"], thing)
    join(proper, comma, cues["company"] & capital & ~before(capital))
    titled = (chunks.kind == NAME) & capital
    join(titled, of, titled)
    join(titled, of, the, titled)
    return jobs


def _choose_kinds(text: Sentences, chunks: Chunks, tagged: Tagged) -> None:
    """Give each name the kind that its words vote for."""
    first, last = chunks.spans()
    slots = _slots_of(first, last)
    offsets = (last - first).cumsum() - (last - first)
    token = text.token[slots]
    scores = tagged.entity_scores[token]
    votes = np.exp(scores - scores.max(1, keepdims=True))
    votes /= votes.sum(1, keepdims=True)
    # Words outside the tagger's names have a weak vote, for the kind that the rules gave them.
    outside = tagged.boundary[token] == OUTSIDE
    votes[outside] = 0.3 * (chunks.kind[slots[outside], None] == _KIND_OF_ENTITY)
    kind = _KIND_OF_ENTITY[np.add.reduceat(votes, offsets).argmax(1)]

    def holds(mask: Mask) -> Mask:
        return np.logical_or.reduceat(mask[slots], offsets)

    cues, person = text.cues, chunks.kind == PERSON
    kind[(kind == NATIONALITY) & holds(cues["creed"] | (chunks.kind != NATIONALITY))] = NAME
    kind[holds(person & ~chunks.linked) & holds(cues["of regnal generation quote"] & after(person))] = PERSON
    kind[holds(cues["institution company"] & text.capital & ~person) & (last - first > 1)] = ORGANIZATION
    kind[(kind == PERSON) & ~holds(text.capital)] = NONE
    chunks.assign(first, last, kind)


def _quoted_titles(text: Sentences, chunks: Chunks) -> None:
    cues = text.cues
    quote = cues["quote"] & (chunks.kind == NONE)
    opening = quote & (~text.touching | after(cues["open"])) & before(text.touching)
    first, last = _search(
        _QUOTED,
        w=text.letters & ~text.tagged("VBD VBZ VBP MD"),
        f=text.tagged("IN DT CC TO POS HYPH RP PRP$") | cues["particle hyphen genitive"],
        p=text.tagged(", . :") | cues["stop comma"],
        T=text.capital | text.of_word(text.spellings.has_digits),
        C=quote & text.touching,
        O=opening,
    )
    chunks.assign(first, last, NAME)


def _nouns_and_numbers(text: Sentences, chunks: Chunks, jobs: Mask) -> None:
    cues, join = text.cues, chunks.join
    free = chunks.kind == NONE
    hyphen = _tight_hyphens(text) & free
    # The tagger takes some jobs in lists for adjectives or verbs: "actor, comic and poet".
    listed = (
        text.of_word(text.spellings.is_job) & before(cues["comma and stop of"]) & text.tagged("JJ JJR VB VBP")
    )
    noun = (
        free & text.letters & ((text.tagged("NN NNS NNP NNPS") & ~cues["honorific weekday"]) | jobs | listed)
    )
    noun &= ~(cues["postnominal"] & after(chunks.kind == PERSON))
    chunks.kind[noun] = NOUN
    join(noun & (~text.tagged("NNS") | text.in_role("compound")), noun)
    join(noun | (free & cues["prefix"]), hyphen, noun, kind=NOUN)
    adjective = np.flatnonzero(free & text.tagged("JJ") & before(noun) & ~after(hyphen))
    classifying = np.zeros(len(free), bool)
    lower = text.spellings.lower
    classifying[adjective] = [lower[word].endswith(_CLASSIFYING) for word in text.word[adjective].tolist()]
    join(free & (classifying | cues["rank"]), noun, kind=NOUN)
    number = text.tagged("CD") & (chunks.kind == NONE)
    chunks.kind[number] = NUMBER
    join(number, number)
