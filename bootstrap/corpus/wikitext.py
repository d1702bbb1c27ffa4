"""Wikitext, rendered into paragraphs and infobox cells."""

from __future__ import annotations

import re

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Unreadable
from bootstrap.corpus.markup import (
    ASIDE,
    BREAK,
    HEADING,
    MARKS,
    Page,
    deepest,
    link,
    paragraphs,
    plain,
    squeeze,
)
from bootstrap.corpus.templates import expand_template

# References are half of an article's markup and most of its templates, so they go before parsing.
_UNSEEN_TAGS = (
    "ref|references|gallery|math|chem|timeline|imagemap|score|source|syntaxhighlight|pre|table|script|style"
)
_UNSEEN = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?:{_UNSEEN_TAGS})\b[^<>]*/\s*>|(?-i:__[A-Z]+__)"
    rf"|<({_UNSEEN_TAGS})\b[^<>]*>(?:[^<]++|<(?!/?\1\b))*+</\1\s*>",
    re.DOTALL | re.IGNORECASE,
)
_TAG = re.compile(r"<(/?)([a-zA-Z]\w*+)(?:[\s/][^<>]*)?>")
_BRACKETS = re.compile(r"(\{\{)|\}\}"), re.compile(r"(\[\[|\[(?=\w{0,9}:|//))|\]\]?")
_TABLE_EDGE = re.compile(r"^[ :]*\{\||^ *\|\}(?!\})", re.MULTILINE)
_EMPHASIS = re.compile(r"'''''|'''(?!')|''(?!')")
_UNSHOWN_LINK = re.compile(r"\s*((?i:file|image|category|media)|[a-z]{2,3}(-[a-z]+)*|simple)\s*:")
_LINK_TRAIL = re.compile("\ufdd2([a-z]+)")  # [[cricket]]er links the whole word
_LINE = "\ufdd8"  # <br>: a space in prose, a new item in an infobox


def wikitext_page(text: str, source: str, title: str) -> Page:
    if "\0" in text:
        raise Unreadable("holds binary data, not wikitext; save the page again")
    if re.match(r"(?i)\s*#redirect", text):
        return Page(title, source, [])
    text = MARKS.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    text = _EMPHASIS.sub("", _without_tables(_UNSEEN.sub("", text)))
    text = _TAG.sub(_tag_mark, text).replace("<", "&lt;")
    if any(deepest(text, edges) > limits.OPEN_WIKI_BRACKETS for edges in _BRACKETS):
        raise Unreadable(
            f"has more than {limits.OPEN_WIKI_BRACKETS} templates or links open at once; close them"
        )
    renderer = _Renderer()
    marked = _finish(renderer.render(mwparserfromhell.parse(text, skip_style_tags=True)))
    marked = re.sub(f"{ASIDE}[^\n]*", lambda item: f"{BREAK}{item[0]}{BREAK}", marked.replace(_LINE, " "))
    marked = re.sub(r"(?m)^ *[|!].*", "", marked)  # the rows of a table that a template opened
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
    return _TABLE_EDGE.sub("", "".join([*kept, text[position:]]))


def _tag_mark(tag: re.Match[str]) -> str:
    """Tags are replaced before parsing: the parser would search the whole page for each missing end tag."""
    name = tag[2].lower()
    if name in ("blockquote", "poem", "li"):
        return "\n" if tag[1] else f"\n{ASIDE}"
    return {"br": _LINE, "p": BREAK, "div": BREAK}.get(name, "")


def _finish(marked: str) -> str:
    return _LINK_TRAIL.sub("\\1\ufdd2", marked)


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
            case nodes.Tag():  # only list marks and rules are left
                return BREAK if node.tag == "hr" else ASIDE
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
