"""Wikitext, rendered into paragraphs and infobox cells."""

from __future__ import annotations

import re

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from bootstrap.corpus.documents import Unreadable
from bootstrap.corpus.markup import ASIDE, BREAK, HEADING, MARKS, Page, link, paragraphs, plain, squeeze
from bootstrap.corpus.templates import expand_template

# References are half of an article's markup and most of its templates, so they go before parsing.
_UNSEEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/\s*>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>|__[A-Z]+__",
    re.DOTALL | re.IGNORECASE,
)
_TABLE_EDGE = re.compile(r"^[ :]*\{\||^ *\|\}(?!\})", re.MULTILINE)
_EMPHASIS = re.compile(r"'''''|'''(?!')|''(?!')")
_UNSHOWN_LINK = re.compile(r"\s*((?i:file|image|category|media)|[a-z]{2,3}(-[a-z]+)*|simple)\s*:")
_UNSHOWN_TAGS = frozenset(
    ["table", "gallery", "math", "chem", "timeline", "imagemap", "score", "source", "syntaxhighlight", "pre", "references", "ref", "script", "style", "includeonly", "templatestyles", "graph", "mapframe", "hiero"]
)
_LINK_TRAIL = re.compile("\ufdd2([a-z]+)")  # [[cricket]]er links the whole word
_STRAY_TAG = re.compile(
    r"</?(?:br|small|big|span|div|center|font|p|sup|sub|b|i|ref|li|ul)\b[^<>]*>", re.IGNORECASE
)
_LINE = "\ufdd8"  # <br>: a space in prose, a new item in an infobox


def wikitext_page(text: str, source: str, title: str) -> Page:
    if "\0" in text:
        raise Unreadable("holds binary data, not wikitext; save the page again")
    if re.match(r"(?i)\s*#redirect", text):
        return Page(title, source, [])
    text = MARKS.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    text = _EMPHASIS.sub("", _without_tables(_UNSEEN.sub("", text)))
    renderer = _Renderer()
    marked = _finish(renderer.render(mwparserfromhell.parse(text, skip_style_tags=True)))
    marked = re.sub(f"{ASIDE}[^\n]*", lambda item: f"{BREAK}{item[0]}{BREAK}", marked.replace(_LINE, " "))
    marked = re.sub(r"\n[^\S\n]*+\n", BREAK, marked)
    return Page(title, source, list(paragraphs(marked, wiki=True)), renderer.infobox)


def _without_tables(text: str) -> str:
    """Tables hold no prose, and parsing their cells would take most of the time."""
    kept, position, opened = [], 0, []
    for edge in _TABLE_EDGE.finditer(text):
        if edge[0].endswith("{|"):
            opened.append(edge.start())
        elif opened:
            start = opened.pop()
            if not opened:
                kept.append(text[position:start])
                position = edge.end()
    return "".join([*kept, text[position:]])


def _finish(marked: str) -> str:
    return _STRAY_TAG.sub(" ", _LINK_TRAIL.sub("\\1\ufdd2", marked))


class _Renderer:
    def __init__(self) -> None:
        self.infobox: list[tuple[str, str]] = []

    def render(self, code: Wikicode | None) -> str:
        return "".join(map(self._node, code.nodes)) if code is not None else ""

    def _node(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                return node.value
            case nodes.Wikilink():
                return self._link(node)
            case nodes.Template():
                return self._template(node)
            case nodes.Tag():
                return self._tag(node)
            case nodes.Heading():
                return f"{BREAK}{HEADING}{node.level}{plain(self.render(node.title))}{BREAK}"
            case nodes.HTMLEntity():
                return re.sub("[\ud800-\udfff\ufdd0-\ufdef]", "", node.normalize())
            case nodes.ExternalLink():
                address = str(node.url)
                shown = self.render(node.title) if node.brackets else address
                return link(address if address.startswith("http") else "", shown)
        return ""

    def _link(self, node: nodes.Wikilink) -> str:
        written = self.render(node.title)
        if _UNSHOWN_LINK.match(written):
            return ""
        written = written.lstrip(":")
        target = squeeze(written.replace("_", " "))
        return link(target[:1].upper() + target[1:], self.render(node.text) or written)

    def _tag(self, node: nodes.Tag) -> str:
        name = str(node.tag).lower()
        if name in _UNSHOWN_TAGS:
            return ""
        if name == "br":
            return _LINE
        if node.wiki_markup:
            return ASIDE if name in ("li", "dd", "dt") else BREAK
        contents = self.render(node.contents)
        if name in ("blockquote", "poem", "li"):
            return f"\n{ASIDE}{' '.join(contents.split())}\n"
        return f"{BREAK}{contents}{BREAK}" if name in ("p", "div") else contents

    def _template(self, node: nodes.Template) -> str:
        name = squeeze(str(node.name).replace("_", " ")).lower().removeprefix("template:")
        if not name.startswith("infobox") and not name.endswith("infobox"):
            arguments = {str(part.name).strip(): part.value for part in node.params}
            return expand_template(name, arguments, lambda value: self.render(value).strip())
        for part in node.params:
            lines = map(squeeze, re.split(f"[\n{_LINE}{ASIDE}{BREAK}]", _finish(self.render(part.value))))
            if cell := "\n".join(filter(None, lines)):
                self.infobox.append((str(part.name).strip(), cell))
        return BREAK
