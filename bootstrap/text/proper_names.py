"""Proper names: the tagger's guesses, mended by rule into whole names."""

from __future__ import annotations

import numpy as np

from bootstrap.text.annotations import PHRASE_KINDS, ranges
from bootstrap.text.chunks import (
    NAME,
    NATIONALITY,
    NONE,
    ORGANIZATION,
    PERSON,
    PLACE,
    Chunks,
)
from bootstrap.text.cues import Mask, after, before
from bootstrap.text.sentences import Sentences
from bootstrap.text.tagger import CONTINUES, ENTITY_KINDS, OUTSIDE, Tagged

_KIND_OF_ENTITY = np.array([PHRASE_KINDS.index(kind) for kind in ENTITY_KINDS], np.int8)


def tagged_names(text: Sentences, tagged: Tagged) -> Chunks:
    """The tagger's names, without the punctuation and function words that it leaves at their edges."""
    cues = text.cues
    chunks = Chunks(len(text.filled))
    named = np.flatnonzero(tagged.boundary != OUTSIDE)
    chunks.kind[text.slot[named]] = _KIND_OF_ENTITY[tagged.entity_scores[named].argmax(1)]
    chunks.linked = text.spread(tagged.boundary == CONTINUES)
    hyphen = text.hyphen
    # A demonym is a phrase of its own unless a name goes on from it: "an American Jesuit", "the French Navy".
    demonym = text.of_word(text.spellings.is_demonym) & text.capital & ~cues["creed"] & ~chunks.linked
    describes = before(cues["creed"] | text.of_word(text.spellings.is_demonym))
    describes |= before(text.job & ~text.capital, 2) & (chunks.kind == NAME)
    demonym &= (chunks.kind != PERSON) & (describes | ~before(chunks.linked | text.capital))
    chunks.kind[demonym] = NATIONALITY
    chunks.linked &= ~after(demonym)
    nationality = chunks.kind == NATIONALITY
    chunks.drop(
        ~(text.letters | text.numeral | hyphen | cues["ampersand"])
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


def split_off_titles(text: Sentences, chunks: Chunks) -> None:
    """Take "Senator", "Dr." and "OBE" out of the names that the tagger put them in."""
    cues = text.cues
    job = text.job
    for _ in range(2):
        first = (chunks.kind != NONE) & ~chunks.linked
        person = chunks.kind == PERSON
        title = cues["title honorific"] & person & before(person & text.capital)
        chunks.drop(first & (title | (job & before(cues["of"]) & ~person)))
        chunks.drop((chunks.kind != NONE) & ~chunks.linked & cues["of for the"] & ~text.capital)
    person = chunks.kind == PERSON
    chunks.drop(_letters_after_name(text, person) | (cues["degree"] & ~before(chunks.linked)))
    # A title that stands alone, or after a nationality, is a job: "promoted to Corporal", "a German General".
    alone = ~chunks.linked & cues["title"] & ~(person & cues["male"]) & ~text.in_role("nsubj nsubjpass poss")
    alone |= ~chunks.linked & job & (chunks.kind == NAME)
    chunks.drop(~before(chunks.linked) & (alone | (job & chunks.linked & after(chunks.kind == NATIONALITY))))


def _letters_after_name(text: Sentences, person: Mask) -> Mask:
    """As in "Ann Reed OBE" and "Ann Reed, MD"."""
    ends_name = person & after(person)
    letters = text.cues["postnominal"] & text.capital & ~before(text.capital & ~text.cues["postnominal"])
    return letters & (after(ends_name) | (after(text.cues["comma"]) & after(ends_name, 2)))


def grow_names(text: Sentences, chunks: Chunks, in_date: Mask) -> Mask:
    """Add the capitalised words that the tagger left out, and join the parts of names. Returns job titles."""
    cues, join = text.cues, chunks.join
    capital = text.capital & ~in_date
    hyphen, comma, of, the = text.hyphen, cues["comma"], cues["of"], cues["the"] & ~capital
    person, place, nationality = (chunks.kind == kind for kind in (PERSON, PLACE, NATIONALITY))
    free = capital & (chunks.kind == NONE) & ~cues["weekday"]
    may_open = text.opening | ~after(text.letters | cues["comma year"])
    free &= text.tagged("NNP NNPS") | ~(may_open | text.tagged("DT IN CC TO PRP PRP$ WDT WP WRB MD"))
    free &= ~cues["born died"] & ~(
        cues["honorific"] & ~after(free) & before(text.letters) & ~before(cues["of"])
    )
    # A job title is a run of free capitals that ends in a job word: "Chief Executive Officer".
    jobs = free & (text.job | cues["honorific title"])
    jobs &= ~before(free & cues["institution"])
    for _ in range(3):
        jobs |= free & (before(jobs) | (before(hyphen) & before(jobs, 2))) & ~cues["institution"]
    loose = free & ~jobs & ~_letters_after_name(text, person) & ~cues["degree"]
    chunks.kind[loose] = NAME
    named = chunks.kind != NONE
    proper = named & capital
    thing = proper & ~person & ~nationality
    personal = person | loose

    join(named & ~nationality, hyphen, proper & ~nationality)
    join(thing, hyphen, text.of_word(text.spellings.digits > 0) & ~in_date)
    syllable = text.of_word(text.spellings.size <= 5) & text.letters
    join(
        person & syllable, hyphen, syllable & ~text.tagged("VBN VBD VBG IN") & ~before(text.tagged("NN NNS"))
    )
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
    join(person, the, capital & cues["epithet"] & ~before(capital))
    lone_given_name = person & given_name & ~after(person)
    join((regnal & after(person)) | lone_given_name, of, place)

    institution = cues["institution"] & proper & ~person
    join(proper & ~person, institution)
    join(institution, cues["of for"], capital)
    join(institution, cues["of for"], the, capital)
    join(proper, cues["genitive"], institution | (loose & before(institution)))
    join(thing, cues["ampersand"], thing)
    join(proper, comma, cues["company"] & capital & ~before(capital))
    join(cues["the"] & capital & ~may_open, proper & ~nationality)
    titled = (chunks.kind == NAME) & capital
    join(titled, titled)
    join(titled, of, titled)
    join(titled, of, the, titled)
    return jobs


def choose_kinds(text: Sentences, chunks: Chunks, tagged: Tagged) -> None:
    """Give each name the kind that its words vote for."""
    first, last = chunks.spans()
    slots = ranges(first, last)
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
    kind[~holds(chunks.kind != NATIONALITY)] = NATIONALITY
    kind[(kind == NATIONALITY) & holds(cues["creed"] | (chunks.kind != NATIONALITY))] = NAME
    kind[holds(person & ~chunks.linked) & holds(cues["of regnal generation quote"] & after(person))] = PERSON
    kind[holds(cues["institution company"] & text.capital & ~person) & (last - first > 1)] = ORGANIZATION
    kind[(kind == PERSON) & ~holds(text.capital)] = NONE
    chunks.assign(first, last, kind)
