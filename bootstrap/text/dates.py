"""Dates as people write them, to ISO 8601."""

from __future__ import annotations

import calendar
import re
import unicodedata
from functools import lru_cache

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
} | {"sept": 9}
LONGEST_DATE = 80  # characters; anything longer is not a date, and is not searched

_NOISE = re.compile(
    r"\b(?:c|ca|circa|about|around|on|in|the|day|of|ad|ce|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    r"|(?<=\d)(?:st|nd|rd|th)\b|(?<=\d)[t ]\d\d:\d\d[\d:.+z-]*$"
)
_ERA = re.compile(r"(?<![a-z])(b\.? ?c(?:\.? ?e)?|a\.? ?d|c\.? ?e)\b\.?")
_RANGE_ENDS_BC = re.compile(r"\s*(?:[-‐-―−/]|to|or)\s*(?:c\w*\.?\s*)?\d{1,4}\s*B\.?\s?C")
_ISO = re.compile(r"(-?\d{4})(?:-(\d\d)(?:-(\d\d))?)?")


def normalize_date(text: str, following: str = "") -> str | None:
    """The ISO form of as much of a date as is certain, or None without a year or for an impossible date.

    Years BC are ISO 8601's astronomical years, in which 1 BC is 0000. ``following`` is the text after
    the date: in "384–322 BC" only that gives the first year its era.

    >>> [normalize_date(text) for text in ("May 25, 1803", "March 1963", "c. 384 BC", "01/02/1990")]
    ['1803-05-25', '1963-03', '-0383', '1990']
    """
    if len(text) > LONGEST_DATE:
        return None
    return _normalize(text + " BC" if _RANGE_ENDS_BC.match(following) else text)


@lru_cache(maxsize=1 << 16)
def _normalize(text: str) -> str | None:
    text = unicodedata.normalize("NFKC", text).lower().strip()
    if text.startswith("-") and (iso := _ISO.fullmatch(text)):
        return _format(*(int(part) for part in iso.groups() if part))
    before_christ = any(era.startswith("b") for era in _ERA.findall(text))
    fields = re.findall(r"[0-9]+|[^\W0-9]+", _NOISE.sub(" ", _ERA.sub(" ", text)))
    numbers = [field for field in fields if field.isascii() and field.isdigit()]
    months = [MONTHS[field] for field in fields if field in MONTHS]
    if not numbers or len(numbers) + len(months) != len(fields) or len(fields) > 3 or len(months) > 1:
        return None
    written_year = numbers.pop(0 if len(numbers[0]) > 2 else -1)
    # "May 25" and "1/2/90" have no certain year, unlike "AD 14" and "23 September 63 BC".
    if len(written_year) > 4 or (len(written_year) < 3 and not _ERA.search(text)) or not int(written_year):
        return None
    year = 1 - int(written_year) if before_christ else int(written_year)
    rest = [int(number) for number in numbers]
    if months or len(rest) < 2 or fields[0] == written_year:
        return _format(year, *months, *rest)
    readings = {_format(year, *rest), _format(year, *reversed(rest))} - {None}
    return _format(year) if len(readings) == 2 else next(iter(readings), None)


def _format(year: int, *month_and_day: int) -> str | None:
    month, day = (*month_and_day, 1, 1)[:2]
    # Every fourth year may be a leap year, as old dates are Julian.
    if not (1 <= month <= 12 and 1 <= day <= calendar.monthrange(2001 if year % 4 else 2000, month)[1]):
        return None
    return "-" * (year < 0) + f"{abs(year):04}" + "".join(f"-{part:02}" for part in month_and_day)
