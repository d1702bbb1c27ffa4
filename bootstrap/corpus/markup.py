"""Marked text, the one form into which HTML, wikitext and Markdown are rendered.

Links, headings and paragraph breaks travel inside the string as Unicode noncharacters. Text can then
be cleaned and split with ordinary string operations, and offsets are counted once, at the end.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

LINK, ANCHOR, END = "\ufdd0", "\ufdd1", "\ufdd2"  # LINK target ANCHOR shown text END
BREAK = "\ufdd3"  # ends a paragraph
HEADING = "\ufdd4"  # opens a heading; a digit gives its level
ASIDE = "\ufdd5"  # opens a list item or a quotation, as opposed to running prose

MARKS = re.compile("[\ufdd0-\ufdd5]")
WHOLE_LINK = re.compile(f"{LINK}([^\ufdd0-\ufdd5]*){ANCHOR}([^\ufdd0-\ufdd5]*){END}")
_LINK_PART = re.compile(f"{LINK}[^\ufdd0-\ufdd5]*{ANCHOR}|[\ufdd0-\ufdd5]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_LETTER = re.compile(r"[^\W\d_]")
# Dropping a pronunciation or a note leaves "( ; 1900" or "Smith () was".
_HOLE = re.compile(r"\([ ;,]*+\)|\([ ;,]++")
_PRONUNCIATION = re.compile(r"\b(?:(?:[A-Z]\w+ )?pronunciation:|pronounced) ?(?=[;,)])")
_HATNOTE = re.compile(
    r"Not to be confused with|For (?:the|others?) [^.]{0,100}\bsee |Main articles?:|See also:"
)
_END_MATTER = re.compile(
    r"(references?|external links?|see also|(foot|end)?notes|further reading|sources|citations|works cited)"
    r"( and (references|notes|sources|further reading|external links))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    target: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    links: tuple[Link, ...] = ()
    headings: tuple[str, ...] = ()  # from the section down to the subsection; empty in the lead
    prose: bool = True


@dataclass(frozen=True)
class Page:
    title: str | None
    source: str
    paragraphs: list[Paragraph]
    infobox: list[tuple[str, str]] = field(default_factory=list)  # label and marked text, an item a line


# A page's name, and how to parse it. Parsing is put off so that one page's fault spares its neighbours.
PendingPage = tuple[str, Callable[[], Page]]


def link(target: str, shown: str) -> str:
    """Marked text for a link, with the spaces around it left outside."""
    words = plain(shown)
    core = words.strip()
    if not core or not target:
        return words
    before, _, after = words.partition(core)
    return f"{before}{LINK}{plain(target)}{ANCHOR}{core}{END}{after}"


def plain(marked: str) -> str:
    return marked if marked.isascii() else _LINK_PART.sub("", marked)


def squeeze(marked: str) -> str:
    """One space between words, and no invisible characters."""
    return " ".join(_INVISIBLE.sub("", marked).split())


def unmark(marked: str) -> tuple[str, tuple[Link, ...]]:
    """The text that a reader sees, and its links."""
    parts = WHOLE_LINK.split(marked)
    if MARKS.search("".join(parts[::3])):  # half of a link that was cut by a break
        parts[::3] = map(plain, parts[::3])
    pieces = [parts[0]]
    links = []
    position = len(parts[0])
    for target, shown, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if shown:
            links.append(Link(position, position + len(shown), target))
        pieces += shown, after
        position += len(shown) + len(after)
    return "".join(pieces), tuple(links)


def paragraphs(marked: str, *, wiki: bool = False) -> Iterator[Paragraph]:
    """Cut marked text at its breaks. A ``wiki`` article also loses its references and link sections."""
    open_headings: dict[str, str] = {}
    headings: tuple[str, ...] = ()
    in_end_matter = aside = False
    for piece in map(squeeze, filter(None, marked.split(BREAK))):
        if piece.startswith(HEADING):
            level = piece[1:2]
            open_headings = {above: text for above, text in open_headings.items() if above < level}
            open_headings[level] = plain(piece[2:]).strip()
            headings = tuple(text for above, text in open_headings.items() if above > "1")
            in_end_matter = wiki and any(map(_END_MATTER.fullmatch, headings))
            continue
        aside = aside or piece.startswith(ASIDE)
        piece = piece.lstrip(ASIDE + " ")
        if not piece:
            continue
        if not in_end_matter:
            text, links = unmark(_close_holes(piece) if wiki else piece)
            if _LETTER.search(text) and not (wiki and _HATNOTE.match(text)):
                yield Paragraph(text, links, headings, not aside)
        aside = False


def deepest(text: str, edges: re.Pattern[str]) -> int:
    """The most markup that is open at once. The one group of ``edges`` matches only in an opening."""
    depth = most = 0
    for opening in edges.findall(text):
        if opening:
            depth += 1
            most = max(most, depth)
        elif depth:
            depth -= 1
    return most


def _close_holes(piece: str) -> str:
    if "pron" in piece:
        piece = _PRONUNCIATION.sub("", piece)
    closed = _HOLE.sub(lambda hole: "" if hole[0].endswith(")") else "(", piece)
    return closed.replace("  ", " ").replace(" ,", ",").replace(" ;", ";").replace(";;", ";").strip()
