"""A text document of any size, as decoded runs of whole lines."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Document, Unreadable
from mln import InputError
from mln.files import decode

RUN_BYTES = 1 << 21

_WHOLE_JSON = re.compile(r"\s*(\[|\{ *[\r\n])")
_ADVICE = "write one whole JSON object a line"


def line_runs(document: Document) -> Iterator[tuple[int, str]]:
    """Each run with the number of its first line. Line ends are left as they are."""
    stream = document.stream
    # In UTF-16 a line end is two bytes, and every run needs the byte-order mark to be decoded.
    mark = stream.peek(2)[:2]
    encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(mark)
    mark = stream.read(2) if encoding else b""
    line_ends = [end.encode(encoding or "ascii") for end in "\n\r"]
    number, rest = 1, b""
    while True:
        fresh = stream.read(RUN_BYTES)
        data = rest + fresh
        cut = len(data) if len(fresh) < RUN_BYTES else _last_line_end(data, line_ends)
        rest = data[cut:]
        if len(rest) > limits.LINE_BYTES:
            cause = f"the line is longer than the limit of {limits.LINE_BYTES >> 20} MB; split it"
            raise Unreadable(cause, document.place, number)
        if cut:
            run = decode(mark + data[:cut])
            if "\0" in run:
                cause = (
                    "holds a NUL character, as binary data does; remove it, or save the file as UTF-8 text"
                )
                raise Unreadable(cause, document.place, number + run.count("\n", 0, run.index("\0")))
            yield number, run
            number += run.count("\n") or run.count("\r")
        if len(fresh) < RUN_BYTES:
            return


def lines(document: Document) -> Iterator[str]:
    for _, run in line_runs(document):
        yield from io.StringIO(run, newline="")


def json_runs(document: Document) -> Iterator[tuple[int, str]]:
    """``line_runs`` for JSON Lines. A JSON array, or one indented object, is rewritten a record a line."""
    if not _WHOLE_JSON.match(decode(document.stream.peek(200)[:200])):
        yield from line_runs(document)
        return
    records = _parse(decode(document.read(limits.LINE_BYTES)), document.place, 1)
    yield 1, "\n".join(map(json.dumps, records if isinstance(records, list) else [records]))


def json_object(line: str, place: str, number: int) -> dict[str, Any]:
    """One line of JSON Lines, or the message that says what is wrong with it."""
    record = _parse(line.rstrip("\r\n"), place, number)
    if not isinstance(record, dict):
        raise InputError(f"this is not a JSON object; {_ADVICE}", place, number, 1)
    return record


def _parse(text: str, place: str, number: int) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff"), parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        cause = f"broken JSON ({error.msg.removesuffix(' at')}); {_ADVICE}"
        raise InputError(cause, place, number + error.lineno - 1, error.colno) from None
    except (RecursionError, ValueError):
        raise InputError(f"the JSON is nested too deeply or too large; {_ADVICE}", place, number) from None


def _last_line_end(data: bytes, line_ends: list[bytes]) -> int:
    for end in line_ends:
        # The last character is left out, since it could be the first half of "\r\n".
        found = data.rfind(end, 0, len(data) - len(end))
        while found > 0 and found % len(end):
            found = data.rfind(end, 0, found + 1)
        if found >= 0:
            return found + len(end)
    return 0
