"""What the words around a name say about it, where that outweighs the tagger's guess from its spelling."""

from __future__ import annotations

import re

import numpy as np

from bootstrap.text.annotations import ranges
from bootstrap.text.chunks import NAME, NATIONALITY, ORGANIZATION, PERSON, PLACE, Chunks, Slots, search
from bootstrap.text.cues import Mask, after, before
from bootstrap.text.sentences import Sentences

LONGEST_LIST = 12  # of relatives
_ASIDE = re.compile(rb"Ow{0,12}C")


def relatives(text: Sentences, first: Slots, last: Slots, kind: np.ndarray) -> Mask:
    """Which phrases are names introduced as someone's relative: "his sons, Tom and Al", "born to Ann"."""
    cues = text.cues
    kin = cues["kin"] & (~text.capital | text.opening)
    lead_in = kin | (after(kin) & cues["comma colon hyphen of open named was"])
    lead_in |= (after(cues["born married"]) & cues["to"]) | (
        after(kin, 2) & after(cues["was"]) & cues["born named"]
    )
    # "born in Ulm, Germany, to ..."
    lead_in |= cues["to"] & text.sentence_has(cues["born"]) & after(text.capital | cues["comma year close"])
    describing = (text.job & ~text.capital) | cues["honorific title"]
    for _ in range(2):
        lead_in |= after(lead_in) & describing
    may_be_person = (kind == PERSON) | (np.isin(kind, (PLACE, ORGANIZATION, NAME)) & (last - first <= 2))
    # "The father of Impressionism" is no relative: after "of", the name must look like a person's.
    forename = text.of_word(np.abs(text.spellings.maleness) > 60)[first]
    looks_personal = (kind == PERSON) | (may_be_person & forename)
    doubtful = after(cues["of comma was born hyphen"]) & ~(after(cues["offspring"], 2) & after(cues["comma"]))
    related = after(lead_in)[first] & np.where(doubtful[first], looks_personal, may_be_person)
    # The rest of a list follows, past whatever stands in brackets: "Li (1983), Shir (1984) and Ann".
    aside = np.zeros(len(text.filled), bool)
    aside[ranges(*search(_ASIDE, w=text.filled, O=cues["open"], C=cues["close"]))] = True
    main = np.flatnonzero(~aside[first])
    words_so_far, separator = np.cumsum(~aside & ~cues["comma and"]), cues["comma and"]
    listed = may_be_person & (looks_personal | (last - first == 1)) & separator[first - 1]
    listed = (listed & ~text.in_role("nsubj nsubjpass")[last - 1])[main]
    listed[1:] &= words_so_far[first[main[1:]] - 1] == words_so_far[last[main[:-1]] - 1]
    chain = related[main]
    for _ in range(LONGEST_LIST):
        chain |= after(chain) & listed
    related[main] = chain
    return related


def correct_kinds(text: Sentences, chunks: Chunks) -> None:
    cues = text.cues
    first, last = chunks.spans()
    kind = chunks.kind[first]
    proper = np.isin(kind, (PERSON, PLACE, ORGANIZATION, NAME))
    forename = text.of_word(np.abs(text.spellings.maleness) > 60)[first]

    def preceded(mask: Mask) -> Mask:
        return mask[first - 1]

    def followed(mask: Mask) -> Mask:
        return mask[last]

    # A common word that has a capital only because it opens the sentence.
    common = text.opening & ~text.tagged("NNP NNPS") & text.of_word(text.spellings.entry > 0)
    kind[(kind == PERSON) & (last - first == 1) & common[first] & ~forename] = NAME

    # "joined Anaeko"
    kind[(kind == PERSON) & (last - first == 1) & ~forename & preceded(cues["joined"])] = ORGANIZATION

    schooled_or_signed = cues["attended"] | (cues["for"] & after(cues["played"]))
    kind[(kind == PERSON) & ~forename & preceded(schooled_or_signed) & ~followed(cues["genitive"])] = (
        ORGANIZATION
    )

    # "the film Rocky", "her role in Philadelphia", "Forrest Gump (1994)"
    work = cues["work"] & ~text.capital & ~text.tagged("VB VBZ VBP")
    role_in = cues["locative"] & after(cues["acted"])
    dated = cues["open"] & before(cues["year"]) & before(cues["close"], 2)
    titled = preceded(work | role_in) | (followed(dated) & ~preceded(cues["married by to"]))
    titled &= ~text.sentence_has(cues["offspring"])[first]
    kind[((kind == PERSON) | (kind == PLACE)) & titled & ~followed(cues["genitive"])] = NAME

    # "the James McGill Professor"
    kind[(kind == PERSON) & preceded(text.tagged("DT")) & followed(text.job & text.capital)] = NAME

    # "Ms. Paris", "Lathrop was born", "Thena's son", "Kro and his wife"
    life = cues["born died married attended studied"] | (cues["was open comma"] & before(cues["born died"]))
    life |= (cues["genitive"] & before(cues["kin"])) | (
        cues["and"] & before(cues["pronoun"]) & before(cues["kin"], 2)
    )
    lifespan = cues["open"] & before(cues["year"]) & before(cues["hyphen"], 2) & before(cues["was"], 5)
    is_object = preceded(text.tagged("IN DT") | cues["comma"]) | followed(before(cues["hyphen"], 1))
    personal = (followed(life) & ~is_object) | (
        followed(lifespan) & text.opening[first] & (kind != ORGANIZATION)
    )
    kind[proper & (personal | preceded(cues["honorific"] & text.capital)) & (last - first <= 5)] = PERSON
    # "Kishwer Zehra is a Pakistani politician"; companies are called makers and leaders too.
    job = text.job & ~before(text.tagged("NN NNS"))
    described = cues["was"] & before(text.tagged("DT")) & (before(job, 2) | before(job, 3) | before(job, 4))
    described &= ~before(text.tagged("IN"), 3)
    is_subject = text.opening[first] & followed(described) & (last - first <= 3)
    kind[is_subject & ((kind == PLACE) | (kind == NAME))] = PERSON
    introduced = cues["am"] & after(cues["first_person"]) | (cues["was"] & after(cues["alias"]))
    kind[proper & forename & preceded(introduced)] = PERSON  # "I am Ann Reed", "her name is Ann Reed"
    kind[relatives(text, first, last, kind)] = PERSON

    # "(Arabic: ...)" names a language, and "U.S." stays a place when it describes something.
    kind[(proper | (kind == NATIONALITY)) & followed(cues["colon"]) & preceded(cues["open semicolon"])] = NAME
    kind[(last - first == 1) & (cues["country"] & text.capital)[first] & proper] = PLACE
    chunks.assign(first, last, kind)
