"""The text of the Wikipedia templates that carry part of a sentence. All others show nothing."""

from __future__ import annotations

import calendar
import re
from collections.abc import Callable
from typing import TypeVar

from bootstrap.corpus.markup import ASIDE

Value = TypeVar("Value")

_SIGNS = {
    **dict.fromkeys(["snd", "spnd", "sndash", "spndash", "spaced ndash", "spaced en dash", "dash"], " – "),
    **dict.fromkeys(["ndash", "en dash", "--"], "–"),
    **dict.fromkeys(["mdash", "em dash"], "—"),
    **dict.fromkeys(["nbsp", "sp", "space", "thinsp", "spaces"], " "),
    **dict.fromkeys(["·", "dot", "middot", "•", "bull", "*"], " · "),
    **dict.fromkeys(["break", "br", "clear", "-"], "\n"),
    **{sign: sign for sign in ["'", "'s", "'\"", "\"'", "="]},
    "!": "|",
    "'-": "'",
    "-'": "'",
}
_SHOWS_FIRST = re.compile(
    r"no ?wrap|nobr|small(er)?|big(ger)?|larger?|no ?bold|no ?italics?|em|strong|abbr|tooltip|sc|smallcaps"
    r"|sic|flag|flagu|flagcountry|ill|interlanguage link( multi)?|by|baseball year|nihongo|keypress|mvar|math"
    r"|not a typo|proper name|vanchor|visible anchor|center|linktext"
    r"|lang-[\w-]+|(birth|death)-date( and age)?"
)
_SHOWS_LAST = re.compile(r"lang|langx|transl(iteration)?|script|resize|longitem|font ?color|colou?r|sort")
_LIST = re.compile(
    r"(h|flat ?|(indented )?plain ?|(un)?bulleted |collapsible |ordered |cs)list|ubl|ubil|unbulleted"
)
_DATE = re.compile(r"(birth|death|start|end) ?(date|year)( and (given )?age)?2?|bda|dda|dob|dts|date")
_PREFIXES = {
    "circa": "c.",
    "c.": "c.",
    "ca": "c.",
    "floruit": "fl.",
    "fl.": "fl.",
    "nee": "née",
    "née": "née",
}


def expand_template(name: str, arguments: dict[str, Value], render: Callable[[Value], str]) -> str:
    """``name`` is in lower case. Arguments are rendered only if shown, since most are not."""
    if name in _SIGNS:
        return _SIGNS[name]
    if name.startswith("formatnum:"):
        return name.partition(":")[2] if "{" not in name else ""
    write = _writer(name)
    if write is None:
        return ""
    parts = [render(value) for key, value in arguments.items() if key.isdigit()]
    if write is _date and "df" in arguments:
        return _date(parts, day_first=True)
    return write(parts or [""])


def _writer(name: str) -> Callable[[list[str]], str] | None:
    if _SHOWS_FIRST.fullmatch(name):
        return lambda parts: parts[0]
    if _SHOWS_LAST.fullmatch(name):
        return lambda parts: parts[-1]
    if _LIST.fullmatch(name):
        return lambda parts: "".join(f"\n{ASIDE}{part}" for part in parts) + "\n"
    if _DATE.fullmatch(name):
        return _date
    if name in _PREFIXES:
        return lambda parts: f"{_PREFIXES[name]} {parts[0]}".strip()
    match name:
        case "marriage" | "married":
            return lambda parts: f"{parts[0]}\n"
        case "oldstyledate" | "oldstyledatedy" | "sortname":
            return lambda parts: " ".join(parts[:2])
        case "oldstyledateny":
            return lambda parts: parts[0]
        case "convert" | "cvt":
            return lambda parts: " ".join(parts[:4] if parts[1:2] in (["to"], ["-"], ["and"]) else parts[:2])
        case "as of":
            return lambda parts: f"As of {_date(parts)}"
        case "hms" | "uss" | "hmas" | "ss" | "rms" | "sms":
            return lambda parts: f"{name.upper()} {parts[0]}"
        case "us$" | "usd":
            return lambda parts: f"US${parts[0]}"
        case "frac" | "fraction":
            return lambda parts: " ".join([*parts[:-2], "/".join(["1", *parts][-2:])])
        case "ushr":
            return _congressional_district
    return None


def _date(parts: list[str], day_first: bool = False) -> str:
    """Year, month and day; a fourth part onwards is the birth date from which an age is counted."""
    year, month, day = (*parts, "", "", "")[:3]
    if not re.fullmatch(r"0?[1-9]|1[0-2]", month):
        if month.title() not in calendar.month_name[1:]:
            return year
    else:
        month = calendar.month_name[int(month)]
    if not re.fullmatch(r"[0-3]?\d", day) or not (day := day.lstrip("0")):
        return f"{month} {year}"
    return f"{day} {month} {year}" if day_first else f"{month} {day}, {year}"


def _congressional_district(parts: list[str]) -> str:
    state, number, style = (*parts, "", "")[:3]
    if len(style) > 1:
        return style
    return (
        f"{state}'s congressional district {number}" if number.isdigit() else f"{state}'s at-large district"
    )
