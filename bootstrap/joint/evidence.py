"""A reading as the evidence tables of the formula file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

import numpy as np
import polars as pl

from bootstrap.joint.bio_patterns import bio_patterns
from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import Flags, Indexes, spread
from bootstrap.joint.fact_patterns import fact_patterns
from bootstrap.joint.pronouns import PronounLinks, coreferences, link_pronouns, pronoun_patterns
from bootstrap.joint.reading import Reading
from bootstrap.joint.spelling import Spelling
from bootstrap.joint.vocabulary import Occurrences, Vocabulary

PATTERN_PREDICATES = ("Pattern", "BioPattern", "PronounPattern")

# A user's predicate: a fixed table, or a function that makes the table for each batch.
OwnEvidence = Mapping[str, pl.DataFrame | Callable[[Reading], pl.DataFrame]]


def comparable(text: pl.Expr) -> pl.Expr:
    """One spelling of accents, apostrophes and spaces, so that a user's table meets the text."""
    return text.str.normalize("NFC").str.replace_all("’", "'").str.replace_all(r"\s+", " ").str.strip_chars()


class Evidence:
    """Makes each table only if a formula asks for it."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def tables(
        self, predicates: Iterable[str], vocabularies: Mapping[str, Vocabulary]
    ) -> dict[str, pl.DataFrame]:
        return {
            name: self._patterns(name, vocabularies[name])
            if name in PATTERN_PREDICATES
            else BUILDERS[name](self)
            for name in predicates
        }

    def occurrences(self, predicate: str) -> Occurrences:
        if predicate == "PronounPattern":
            templates = pronoun_patterns(self._links, self._spelling)
        else:
            templates = (fact_patterns if predicate == "Pattern" else bio_patterns)(
                self.reading, self._spelling
            )
        return Occurrences(self._spelling.symbols, templates)

    def fact_atoms(self, which: Flags) -> pl.DataFrame:
        """The arguments of the Fact atoms marked in a table of candidates by kinds."""
        rows, kinds = np.nonzero(which)
        names = kinds_of(self.reading.fact_types)
        return self._pairs(rows, kind=pl.Series(names, dtype=pl.Enum(names)).gather(kinds))

    def people_atoms(self, people: Indexes, **more: pl.Series) -> pl.DataFrame:
        people = people.astype(np.int32, copy=False)
        return pl.DataFrame({"person": people, "block": self.reading.text.people.block[people], **more})

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling(self.reading)

    @cached_property
    def _links(self) -> PronounLinks:
        return link_pronouns(self.reading)

    def _pairs(self, rows: Indexes, **more: pl.Series) -> pl.DataFrame:
        candidates, units = self.reading.candidates, self.reading.units
        phrase, block = units.phrase[candidates.unit], units.block[candidates.unit]
        return pl.DataFrame(
            {"person": candidates.person[rows], "phrase": phrase[rows], "block": block[rows], **more}
        )

    def _patterns(self, predicate: str, vocabulary: Vocabulary) -> pl.DataFrame:
        owners, indexes = self.occurrences(predicate).match(vocabulary)
        pattern = vocabulary.column(indexes)
        if predicate == "Pattern":
            return self._pairs(owners, pattern=pattern)
        if predicate == "BioPattern":
            return self.people_atoms(owners, pattern=pattern)
        units, unit = self.reading.units, self._links.unit[owners]
        pronoun = self._links.pronoun[owners]
        return pl.DataFrame(
            {"pronoun": pronoun, "phrase": units.phrase[unit], "block": units.block[unit], "pattern": pattern}
        )

    def _mentions(self) -> pl.DataFrame:
        return self.people_atoms(np.flatnonzero(self.reading.considered))

    def _candidate(self) -> pl.DataFrame:
        return self.fact_atoms(self.reading.candidates.allowed)

    def _coref(self) -> pl.DataFrame:
        person, pronoun = coreferences(self.reading)
        return pl.DataFrame(
            {"person": person, "pronoun": pronoun, "block": self.reading.units.block[pronoun]}
        )

    def _next(self) -> pl.DataFrame:
        person, unit = self.reading.candidates.person, self.reading.candidates.unit
        rows, phrase = np.flatnonzero(person[:-1] == person[1:]), self.reading.units.phrase[unit]
        return self.people_atoms(
            person[rows], phrase=pl.Series(phrase[rows]), following=pl.Series(phrase[rows + 1])
        )

    def _score(self) -> pl.DataFrame:
        scores = self.reading.candidates.score
        return self.fact_atoms(scores != 0).with_columns(value=scores[scores != 0].astype(np.float64))

    def _text(self) -> pl.DataFrame:
        return self.reading.phrases().select("phrase", text=comparable(pl.col("value")))

    def _name(self) -> pl.DataFrame:
        return self.reading.people.select("person", comparable(pl.col("name")))

    def _word(self) -> pl.DataFrame:
        text = self.reading.text
        phrase, token = spread(text.phrases.first, text.phrases.last)
        words = pl.Series(text.words, dtype=pl.String).str.to_lowercase()
        return pl.DataFrame({"phrase": phrase, "word": words.gather(text.tokens.word[token])})


BUILDERS: dict[str, Callable[[Evidence], pl.DataFrame]] = {
    "Mentions": Evidence._mentions,
    "Candidate": Evidence._candidate,
    "CoRef": Evidence._coref,
    "Next": Evidence._next,
    "Score": Evidence._score,
    "Text": Evidence._text,
    "Name": Evidence._name,
    "Word": Evidence._word,
}
