"""Personal names: their parts, and whether two spellings can name one person."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from bootstrap.text.wordlists import (
    GENERATIONS,
    HONORIFICS,
    PARTICLES,
    POSTNOMINALS,
    REGNAL_NUMBERS,
    SHORT_FORMS,
    TITLES,
)

# Letters that Unicode does not decompose, and marks that do not divide a word.
_PLAIN_LETTERS = str.maketrans("øłđðıħ", "olddih", "'’‘ʼʻ`\u00ad\u200b") | str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
)
_QUALIFIER = re.compile(r"(?<=\S)\s*\([^()]*\)\s*$")
_NICKNAME = re.compile(r'["“(]([^"“”()]*)["”)]')
_WORD = re.compile(r"\w+")
_PREFIXES = HONORIFICS | TITLES


class Name(NamedTuple):
    """The parts of a name, each folded to lower case without accents."""

    words: tuple[str, ...]  # given names, then the family name
    nicknames: tuple[str, ...]
    suffix: str  # "jr", "sr", a regnal number, or ""
    seat: tuple[str, ...]  # "of Aragon", "the Great"

    @property
    def family(self) -> str:
        return self.words[-1] if self.words else ""


def fold(text: str) -> str:
    """``text`` in lower case, without accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "")
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def without_qualifier(name: str) -> str:
    """A name as running text has it: "AZ (rapper)" gives "AZ", and "John Byng, 1st Earl" "John Byng"."""
    head, _, tail = _QUALIFIER.sub("", name).partition(",")
    return (f"{head},{tail}" if fold(tail).strip(" .") in GENERATIONS else head).strip() or name


@lru_cache(maxsize=1 << 16)
def parse_name(name: str) -> Name:
    """Split a name, leaving out honorifics, letters after it and a bracketed qualifier.

    >>> parse_name('Sir William Henry "Bill" Gates III')
    Name(words=('william', 'henry', 'gates'), nicknames=('bill',), suffix='iii', seat=())
    """
    text = fold(without_qualifier(name))
    nicknames = _WORD.findall(" ".join(_NICKNAME.findall(text)))
    words = _WORD.findall(_NICKNAME.sub(" ", text)) or nicknames
    while len(words) > 1 and words[0] in _PREFIXES and words[1] not in ("of", "the"):
        words = words[1:]
    cut = next((at for at, word in enumerate(words) if at and word in ("of", "the")), len(words))
    words, seat, suffix = words[:cut], words[cut + 1 :], ""
    # A dynasty may follow a regnal number, as in "Charles XIV John". One letter there is an initial.
    number = words[1] if len(words) > 2 and not seat else ""
    if len(number) > 1 and number in REGNAL_NUMBERS and f" {number.upper()} " in name and not name.isupper():
        words, seat = words[:2], words[2:]
    while len(words) > 1:
        if words[-1] in GENERATIONS or words[-1] in REGNAL_NUMBERS:
            suffix = words[-1].replace("n", "")
        elif len(words) == 2 or words[-1] not in POSTNOMINALS:
            break
        words = words[:-1]
    return Name(tuple(words), tuple(nicknames), suffix, tuple(seat))


def name_key(name: str) -> str:
    """A key that is equal for names that differ only in case, accents, punctuation, honorifics or qualifier.

    Jr., Sr. and regnal numbers stay, since they tell people apart.

    >>> name_key("Dr. José  Martí, Jr. (poet)")
    'jose marti jr'
    """
    parts = parse_name(name)
    return " ".join(filter(None, (*parts.words, parts.suffix, *parts.seat))) or name.strip()


def family_name(name: str) -> str:
    """The word by which running text would call the person, spelt as in ``name``.

    >>> [family_name(name) for name in ("Martin Luther King, Jr.", "Henry VIII of England", "Flann O'Brien")]
    ['King', 'Henry', "O'Brien"]
    """
    family = parse_name(name).family
    written = (word.strip('.,"“”()') for word in reversed(without_qualifier(name).split()))
    return next((word for word in written if family in _WORD.findall(fold(word))), name.strip())


def same_person(a: str, b: str) -> bool:
    """Whether two names can be variants of one person's name.

    >>> same_person("Bill Gates", "William H. Gates III"), same_person("Marie Curie", "Pierre Curie")
    (True, False)
    """
    return compatible(parse_name(a), parse_name(b))


def compatible(a: Name, b: Name) -> bool:
    """`same_person` for parsed names. A single word agrees with any name that starts or ends with it."""
    if not a.words or not b.words or (a.suffix and b.suffix and a.suffix != b.suffix):
        return False
    if a.seat and b.seat and a.seat != b.seat:
        return False
    short, long = (a, b) if len(a.words) <= len(b.words) else (b, a)
    if len(short.words) == 1:
        if len(long.words) > 1 and (short.suffix in REGNAL_NUMBERS or short.seat):
            return short.family == long.words[0] and (short.suffix, short.seat) == (long.suffix, long.seat)
        return short.family in (long.words[0], long.family, *long.nicknames)
    if short.family != long.family:
        # A second family name or a married name may follow: "Gabriel García" for "Gabriel García Márquez".
        return len(short.words) == 2 and long.words[:2] == short.words and short.family not in PARTICLES
    forenames = [word for word in short.words[:-1] if word not in PARTICLES]
    if set(forenames) & set(long.nicknames) or long.words[0] in short.nicknames:
        return True
    # Each forename must be found, in order; only a name written in full may stand for a middle name.
    if forenames and not _same_forename(forenames[0], long.words[0]) and forenames[0] not in long.words:
        return False
    remaining = iter(long.words[:-1])
    return all(any(_same_forename(word, other) for other in remaining) for word in forenames)


def _same_forename(a: str, b: str) -> bool:
    short, long = (a, b) if len(a) <= len(b) else (b, a)
    if SHORT_FORMS.get(a, a) == SHORT_FORMS.get(b, b):
        return True
    # An initial or a clipped form, but not a feminine one: Chris for Christopher, not Paul for Paula.
    return long.startswith(short) and (len(short) == 1 or long[len(short) :] not in _FEMININE_ENDINGS)


_FEMININE_ENDINGS = ("a", "e", "ia", "ina", "ine", "ette", "etta", "le", "la", "ne", "na")
