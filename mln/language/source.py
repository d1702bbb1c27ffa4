"""The lines of a model or evidence file: includes, comments, and statements that span lines."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from mln.errors import InputError
from mln.files import read_text
from mln.language.constants import QUOTED
from mln.language.syntax import Place

MAX_INCLUDES = 1000  # Files that each include the next one twice would otherwise expand without end.
MAX_INCLUDE_DEPTH = 50

_INCLUDE = re.compile(r'\s*#\s*include\s*["“<]([^"”>]+)["”>]\s*(//.*)?')
# The last alternative is a quotation that is never closed; taking all of it keeps the scan linear.
_STRING_OR_COMMENT = re.compile(rf'{QUOTED}|[“„][^“”„"\n]*[”“]|//.*|/\*.*?(?:\*/|$)|(".*)')
# What word processors put in the place of plain characters; each is one character, so columns hold.
_TYPOGRAPHY = str.maketrans("−–’\u200b\ufeff", "--'  ")
_STRING = re.compile(QUOTED)
_ENDS_OPEN = re.compile(r"(?:[\^,]|=>|(?<![\w'-])v)\s*$")
_STARTS_OPEN = re.compile(r"\s*(?:\^|=>|<=>|v\s|v\(.*\()")


@dataclass(frozen=True)
class Source:
    """Lines with their includes expanded, and where each came from."""

    lines: list[str]
    origins: list[tuple[str, int]]

    @classmethod
    def of(cls, text: str, name: str) -> Source:
        lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not lines[-1]:
            lines.pop()
        return cls(lines, list(zip(repeat(name), range(1, len(lines) + 1))))

    def place(self, index: int, column: int = 1) -> Place:
        return Place(*self.origins[index], column)

    @property
    def text(self) -> str:
        return "\n".join([*self.lines, ""])


def read_source(text: str, name: str) -> Source:
    source = Source.of(text, name)
    return _expand(source, (Path(name).resolve(),), []) if "#" in text and "include" in text else source


def _expand(source: Source, parents: tuple[Path, ...], seen: list[Path]) -> Source:
    expanded, scanner = Source([], []), Scanner()
    for index, line in enumerate(source.lines):
        include = None if scanner.in_comment else _INCLUDE.fullmatch(line)
        if include is None:
            if "*" in line:
                scanner.code(line)
            expanded.lines.append(line)
            expanded.origins.append(source.origins[index])
            continue
        place = source.place(index)
        path = Path(place.file).parent / include[1].replace("\\", "/")
        if path.suffix.lower() in (".cpp", ".cc", ".c", ".h"):
            raise place.error("included code is never run; give the function's values in the evidence")
        if "\0" in include[1] or not path.is_file():
            raise place.error(f"there is no file {path} to include; check the path")
        if path.resolve() in parents:
            raise place.error(f"{path} includes itself; remove one #include")
        seen.append(path)
        if len(seen) > MAX_INCLUDES or len(parents) > MAX_INCLUDE_DEPTH:
            limits = f"{MAX_INCLUDES} includes or {MAX_INCLUDE_DEPTH} levels of them"
            raise place.error(f"more than {limits}; merge some files")
        inner = _expand(Source.of(read_text(path), str(path)), (*parents, path.resolve()), seen)
        expanded.lines.extend(inner.lines)
        expanded.origins.extend(inner.origins)
    return expanded


class Scanner:
    """Blanks out comments line by line, keeping every other character in its column."""

    def __init__(self) -> None:
        self.in_comment = False

    def code(self, line: str) -> str:
        if self.in_comment:
            end = line.find("*/")
            if end < 0:
                return ""
            self.in_comment = False
            line = " " * (end + 2) + line[end + 2 :]
        pieces, position = [], 0
        for found in _STRING_OR_COMMENT.finditer(line):
            text = found[0]
            if text[0] == "/":
                self.in_comment = text[1] == "*" and not text[2:].endswith("*/")
            kept = " " * len(text) if text[0] == "/" else '"' if found[1] else f'"{text[1:-1]}"'
            pieces += [line[position : found.start()].translate(_TYPOGRAPHY), kept]
            position = found.end()
        return ("".join(pieces) + line[position:].translate(_TYPOGRAPHY)).rstrip()

    def finish(self, source: Source) -> None:
        if self.in_comment:
            index = max(index for index, line in enumerate(source.lines) if "/*" in line)
            place = source.place(index, source.lines[index].rindex("/*") + 1)
            raise place.error("this comment is never closed; end it with */")


@dataclass(frozen=True)
class Statement:
    """The code of one or more consecutive lines."""

    text: str
    source: Source
    first: int  # index of its first line

    @property
    def last(self) -> int:
        return self.first + self.text.count("\n")

    @property
    def place(self) -> Place:
        return self.at(len(self.text) - len(self.text.lstrip()))

    def at(self, position: int) -> Place:
        line_start = self.text.rfind("\n", 0, position) + 1
        return self.source.place(self.first + self.text.count("\n", 0, position), position - line_start + 1)


def continues(source: Source, index: int, scanner: Scanner) -> int | None:
    """The index of the next line with code, if that line starts with a connective."""
    ahead = Scanner()
    ahead.in_comment = scanner.in_comment
    for following in range(index + 1, len(source.lines)):
        if code := ahead.code(source.lines[following]):
            return following if _STARTS_OPEN.match(code) else None
    return None


def read_statement(source: Source, first: int, scanner: Scanner) -> Statement:
    """The statement that starts on a line; its text is empty if the line holds no code."""
    codes = [scanner.code(source.lines[first])]
    bare = _STRING.sub('""', codes[0])
    in_braces = "{" in bare and "}" not in bare
    is_open, index = bool(_ENDS_OPEN.search(bare[-80:])), first
    while codes[0] and index + 1 < len(source.lines):
        last = index + 1 if is_open or in_braces else continues(source, index, scanner)
        if last is None:
            break
        codes += [scanner.code(line) for line in source.lines[index + 1 : last + 1]]
        index, bare = last, _STRING.sub('""', codes[-1])
        if bare:
            is_open, in_braces = bool(_ENDS_OPEN.search(bare[-80:])), in_braces and "}" not in bare
    return Statement("\n".join(codes), source, first)


def undeclared(name: str, declared: Iterable[str], place: Place) -> InputError:
    """The error for an unknown predicate, naming the nearest declared one."""
    by_case = {other.lower(): other for other in declared}
    near = difflib.get_close_matches(name.lower()[:100], by_case, n=1)
    advice = f"did you mean {by_case[near[0]]}?" if near else "declare it in the model, with its types"
    return place.error(f"{name[:100]} is not declared; {advice}")
