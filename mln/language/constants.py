"""Constants: how they are spelt in files and how they are held in memory.

In memory a constant is an ``int`` or its text without quotes, which is also what Python callers
pass. ``"A"`` is not ``A``, so text that was quoted without needing it carries a leading NUL.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Sequence

Key = int | str

NAME_TAIL = r"[\w'\-\u0300-\u036f]*"
QUOTED = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
ANY_CONSTANT = rf"{QUOTED}|-?\w{NAME_TAIL}"  # or a variable that was meant as one
# Any spelling of a constant that needs no second look; the grammar reads the rest.
PLAIN_CONSTANT = rf"{QUOTED}|[A-Z0-9]{NAME_TAIL}|-[0-9]+"
NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
NEEDLESS_QUOTES = "\0"

_NAME = re.compile(rf"[^\W_]{NAME_TAIL}")
_INTEGER = re.compile(r"-?[0-9]{1,18}")  # Longer ones would not fit 64 bits, and stay names.


def is_constant_name(name: str) -> bool:
    return name[0].isupper() or name[0].isdigit()


def _needs_no_quotes(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and is_constant_name(text) and not _INTEGER.fullmatch(text)


def read_constant(spelling: str) -> Key:
    """The constant that a file spells so. Raises ValueError on an escape that JSON lacks."""
    if not spelling.isascii():
        spelling = unicodedata.normalize("NFC", spelling)
    if spelling[0] != '"':
        return int(spelling) if _INTEGER.fullmatch(spelling) else spelling
    try:
        text = json.loads(spelling, strict=False) if "\\" in spelling else spelling[1:-1]
    except ValueError:
        raise ValueError(
            f"{spelling[:80]} has an escape that JSON lacks; write a backslash as \\\\"
        ) from None
    return NEEDLESS_QUOTES + text if text and not text[0].islower() and _needs_no_quotes(text) else text


def checked_constant(spelling: str) -> Key:
    """As :func:`read_constant`, where a variable would be a mistake."""
    key = read_constant(spelling)
    if isinstance(key, int) or spelling[0] == '"' or is_constant_name(spelling):
        return key
    raise ValueError(
        f'{spelling[:80]} is not a constant; start it with a capital, or write "{spelling[:80]}"'
    )


def spell(key: Key) -> str:
    if isinstance(key, int) or _needs_no_quotes(key):
        return str(key)
    text = key.removeprefix(NEEDLESS_QUOTES)
    # Reading composes accents, so only escapes can carry text that is not composed.
    return json.dumps(text, ensure_ascii=not (text.isprintable() and unicodedata.is_normalized("NFC", text)))


def plain(key: Key) -> Key:
    """The constant as a Python caller sees it."""
    return key if isinstance(key, int) else key.removeprefix(NEEDLESS_QUOTES)


def spell_atom(predicate: str, arguments: Sequence[str]) -> str:
    return f"{predicate}({','.join(arguments)})" if arguments else predicate


def sort_key(key: Key) -> tuple[bool, Key]:
    return isinstance(key, str), key
