"""A web page's main content, as paragraphs with their links: the paper's VIPS step.

MediaWiki pages have a known structure and are cut by it. For all others, Resiliparse tells the main
content from menus, footers and comments.
"""

from __future__ import annotations

import re
from urllib.parse import unquote, urljoin

from bs4.dammit import UnicodeDammit
from resiliparse.extract.html2text import extract_plain_text
from selectolax.lexbor import LexborHTMLParser, LexborNode

from bootstrap.corpus.documents import Unreadable
from bootstrap.corpus.markup import ASIDE, BREAK, HEADING, MARKS, Page, link, paragraphs, squeeze

_WIKI_SIGNS = (
    "#mw-content-text, .mw-parser-output, .mw-headline, .mw-editsection, table.infobox, sup.reference, "
    "a[href^='/wiki/'][title]"
)
_UNSEEN = (
    "script, style, template, noscript, svg, iframe, select, button, textarea, [hidden], "
    "[style*='display:none'], [style*='display: none'], [role=doc-noteref], a[role=doc-backlink]"
)
_WIKI_MARKS = (
    "sup.reference, sup.noprint, sup.plainlinks, .mw-ref, .mw-editsection, .Inline-Template, .error, .IPA, "
    ".rt-commentedText:has(.IPA), .haudio, .audiolinkinfo, .ext-phonos, .noprint, .sortkey, span.metadata"
)
_WIKI_FURNITURE = (
    "table, figure, pre, nav, footer, .thumb, .gallery, .toc, #toc, .navbox, .hatnote, .dablink, .rellink, "
    ".reflist, .refbegin, ol.references, .metadata, .sidebar, .infobox, .quotebox, .noprint, .printfooter, "
    ".catlinks, .shortdescription, .sistersitebox, .side-box, .NavFrame, .portal, .mw-empty-elt, "
    "#coordinates, [role=note], [role=navigation], div[style*='float']"
)
_BLOCKS = (
    "p, div, section, article, main, header, footer, aside, nav, ul, ol, dl, tr, pre, hr, address, center"
)
_ASIDES = "li, dd, dt, blockquote"
_NUMBERED_LINK = re.compile("\ufdd6(\\d+)\ufdd6([^\ufdd6\ufdd7]*)\ufdd7")
_LEFTOVER = re.compile("\ufdd6\\d+\ufdd6|[\ufdd6\ufdd7]")
_NOTE_MARK = re.compile(r"\s*(\[[^\]]{1,20}\]|[\d*†‡]{1,3})\s*")
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+)")


def html_page(data: bytes, source: str, title: str | None, encoding: str | None = None) -> Page:
    """Parse a page. ``source`` and ``title`` serve unless the page states its own."""
    text = (
        UnicodeDammit(data, is_html=True, user_encodings=["utf-8", encoding or "utf-8"]).unicode_markup or ""
    )
    if "\0" in text[:2000]:
        raise Unreadable("holds binary data, not HTML; save the page again")
    tree = LexborHTMLParser(MARKS.sub("", text))
    source = source if _is_address(source) else _stated_address(tree, text) or source
    title = _stated_title(tree) or title
    root = tree.css_first("#mw-content-text, .mw-parser-output") or tree.body
    if root is None:
        return Page(title, source, [])
    _remove(root, _UNSEEN)
    # Other sites borrow Wikipedia's class names, but then have menus of their own around the text.
    is_fragment = not re.search(r"(?i)<(body|html|head)\b", text)
    if root.tag != "body" or (is_fragment and root.css_first(_WIKI_SIGNS)):
        _remove(root, _WIKI_MARKS)
        targets = _Targets(source, wiki=True)
        infobox = _infobox(root, targets)
        _remove(root, _WIKI_FURNITURE)
        _mark(root, targets)
        return Page(title, source, list(paragraphs(targets.fill(root.text()), wiki=True)), infobox)
    targets = _Targets(source, wiki=False)
    _remove(root, _WIKI_MARKS)
    infobox = _infobox(root, targets)
    return Page(title, source, list(paragraphs(targets.fill(_main_text(root, targets)))), infobox)


def visible_text(fragment: str) -> str:
    """All the text of a piece of HTML."""
    return extract_plain_text(fragment, preserve_formatting=False, alt_texts=False)


def _main_text(root: LexborNode, targets: _Targets) -> str:
    _remove(root, ".infobox, .navbox, .reflist, ol.references, figure, nav, footer")
    for mark in reversed(root.css("sup")):
        if _NOTE_MARK.fullmatch(shown := mark.text()) and ("[" in shown or mark.css_first("a")):
            mark.decompose()
    _mark(root, targets)
    return extract_plain_text(
        root.html or "", main_content=True, preserve_formatting=False, alt_texts=False, comments=False
    )


class _Targets:
    """Links are marked by number, as a long address would count as text in judging what is a menu."""

    def __init__(self, base: str, wiki: bool) -> None:
        self.base, self.wiki = base, wiki
        self.addresses: list[str] = []

    def mark(self, root: LexborNode) -> None:
        for anchor in root.css("a[href]"):
            if first := anchor.first_child:
                first.insert_before(f"\ufdd6{len(self.addresses)}\ufdd6")
                anchor.insert_child("\ufdd7")
                self.addresses.append(anchor.attrs.get("href") or "")

    def fill(self, marked: str) -> str:
        def filled(found: re.Match[str]) -> str:
            number, shown = int(found[1]), found[2]
            whole = number < len(self.addresses) and BREAK not in shown
            return link(self._target(self.addresses[number].strip()), shown) if whole else shown

        return _LEFTOVER.sub("", _NUMBERED_LINK.sub(filled, marked))

    def _target(self, address: str) -> str:
        """An article's title within a wiki, else a web address; empty for scripts and the page itself."""
        if self.wiki and (article := re.search(r"(?:/wiki/|^\./|/index\.php\?title=)([^?&]+)", address)):
            return unquote(article[1]).replace("_", " ")
        if address.startswith("#") or (":" in address.split("/")[0] and not _is_address(address)):
            return ""
        try:
            return urljoin(self.base, address) if _is_address(self.base) else address
        except ValueError:
            return ""


def _mark(root: LexborNode, targets: _Targets) -> None:
    targets.mark(root)
    for node in root.css("br"):
        following = node.next
        while following and following.is_text_node and not following.text().strip():
            following = following.next
        node.insert_before(BREAK if following and following.tag == "br" else " ")
    for node in root.css("td, th"):
        node.insert_after(" ")
    for selector, opening in ((_BLOCKS, BREAK), (_ASIDES, BREAK + ASIDE)):
        for node in root.css(selector):
            _surround(node, opening, BREAK)
    for node in root.css("h1, h2, h3, h4, h5, h6"):
        _surround(node, f"{BREAK}{HEADING}{(node.tag or '')[1]}", BREAK)


def _surround(node: LexborNode, opening: str, closing: str) -> None:
    # The opening goes inside, so that it disappears if the node is judged to be boilerplate.
    if first := node.first_child:
        first.insert_before(opening)
    node.insert_after(closing)


def _infobox(root: LexborNode, targets: _Targets) -> list[tuple[str, str]]:
    rows = []
    for label in root.css("table.infobox tr > th:first-child"):
        cell = label.next
        while cell and cell.tag != "td":
            cell = cell.next
        if cell:
            targets.mark(cell)
            for node in cell.css("br, li, div, p, dd, dt, tr"):
                node.insert_before(BREAK)
                node.insert_after(BREAK)
            lines = map(squeeze, targets.fill(cell.text()).split(BREAK))
            rows.append((squeeze(label.text()), "\n".join(filter(None, lines))))
    return rows


def _remove(root: LexborNode, selector: str) -> None:
    for node in root.css(selector):
        if node != root:
            node.decompose(recursive=False)


def _is_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _stated_address(tree: LexborHTMLParser, text: str) -> str | None:
    saved = _SAVED_FROM.search(text, 0, 2000)
    stated = [saved[1]] if saved else []
    for node in tree.css("head link[rel=canonical], head meta[property='og:url']"):
        stated.append((node.attrs.get("href") or node.attrs.get("content") or "").strip())
    return next(filter(_is_address, stated), None)


def _stated_title(tree: LexborHTMLParser) -> str | None:
    if heading := tree.css_first("#firstHeading"):
        return squeeze(heading.text())
    node = tree.css_first("head > title")
    title = squeeze(node.text()) if node else ""
    # A page's <title> usually adds the site's name to its heading.
    headings = [squeeze(node.text()) for node in tree.css("h1")[:5]]
    if shared := [heading for heading in headings if heading and title.startswith(heading)]:
        return max(shared, key=len)
    return re.split(r" [|–—·-] ", title)[0] or next(filter(None, headings), None)
