"""Reading a .db file: one atom or function value a line."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from mln.errors import InputError
from mln.files import PathArgument, read_text
from mln.language.constants import (
    ANY_CONSTANT,
    NAME_TAIL,
    NUMBER,
    QUOTED,
    Key,
    checked_constant,
    read_constant,
    spell,
)
from mln.language.source import Scanner, Source, read_source, undeclared
from mln.language.syntax import Declaration, Place

TRUE, FALSE, UNKNOWN = 1.0, 0.0, math.nan
MAX_ERRORS = 100  # To collect; a wrong file would give one a line.

_LINE = re.compile(
    rf"\s*+(?:([!?])\s*+|({NUMBER}|{ANY_CONSTANT})\s*+=\s*+|({NUMBER})\s++)?"
    rf"([^\W\d]{NAME_TAIL}+)\s*+(?:\(\s*+((?:{ANY_CONSTANT})(?:\s*+,\s*+(?:{ANY_CONSTANT}))*+)?\s*+\))?\s*+"
)
_ARGUMENT = re.compile(ANY_CONSTANT)


@dataclass
class Entries:
    """What the files say about one predicate or function."""

    rows: list[list[str]] = field(default_factory=list)  # the arguments as spelt; then a function's result
    # 1 true, 0 false, NaN unknown, a likelihood between them; or a numeric function's value.
    values: list[float] = field(default_factory=list)
    origins: list[tuple[str, int]] = field(default_factory=list)

    def column(self, position: int) -> tuple[list[str], dict[str, Key]]:
        """One argument's spellings, and the constant that each distinct spelling stands for."""
        spellings = [row[position] for row in self.rows]
        keys: dict[str, Key] = {}
        for spelling in dict.fromkeys(spellings):
            try:
                keys[spelling] = checked_constant(spelling)
            except ValueError as error:
                raise Place(*self.origins[spellings.index(spelling)], 1).error(str(error)) from None
        return spellings, keys


def read_database(
    paths: Iterable[PathArgument], declarations: Mapping[str, Declaration]
) -> dict[str, Entries]:
    """The files of one world."""
    entries: defaultdict[str, Entries] = defaultdict(Entries)
    for path in paths:
        read_entries(read_source(read_text(path), str(path)), declarations, entries)
    return dict(entries)


def read_entries(
    source: Source,
    declarations: Mapping[str, Declaration],
    entries: defaultdict[str, Entries],
    errors: list[InputError] | None = None,
) -> None:
    """The first error is raised, unless a list is given to collect them."""
    scanner = Scanner()
    for index, line in enumerate(source.lines):
        try:
            found = None if scanner.in_comment else _LINE.fullmatch(line)
            if found is None:
                code = scanner.code(line).removesuffix(".")
                if not code:
                    continue
                if (found := _LINE.fullmatch(code)) is None:
                    raise _malformed(source, index, code)
            sign, result, likelihood, name, arguments = found.groups()
            row = _ARGUMENT.findall(arguments) if arguments else []
            declared = declarations.get(name)
            if declared is None:
                raise undeclared(name, declarations, source.place(index, found.start(4) + 1))
            if result is None and likelihood is None and declared.kind == "predicate":
                value = TRUE if sign is None else FALSE if sign == "!" else UNKNOWN
            else:
                value = _value(declared, result, likelihood, source.place(index))
                row += [result] * (declared.kind == "function")
            if len(row) != len(declared.types):
                raise source.place(index, found.start(4) + 1).error(declared.arity_message)
        except InputError as error:
            if errors is None:
                raise
            errors.append(error)
            if len(errors) >= MAX_ERRORS:
                return
            continue
        listed = entries[name]
        listed.rows.append(row)
        listed.values.append(value)
        listed.origins.append(source.origins[index])
    scanner.finish(source)


def read_atom(text: str, place: Place) -> tuple[str, str]:
    """A ground atom's predicate, and its arguments in one spelling, without a model to check them against."""
    found = _LINE.fullmatch(text)
    try:
        if found and not any(found.groups()[:3]):
            return found[4], ",".join(spell(read_constant(one)) for one in _ARGUMENT.findall(found[5] or ""))
    except ValueError:
        pass
    raise place.error(f"{text[:80]} is not a ground atom; write one a line, as in P(A)")


def _value(declared: Declaration, result: str | None, likelihood: str | None, place: Place) -> float:
    name = declared.name
    if declared.kind == "predicate":
        if likelihood is None:
            raise place.error(f"{name} is a predicate, not a function; write {name}(...) or !{name}(...)")
        if not 0 <= float(likelihood) <= 1:
            raise place.error(f"{likelihood} is not a probability; give a number from 0 to 1")
        return float(likelihood)
    if declared.kind == "numeric":
        if result is None or not re.fullmatch(NUMBER, result) or not math.isfinite(float(result)):
            raise place.error(f"{name} is a numeric function; give a finite value, as in 0.73 = {name}(A)")
        return float(result)
    if result is None or not _ARGUMENT.fullmatch(result):
        raise place.error(f"{name} is a function; give a constant for its value, as in B = {name}(A)")
    return TRUE


def _malformed(source: Source, index: int, code: str) -> InputError:
    prefix = _LINE.match(code)
    bare = re.sub(QUOTED, "", code)
    if re.match(r"\s*-?\d+,\d", code):
        advice = "write numbers with a decimal point"
    elif '"' in bare:
        advice = "close the quotation on the same line"
    elif bare.count("(") != bare.count(")"):
        advice = "check the brackets"
    elif bare.count("(") == 1 and bare.endswith(")"):
        advice = "separate arguments by commas, and put constants with spaces or punctuation in double quotes"
    else:
        advice = "write one atom a line, as in P(A), !P(A), ?P(A) or 0.8 P(A)"
    return source.place(index, prefix.end() + 1 if prefix else 1).error(
        f"this is not a ground atom; {advice}"
    )
