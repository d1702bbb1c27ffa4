"""The phrases of an article that satisfy each attribute's domain model, with what surrounds them."""

from __future__ import annotations

import re

import numpy as np
import polars as pl

from bootstrap.attributes.domains import DATES, FORMS, SLOT, domain_forms
from bootstrap.attributes.landmarks import Landmarks
from bootstrap.joint.columns import Flags, Indexes, among
from bootstrap.text import hash_words, tokenize
from bootstrap.text.annotations import PHRASE_KINDS, ROLES
from bootstrap.text.dates import normalize_date
from bootstrap.text.wordlists import CREEDS, words

PRONOUNS_KEPT = 12  # later pronouns add cost and nothing else
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_DAY_BEFORE_BRACKETS = re.compile(r"\b(\d\d?\s[A-Z][a-z]+|[A-Z][a-z]+\s\d\d?),?\s*[\[(][^\])]*[\])],?\s*$")
_SPANS = pl.Schema({"attribute": pl.String, "value": pl.String, "first": pl.Int64, "last": pl.Int64})


def find_mentions(marks: Landmarks, domain: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """A row for each mention of a possible value, in the order of the text.

    ``facts`` has the joint model's probability (``joint``) for each ``attribute`` and ``last`` token.
    """
    spans = pl.concat(
        [_dates(marks), _places(marks, facts), _listed(marks, domain), _predicates(marks)],
        how="diagonal_relaxed",
    )
    # Of two values that end together, the commoner comes first: "physicist", then "theoretical physicist".
    spans = spans.sort(
        "last", "people", "attribute", "value", descending=[False, True, False, False], nulls_last=True
    )
    spans = spans.unique(["attribute", "value", "last"], keep="first", maintain_order=True)
    first, last = spans["first"].to_numpy(), spans["last"].to_numpy()
    article = marks.article[first]
    start, end = marks.article_tokens[article], marks.article_tokens[article + 1]
    birth, death = marks.after_birth[first], marks.after_death[first]
    in_lead, named = marks.lead[first], marks.in_phrase("person organization name")
    zone = np.select(
        [marks.predicate[first], in_lead, marks.block[first] == marks.block[start]], [0, 1, 2], default=3
    )
    described = spans.with_columns(
        article=article,
        position=(first - start) / (end - start),
        hook=marks.in_sentence(marks.subject)[first],
        zone=pl.Series(["predicate", "lead", "opening", "body"]).gather(zone),
        owner=pl.Series(["nobody", "subject", "relative", "other"]).gather(marks.owner[first]),
        keyword=pl.Series(["plain", "born", "died"]).gather(
            np.argmax([np.full(len(birth), -1), birth, death], axis=0)
        ),
        sentence=marks.sentence[first],
        bracketed=marks.bracketed[first],
        in_name=named[first] & (marks.beside(named, first, -1) | marks.beside(named, last - 1, 1)),
        role=pl.Series(ROLES).gather(marks.text.tokens.role[last - 1]),
        # "the French painter Paul Signac" says what a neighbour is.
        of_neighbour=marks.beside(marks.other_person, last - 1, 1)
        | (marks.beside(marks.is_tag("NN"), last - 1, 1) & marks.beside(marks.other_person, last - 1, 2)),
    )
    is_pronoun, count = pl.col("attribute") == "gender", pl.int_range(pl.len()).over(SLOT)
    return (
        described.filter(~is_pronoun | (count < PRONOUNS_KEPT))
        .join(facts, on=["attribute", "last"], how="left", maintain_order="left")
        .with_columns(pl.col("joint", "people").fill_null(0))
    )


def _spans(attribute: str, values: list[str | None], first: Indexes, last: Indexes) -> pl.DataFrame:
    columns = {"attribute": [attribute] * len(values), "value": values, "first": first, "last": last}
    return pl.DataFrame(columns, _SPANS).drop_nulls()


def _written(marks: Landmarks, first: Indexes, last: Indexes) -> list[tuple[str, str, str]]:
    """Each span's text, between the characters before it and those after it."""
    texts, tokens = marks.text.texts, marks.text.tokens
    spans = marks.block[first].tolist(), tokens.start[first].tolist(), tokens.end[last - 1].tolist()
    return [
        (texts[block][max(start - 50, 0) : start], texts[block][start:end], texts[block][end : end + 20])
        for block, start, end in zip(*spans, strict=True)
    ]


def _date(before: str, written: str, after: str) -> str | None:
    """A date given in two calendars, "13 June [O.S. 1 June] 1882", is read in the first."""
    if written.isdigit() and (day := _DAY_BEFORE_BRACKETS.search(before)):
        return normalize_date(f"{day[1]} {written}") or normalize_date(written)
    return normalize_date(written, after)


def _dates(marks: Landmarks) -> pl.DataFrame:
    """Dates with a day; a bare year or month only in the lead, or after a word of birth or death."""
    phrases = marks.text.phrases
    first, last = phrases.first, phrases.last
    keyed = marks.lead[first] | (np.maximum(marks.after_birth, marks.after_death)[first] >= 0)
    chosen = (phrases.kind == PHRASE_KINDS.index("date")) & (
        keyed | (last - first > 2) | _is_long(marks, first)
    )
    first, last = first[chosen], last[chosen]
    values = [_date(*written) for written in _written(marks, first, last)]
    complete = np.array([len(value or "") >= len("1900-01-01") for value in values], np.bool_)
    birth, death = (
        [value if keep else None for value, keep in zip(values, kept.tolist(), strict=True)]
        for kept in (complete | keyed[chosen], (complete | keyed[chosen]) & marks.dead[marks.article[first]])
    )
    return pl.concat([_spans(DATES[0], birth, first, last), _spans(DATES[1], death, first, last)])


def _is_long(marks: Landmarks, token: Indexes) -> Flags:
    """A numeric date, such as 1990-01-02, is one token."""
    return marks.text.tokens.end[token] - marks.text.tokens.start[token] >= len("1/2/1990")


def _places(marks: Landmarks, facts: pl.DataFrame) -> pl.DataFrame:
    """Places, and other names where a birthplace would stand: the tagger does not know every village."""
    phrases = marks.text.phrases
    first, last = phrases.first, phrases.last
    placed = marks.beside(marks.is_word(words("in at near of")), first, -1) & (marks.after_birth[first] >= 0)
    dated = marks.lead[first] & marks.beside(marks.in_phrase("date"), first, -2)
    placed |= dated & marks.beside(marks.is_word(words(", in")), first, -1)
    extracted = facts.filter(pl.col("attribute") == "birth_place", pl.col("joint") > 0.1)["last"].to_numpy()
    chosen = among(phrases.kind, PHRASE_KINDS, "place") | (
        among(phrases.kind, PHRASE_KINDS, "organization name person") & (placed | np.isin(last, extracted))
    )
    chosen &= ~marks.is_word(words("o.s. n.s."))[first]
    first, last = first[chosen], last[chosen]
    spans = _spans("birth_place", [text for _, text, _ in _written(marks, first, last)], first, last)
    return spans.with_columns(
        pl.col("value").str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_prefix("the ")
    )


def _listed(marks: Landmarks, domain: pl.DataFrame) -> pl.DataFrame:
    """The domain's forms, found by a rolling hash of one, two and more words."""
    forms = domain_forms(domain)
    listed = tokenize(forms["form"].to_list())
    form_words, sizes = hash_words(listed.words)[listed.word], np.diff(listed.block_tokens)
    text = marks.text
    hashes = np.append(text.word_hash[text.tokens.word], np.zeros(sizes.max(), np.uint64))
    first = np.flatnonzero(np.isin(text.word_hash, form_words[listed.block_tokens[:-1]])[text.tokens.word])
    key, form_key, found = np.zeros(len(first), np.uint64), np.zeros(len(forms), np.uint64), []
    for size in range(1, sizes.max() + 1):
        key = key * _MIXER + hashes[first + size - 1]
        form_key = form_key * _MIXER + form_words.take(listed.block_tokens[:-1] + size - 1, mode="clip")
        here = pl.DataFrame({"key": key, "first": first, "last": first + size})
        found.append(here.join(forms.with_columns(key=form_key).filter(sizes == size), on="key"))
    spans = pl.concat(found)
    first, last, attribute = spans["first"].to_numpy(), spans["last"].to_numpy(), pl.col("attribute")
    capital = (pl.Series(text.words, dtype=pl.String) != marks.lower).to_numpy()[text.tokens.word]
    label = marks.beside(marks.is_word(words(": language pronunciation")), last - 1, 1)
    spans = spans.filter(
        pl.Series(marks.sentence[first] == marks.sentence[last - 1]),
        (attribute != "nationality") | pl.Series(capital[first] & ~label),
        (attribute != "occupation") | pl.Series(marks.is_tag("NN NNS NNP")[last - 1]),
        (attribute != "religion") | pl.Series(~(marks.subject | marks.other_person)[first]),
    )
    # "South African" hides "African", but a record producer is a producer too.
    return spans.filter(
        pl.col("last") == pl.col("last").max().over("attribute", "first"),
        (attribute == "occupation") | (pl.col("first") == pl.col("first").min().over("attribute", "last")),
    ).select(*_SPANS, "people")


def _predicates(marks: Landmarks) -> pl.DataFrame:
    """Values that no list holds, from the lead: "was a Tuvaluan luthier"."""
    text, phrases = marks.text, marks.text.phrases
    # Up to the first preposition or clause, the predicate describes the person and nothing else.
    stop = marks.is_tag("IN TO WP WDT VBN VBG") & marks.predicate
    own = (marks.predicate & (marks.earlier(stop) < 0))[phrases.first]
    noun = own & (phrases.kind == PHRASE_KINDS.index("noun")) & marks.is_tag("NN")[phrases.last - 1]
    noun &= among(text.tokens.role, ROLES, "attr conj appos")[phrases.last - 1]
    # The tagger takes a rare demonym for a place, but its ending gives it away.
    ending = marks.lower.str.contains(r"(an|ese|ish)$").to_numpy()[text.tokens.word[phrases.first]]
    rare = among(phrases.kind, PHRASE_KINDS, "place") & ending & (phrases.last - phrases.first == 1)
    rare &= marks.beside(marks.is_word(words("a an")), phrases.first, -1)
    demonym = own & (among(phrases.kind, PHRASE_KINDS, "nationality") | rare)
    demonym &= ~marks.is_word(CREEDS.union(FORMS["religion"], FORMS["nationality"]))[phrases.last - 1]
    noun &= ~marks.is_word(frozenset(FORMS["occupation"]))[phrases.last - 1]
    end, first, last = phrases.last[noun], phrases.first[demonym], phrases.last[demonym]
    return pl.concat(
        [
            _spans("occupation", marks.lower.gather(text.tokens.word[end - 1]).to_list(), end - 1, end),
            _spans("nationality", [written for _, written, _ in _written(marks, first, last)], first, last),
        ]
    )
