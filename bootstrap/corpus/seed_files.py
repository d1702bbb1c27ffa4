"""Reading seeds and corrections from JSON Lines and from sheets in either layout."""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from bootstrap.corpus.documents import Document, Skipped, documents
from bootstrap.corpus.infobox import field_key
from bootstrap.corpus.lines import json_object, json_runs
from bootstrap.corpus.seeds import SEED, Seed, SeedBlock, SeedFact
from bootstrap.corpus.sheets import LINE, column_key, read_sheet
from bootstrap.fact_types import FactTypes
from bootstrap.text.dates import normalize_date
from mln import InputError
from mln.files import PathArgument

ATTRIBUTES = ("gender", "religion")  # inferred from a whole text, so they are not among the fact types

_PERSON_COLUMNS = ("person", "name", "full_name")
_OTHER_COLUMN = re.compile(rf"{LINE}|(\w+_)?(id|note|comment|remark|source|url|link|page|description)s?")
_VERDICTS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "right", "correct", "ok", "✓", "✔"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "wrong", "incorrect", "✗", "✘"], False),
}
_NO_VALUE = re.compile(r"(?i)n/a|#n/a|nan|null|none|unknown|[-–—?]+")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")  # exports put it before text that a spreadsheet would run


def read_seed_file(path: PathArgument, fact_types: FactTypes) -> list[Seed]:
    skipped = Skipped()
    reader = _SeedReader(fact_types)
    seeds: list[Seed] = []
    for document in documents([path], skipped):
        if document.format == "jsonl":
            seeds += reader.json_lines(document)
        elif document.format in ("csv", "xlsx", "text"):
            seeds += reader.sheet(document)
        else:
            cause = "is not a seeds file; give JSON Lines, CSV or .xlsx (`biosnowball seeds` reads articles)"
            raise InputError(cause, document.place)
    if skipped:
        raise InputError(skipped.pages[0][1], skipped.pages[0][0])
    if not seeds and not reader.unreviewed:
        raise InputError("holds no seeds; add a person with a fact or a block", path)
    return seeds


def _tidy(text: str) -> str:
    return _FORMULA_GUARD.sub("", " ".join(unicodedata.normalize("NFC", text).split()))


class _SeedReader:
    def __init__(self, fact_types: FactTypes) -> None:
        self.fact_types = fact_types
        self.unreviewed = 0
        self.place, self.line = "", 0
        # "Date of birth" and "Alma mater" name a type too, if only one type lists them for infoboxes.
        labels = [(field_key(label), name) for name, kind in fact_types.items() for label in kind.infobox]
        self.names = {key: name for key, name in labels if {n for k, n in labels if k == key} == {name}}
        self.names |= {field_key(name): name for name in (*fact_types, *ATTRIBUTES)}

    def json_lines(self, document: Document) -> Iterator[Seed]:
        self.place = document.place
        for first, run in json_runs(document):
            for number, line in enumerate(io.StringIO(run, newline=""), first):
                self.line = number
                if line.strip():
                    yield self._seed(_as_written(json_object(line, self.place, number)))

    def sheet(self, document: Document) -> list[Seed]:
        self.place = document.place
        people: dict[object, tuple[str, list[SeedFact]]] = {}
        wanted = "the columns person, type and value, or person and a column for each fact type"
        for frame in read_sheet(document, self._is_header, wanted):
            column = next(name for name in _PERSON_COLUMNS if name in frame.columns)
            long = "type" in frame.columns and "value" in frame.columns
            for row in frame.iter_rows(named=True):
                self.line = row[LINE]
                facts = list(self._fact_row(row) if long else self._person_row(row, column))
                if facts:
                    person = _tidy(row[column] or "")
                    if not person:
                        raise self._error("the person is missing; give the name on every row")
                    key = (person, row.get("person_id")) if long else len(people)
                    people.setdefault(key, (person, []))[1].extend(facts)
        return [Seed(person, tuple(facts)) for person, facts in people.values()]

    def _is_header(self, keys: list[str]) -> bool:
        whole = ("type" in keys) == ("value" in keys)
        return whole and any(name in keys for name in _PERSON_COLUMNS) and sum(map(bool, keys)) > 1

    def _fact_row(self, row: dict[str, Any]) -> Iterator[SeedFact]:
        verdict = (row.get("correct") or "").strip()
        # In an exported sheet, a row that the user added has no probability and needs no mark.
        if not verdict and row.get("probability") is not None:
            self.unreviewed += 1
            return
        if row["type"] is None and row["value"] is None:
            return
        if verdict and verdict.lower() not in _VERDICTS:
            raise self._error(f"`correct` is {verdict!r}; write yes or no")
        block = row.get("block") and _FORMULA_GUARD.sub("", row["block"].strip())
        correct = _VERDICTS.get(verdict.lower(), True)
        yield self._fact(SeedFact(row["type"] or "", row["value"] or "", correct, block=block))

    def _person_row(self, row: dict[str, Any], person_column: str) -> Iterator[SeedFact]:
        for column, cell in row.items():
            if column != person_column and not _OTHER_COLUMN.fullmatch(column) and cell is not None:
                for value in map(str.strip, re.split(r"[;|\n]", cell)):
                    if value and not _NO_VALUE.fullmatch(value):
                        yield self._fact(SeedFact(column, value))

    def _seed(self, record: dict[str, Any]) -> Seed:
        try:
            seed = SEED.validate_python(record)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"]))
            cause = fault["msg"].replace("a valid tuple", "a list")
            raise self._error(f"{field}: {cause}; a seed has `person`, `facts` and `blocks`") from None
        if not seed.person.strip():
            raise self._error("the person is missing; give a name")
        if "facts" not in record and "blocks" not in record:
            raise self._error("the seed has neither `facts` nor `blocks`; give a list of either")
        return Seed(
            _tidy(seed.person), tuple(map(self._fact, seed.facts)), tuple(map(self._block, seed.blocks))
        )

    def _fact(self, fact: SeedFact) -> SeedFact:
        name, value = self._type(fact.type), _tidy(fact.value)
        if not value:
            raise self._error(f"the {name} has no value; give one or remove the fact")
        if name in self.fact_types and self.fact_types[name].values[:1] == ("date",):
            value = self._date(value)
        return replace(fact, type=name, value=value)

    def _date(self, value: str) -> str:
        value = re.sub(r"[ T]00:00(:00(\.0+)?)?Z?$", "", value)  # a spreadsheet's date cell
        value = re.sub(r"^(\d{3,4})\.0$", r"\1", value)
        numbers = re.fullmatch(r"(\d\d?)[-./](\d\d?)[-./](\d+)", value)
        if numbers:
            first, second, year = map(int, numbers.groups())
            if len(numbers[3]) < 3 or (first != second and max(first, second) <= 12):
                raise self._error(f"the date {value!r} can be read in two ways; write it as YYYY-MM-DD")
            value = f"{year:04}-{min(first, second):02}-{max(first, second):02}"
        if re.fullmatch(r"\d{5}", value):
            raise self._error(f"{value} is a spreadsheet's day number; write the date as YYYY-MM-DD")
        date = normalize_date(value)
        if date is None and re.fullmatch(r"\d+[-./]\d+[-./]\d+", value):
            raise self._error(f"{value!r} is not a date; write it as YYYY-MM-DD")
        return date or value  # a correction may be about words such as "the following spring"

    def _block(self, block: SeedBlock) -> SeedBlock:
        marked = [(span.start, span.end) for span in block.facts or ()]
        marked += [(link.start, link.end) for link in block.links]
        for start, end in (*marked, *(block.judged or ())):
            if not 0 <= start < end <= len(block.text):
                cause = f"the span {start}-{end} is not within its text of {len(block.text)} characters"
                raise self._error(f"{cause}; count characters from 0, with `end` exclusive")
        facts = block.facts and tuple(replace(span, type=self._type(span.type)) for span in block.facts)
        return replace(block, facts=facts, types=block.types and tuple(map(self._type, block.types)))

    def _type(self, written: str) -> str:
        if written in self.fact_types:
            return written
        if name := self.names.get(field_key(written)):
            return name
        nearest = self.names[get_close_matches(field_key(written), self.names, 1, 0)[0]]
        raise self._error(
            f"{written!r} is not a fact type; did you mean {nearest!r}? Correct or remove it, "
            "or add the type to the fact types file"
        )

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.place, self.line)


def _as_written(record: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """Field names in any case, null for an absent field, and numbers where text is meant."""
    fields = {}
    for name, value in record.items():
        key = name if name.isalpha() and name.islower() else column_key(name)
        if isinstance(value, list) and depth < 2:
            value = [_as_written(item, depth + 1) if isinstance(item, dict) else item for item in value]
        elif key in ("value", "block", "source") and type(value) in (int, float):
            value = str(value)
        if value is not None:
            fields[key] = value
    return fields
