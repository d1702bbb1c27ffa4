"""Splitting one infobox cell, in marked text with an item a line, into clean values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from bootstrap.corpus.markup import ANCHOR, END, LINK, WHOLE_LINK, plain
from bootstrap.corpus.seeds import SeedFact
from bootstrap.text.dates import normalize_date
from bootstrap.text.wordlists import PARTICLES

_CELL_CHARACTERS = 3000  # a longer cell is an essay, not a list of values
_VALUE_CHARACTERS = 100
_OUTSIDE_LINK = f"(?![^{LINK}{END}]*{END})"
_BRACKETS = re.compile(rf"[(\[]{_OUTSIDE_LINK}((?:{LINK}[^{END}]*{END}|[^()\[\]{LINK}])*+)(?:[)\]]|$)")
_ITEM_END = re.compile(rf"(?:\n|[;·•]| \| ){_OUTSIDE_LINK}")
_COMMA = re.compile(rf",{_OUTSIDE_LINK}")
_AND = re.compile(rf"(?:\b(?:and|or)\b|&|/){_OUTSIDE_LINK}")
_YEARS = re.compile(rf"(?:\b(?:m|b|d|div|c|in|from|since|until)\.? ?)?\b\d{{4}}\b{_OUTSIDE_LINK}.*")
_EMPTY = re.compile(
    r"(?i)(none|unknown|n/?a|no|yes|various|several|many|others?|etc|more|list|present|independent|unmarried"
    r"|never married|single|divorced|widowed|deceased|married|stateless|disputed|uncertain|retired|issue"
    r"|(see|list of|full list|among|and|as (faculty|student|fellow)|at least)\b.*"
    r"|.*\b(others|below|bibliography|unknown|disputed))"
)
_MONTH = r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust|t)?\b"
_ERA = r"BCE?|AD|CE|AH|B\.C\.(?:E\.)?|A\.[DH]\."
_DATE = re.compile(rf"(?:{_MONTH}\.? |\b(?:AD|CE) )?\d(?:.*\d)?(?:th|s)?(?: ?(?:{_ERA}))?")
_UNSURE_DATE = re.compile(
    r"(?i)\b(or|between|before|after|a\.?h|fl|century)\b|[/?]|\d{3} ?[-–] ?\d+(?![-\d])"
)
_PLACE_PREFIX = re.compile(r"(?i)^(?:(?:near|in|at|probably|possibly|likely|outside|now|then|present-day) )+")
_BUILDING = re.compile(
    r"\b(Hospital|Cent(er|re)|Clinic|Street|Road|Avenue|Square|Hotel|Prison|Infirmary)\b|^\d"
)
_NAME_SUFFIX = re.compile(
    r"(?:[JS]r\b|[IVX]+$|\d+(?:st|nd|rd|th) |.*\b(?:of|Baron|Baroness|Viscount|Lord|Lady)\b)"
)
_NOT_A_NAME = re.compile(
    r"(?i)\b(sons?|daughters?|child|children|kids|wives|wife|husband|step\w+|adopted|illegitimate|twins?"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|with|his|her|family|names?)\b|\d(?!\w)"
)
_INSTITUTION = re.compile(
    r"(?i)univers|coll[eè]g|school|institu|academ|seminar|[ée]cole|gymnasium|lyc[ée]|conservato|polytech"
    r"|schule|scuola|\bhall\b|stift|\bparty\b|laborator|observator|societ|hospital|museum|sorbonne"
)
_DEGREE = re.compile(
    r"(?:[A-Z][a-z]{0,3}\. ?){1,4}[A-Z]?[a-z]{0,3}$|(?:A[ABM]"
    r"|[BM]\.?(?:A|S|Sc|BA|FA|Ed|Phil|Div|PA|PP|PH|D|Litt|Eng"
    r"|CL|SW|SN|St)|Ph\.?D|D\.?Phil|J\.?D|LL\.?[BMD]|[ET]h?[dDM]|DSc|Sc[BD]|S[BM]|DD[S]?|DVM|GED)\b"
    r"|(?i:bachelor|master|doctor|juris|diploma|licen[ct]|habilitation|laurea|degree|honorary|associate)"
)


def by_relation(cell: str) -> Iterator[tuple[str, str]]:
    """Relatives as (relation, names), from "Ann (sister)" and from "Sister: Ann"."""
    for item in _ITEM_END.split(cell[:_CELL_CHARACTERS]):
        if labelled := re.match(r"([\w -]+):(.+)", item):
            yield labelled[1], labelled[2]
            continue
        parts = _BRACKETS.split(item)
        for names, relation in zip(parts[::2], parts[1::2], strict=False):
            yield relation, _COMMA.split(names.lstrip(", "))[0]


def split_event(cell: str) -> dict[str, str]:
    """The name, date and place in a "Born" or "Died" cell, keyed by kind of value."""
    lines = _unbracketed(cell).split("\n")
    for index, line in enumerate(lines):
        if date := _DATE.search(text := plain(line)):
            tail = text[date.end() :]
            place = [tail] if re.match(r"\s*(,|in |at )", tail) else []
            place += [after for after in lines[index + 1 :] if not re.search(r"\d{3}", plain(after))]
            name = "\n".join(before for before in lines[:index] if not _COMMA.search(before))
            return {"person": name, "date": text[: date.end()], "place": "\n".join(place)}
    # Without a date, only a link or a comma tells a place from a name.
    return {"place": "\n".join(line for line in lines if LINK in line or "," in line)}


def dates(name: str, cell: str) -> Iterator[SeedFact]:
    for line in plain(_unbracketed(cell)).split("\n"):
        if found := _DATE.search(line):
            if not _UNSURE_DATE.search(line) and (date := normalize_date(found[0])):
                yield SeedFact(name, date)
            return


def places(name: str, cell: str) -> Iterator[SeedFact]:
    """The most specific place, within the others."""
    text = re.sub(rf"\n| near {_OUTSIDE_LINK}", ",", _unbracketed(cell))
    if re.search(r"\bor\b|\?", plain(text)):
        return
    chain: list[tuple[str, list[str]]] = []
    for part in _COMMA.split(text):
        shown, *enclosing = (_trim(piece) for piece in plain(part).split(","))
        shown = _PLACE_PREFIX.sub("", shown)
        if _is_value(shown) and shown[0].isupper() and not _BUILDING.search(shown):
            links = WHOLE_LINK.findall(part)
            if links and not shown.startswith(anchor := links[0][1].split(",")[0]) and anchor not in shown:
                links = []
            elif len(links) > 1:  # "[[Ulm]] in [[Württemberg]]"
                shown, *enclosing = (place.strip() for _, anchor in links for place in anchor.split(","))
            titles = [target for target, _ in links[:1] if "#" not in target]
            chain.append((shown, titles + [re.split(r",| \(", title)[0] for title in titles]))
        chain += [(place, []) for place in enclosing if _is_value(place)]
    if chain:
        (value, aliases), *outer = chain
        within = dict.fromkeys(place for place, _ in outer if place != value)
        yield SeedFact(name, value, aliases=_others(aliases, value), within=tuple(within))


def people(name: str, cell: str) -> Iterator[SeedFact]:
    for item in _items(cell):
        item = re.split(rf"(?:\b(?:née|neé|nee|born|married|divorced)\b| [-–—] ){_OUTSIDE_LINK}", item)[0]
        item = re.sub(r"^.*?\b(?:including|incl\.)|^[\w ]+:", "", item)
        for index, piece in enumerate(_COMMA.split(item)):
            if index and LINK not in piece and _NAME_SUFFIX.match(piece.strip()):
                continue
            for part in _AND.split(piece):
                fact = _linked_value(name, re.sub(r"^\W*\d+[.)] ", "", part))
                if fact and _is_name(fact.value):
                    # A relative with no article is often linked to a family's or a spouse's.
                    first = fact.value.split()[0]
                    yield SeedFact(name, fact.value, aliases=tuple(a for a in fact.aliases if first in a))


def organizations(name: str, cell: str) -> Iterator[SeedFact]:
    """Institutions, less the degrees, subjects and towns that are written beside them."""
    for item in _items(cell):
        beside = False  # after a degree or an institution, a plain name is a subject or a town
        taken = ""
        for piece in _COMMA.split(item):
            if _DEGREE.match(_trim(plain(piece))):
                beside = True
                piece = [*re.split(rf" (?:from|at) (?:the )?{_OUTSIDE_LINK}", piece, maxsplit=1), ""][1]
            halves = _AND.split(piece)
            several = piece.count(LINK) > 1
            parts = [found[0] for found in WHOLE_LINK.finditer(piece)] if several else [piece]
            for part in halves if all(map(_INSTITUTION.search, halves)) else parts:
                fact = _linked_value(name, part, prefer_link=True)
                if not fact or fact.value.islower() or _DEGREE.match(fact.value) or fact.value in taken:
                    continue
                if _INSTITUTION.search(part) or (not beside and not any(map(_DEGREE.match, fact.aliases))):
                    yield fact
                    beside = beside or bool(_INSTITUTION.search(part))
                    taken = " ".join((fact.value, *fact.aliases))


def titles(name: str, cell: str) -> Iterator[SeedFact]:
    for item in _items(cell):
        # A title may hold commas, so they divide only links, and runs of several short titles.
        pieces = _COMMA.split(item)
        divided = LINK in item or len(pieces) > 2 or item.rstrip().endswith(",")
        for piece in pieces if divided else [item]:
            parts = [found[0] for found in WHOLE_LINK.finditer(piece)] or [piece]
            for part in parts:
                if (fact := _linked_value(name, part)) and not fact.value[0].islower():
                    yield fact


def nouns(name: str, cell: str) -> Iterator[SeedFact]:
    """Common nouns. Their links lead to a field ("Poetry" for "poet"), so they give no aliases."""
    for word in _words(cell):
        word = re.sub(r"(?i)^(?:an?|the|former|retired|later|also) ", "", word)
        word = re.sub(r"^[A-Z]\w+(?:an|ish|ese|nch) (?=[a-z])", "", word)  # "Irish classicist"
        word = re.split(r" (?:of|at|in|for|to|on|from) ", word)[0]
        if len(word.split()) <= 3 and not re.search(r"[\d:]", word):
            yield SeedFact(name, " ".join(part if part.isupper() else part.lower() for part in word.split()))


def nationalities(name: str, cell: str) -> Iterator[SeedFact]:
    for words in _words(cell):
        words = re.sub(r"^(?:[a-z]+ |Naturali[sz]ed |Dual )+|(?: [a-z]+)+$", "", words)
        for word in words.split("-") if re.fullmatch(r"\w+(an|sh|ch|ss)-\w+", words) else [words]:
            if word[:1].isupper() and len(word.split()) <= 4:
                yield SeedFact(name, word)


def numbers(name: str, cell: str) -> Iterator[SeedFact]:
    if found := re.search(r"\d+(?:[.,]\d+)*", plain(_unbracketed(cell))):
        yield SeedFact(name, found[0])


READERS: dict[str, Callable[[str, str], Iterator[SeedFact]]] = {
    "date": dates,
    "place": places,
    "person": people,
    "organization": organizations,
    "name": titles,
    "noun": nouns,
    "nationality": nationalities,
    "number": numbers,
}


def _unbracketed(cell: str) -> str:
    cell = cell[:_CELL_CHARACTERS]
    for _ in range(2):  # brackets within brackets
        cell = _BRACKETS.sub(" ", cell)
    return re.sub(" +", " ", cell)


def _items(cell: str) -> list[str]:
    return [item for item in _ITEM_END.split(_unbracketed(cell)) if not plain(item).rstrip().endswith(":")]


def _words(cell: str) -> Iterator[str]:
    for item in _items(cell):
        item = re.sub(f"{END} (?={LINK}[^{ANCHOR}]*{ANCHOR}[A-Z])", f"{END},", item)
        for word in re.split(r"[,/]| & |\band\b|\bthen\b", plain(_YEARS.sub("", item))):
            if _is_value(word := _trim(word)):
                yield word


def _linked_value(name: str, marked: str, prefer_link: bool = False) -> SeedFact | None:
    """The value that ``marked`` shows, with the title that it links to as an alias."""
    links = WHOLE_LINK.findall(marked)
    shown = links[0][1] if links and prefer_link else plain(_YEARS.sub("", marked))
    value = _trim(re.sub(r" \(.*\)$", "", shown.strip()))
    if not _is_value(value):
        return None
    targets = [target for target, _ in links[:1] if not re.search(r"#|^https?:|^List of", target)]
    aliases = targets + [re.sub(r" \(.*\)$", "", target) for target in targets]
    return SeedFact(name, value, aliases=_others(aliases, value))


def _trim(text: str) -> str:
    text = " ".join(text.split()).strip(" ,;:*†-–—)")
    text = re.sub(r"(?<=[a-z]{3})\.$", "", text)
    return quoted[1] if (quoted := re.fullmatch(r"[\"“']([^\"“”]+)[\"”']", text)) else text


def _is_value(text: str) -> bool:
    return (
        1 < len(text) <= _VALUE_CHARACTERS
        and any(map(str.isalpha, text))
        and not _EMPTY.fullmatch(text)
        and not re.search(r"[{}<>=|\[\]]|\(.*(?<!\))$", text)
    )


def _is_name(text: str) -> bool:
    words = text.split()
    opens_as_name = not words[0].islower() or words[0] in PARTICLES
    return opens_as_name and len(words) <= 8 and "?" not in text and not _NOT_A_NAME.search(text)


def _others(aliases: list[str], value: str) -> tuple[str, ...]:
    return tuple(alias for alias in dict.fromkeys(aliases) if alias != value)
