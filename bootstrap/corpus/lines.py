"""A text document of any size, as decoded runs of whole lines."""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Iterator
from typing import Any

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Document, Unreadable
from mln import InputError
from mln.files import decode

RUN_BYTES = 1 << 21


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
                cause = "holds binary data, not text; save it as UTF-8 in one of the formats that are read"
                raise Unreadable(cause, document.place)
            yield number, run
            number += run.count("\n") or run.count("\r")
        if len(fresh) < RUN_BYTES:
            return


def lines(document: Document) -> Iterator[str]:
    for _, run in line_runs(document):
        yield from io.StringIO(run, newline="")


def json_object(line: str, place: str, number: int) -> dict[str, Any]:
    """One line of JSON Lines, or the message that says what is wrong with it."""
    advice = "write one whole JSON object a line"
    try:
        record = json.loads(line.lstrip("\ufeff"), parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        cause = f"broken JSON ({error.msg.removesuffix(' at')}); {advice}"
        raise InputError(cause, place, number, error.pos + 1) from None
    except (RecursionError, ValueError):
        raise InputError(f"the JSON is nested too deeply or too large; {advice}", place, number) from None
    if not isinstance(record, dict):
        raise InputError(f"this is not a JSON object; {advice}", place, number, 1)
    return record


def _last_line_end(data: bytes, line_ends: list[bytes]) -> int:
    for end in line_ends:
        # The last character is left out, since it could be the first half of "\r\n".
        found = data.rfind(end, 0, len(data) - len(end))
        while found > 0 and found % len(end):
            found = data.rfind(end, 0, found + 1)
        if found >= 0:
            return found + len(end)
    return 0
