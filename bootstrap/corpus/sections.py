"""Whether a section of an article tells its subject's life, judged by its headings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

_LIFE = re.compile(
    r"\b(biography|biographical|(?<!of )(?<!on )life|careers?|childhood|youth|upbringing|birth"
    r"|(?<!of )(?<!on )death"
    r"|(early|later?|final|last|middle|student|university|school) (years|days)|schooling|marriages?"
    r"|retirement|exile|illness|assassination|military service)\b"
    r"|(^|and |, |early )(education|family|background|children)($|,| and)"
)
_NOT_LIFE = re.compile(
    r"\b(philosoph(y|ical)|reception|legacy|style|artistry|popular culture"
    r"|in (fiction|film|literature|art|media)"
    r"|cultural|influences?|thought|ideas|views|positions|beliefs|theor(y|ies)|theology|teachings|doctrines?"
    r"|themes|criticisms?|critiques?|reputation|assessments?|historiography|depictions?|portrayals?|memorials?"
    r"|commemorations?|veneration|tributes|quot(es|ations)|bibliography|discography|filmography|publications"
    r"|editions|translations|ethics|metaphysics|epistemology|aesthetics|concepts?|interpretations?|analysis)\b"
)


def is_biography(headings: Sequence[str]) -> bool | None:
    """True for the lead and the life, False for what is plainly something else, None if unclear."""
    verdicts = set(map(_verdict, headings)) - {None} if headings else {True}
    if len(verdicts) != 1 or (headings and _is_mixed(headings[-1])):
        return None
    return verdicts.pop()


@lru_cache(maxsize=4096)
def _verdict(heading: str) -> bool | None:
    life, other = (bool(words.search(heading.lower())) for words in (_LIFE, _NOT_LIFE))
    return life if life != other else None


def _is_mixed(heading: str) -> bool:
    return all(words.search(heading.lower()) for words in (_LIFE, _NOT_LIFE))
