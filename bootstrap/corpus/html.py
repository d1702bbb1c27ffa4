"""A web page's main content, as paragraphs with their links: the paper's VIPS step.

MediaWiki pages have a known structure and are cut by it. For all others, Resiliparse tells the main
content from menus, footers and comments.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from urllib.parse import unquote, urljoin

from bs4.dammit import UnicodeDammit
from resiliparse.extract.html2text import extract_plain_text
from selectolax.lexbor import LexborHTMLParser, LexborNode

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Unreadable
from bootstrap.corpus.markup import (
    ASIDE,
    BREAK,
    HEADING,
    MARKS,
    Page,
    Paragraph,
    deepest,
    link,
    paragraphs,
    squeeze,
)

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
    ".rt-commentedText:has(.IPA), .haudio, .audiolinkinfo, .ext-phonos, .noprint, .sortkey, span.metadata, "
    "a.autonumber"
)
_WIKI_FURNITURE = (
    "table, figure, pre, nav, footer, .thumb, .gallery, .toc, #toc, .navbox, .hatnote, .dablink, .rellink, "
    ".reflist, .refbegin, ol.references, .metadata, .sidebar, .infobox, .quotebox, .noprint, .printfooter, "
    ".catlinks, .shortdescription, .sistersitebox, .side-box, .NavFrame, .portal, .mw-empty-elt, "
    "#coordinates, [role=note], [role=navigation], div[style*='float']"
)
_BLOCKS = "p, div, section, article, main, header, footer, aside, nav, ul, ol, dl, pre, hr, address, center"
_ASIDES = "li, dd, dt, blockquote"
_BREAK = BREAK * 2  # Resiliparse drops a lone unassigned character, taking it for an icon
_NOTE_MARK = re.compile(r"\s*(\[[^\]]{1,20}\]|[\d*†‡]{1,3})\s*")
_NESTING = re.compile(
    r"<(?:/|(?=(\w)))(?:div|span|table|[uod]l|section|article|blockquote|su[bp])\b", re.IGNORECASE
)
_ARTICLE = re.compile(r"(?:/wiki/|^\./|/index\.php\?title=)([^?&]+)")
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+)")

_Target = Callable[[str], str]  # from an href to what the link leads to


def html_page(data: bytes, source: str, title: str | None, encoding: str | None = None) -> Page:
    """Parse a page. ``source`` and ``title`` serve unless the page states its own."""
    text = (
        UnicodeDammit(data, is_html=True, user_encodings=["utf-8", encoding or "utf-8"]).unicode_markup or ""
    )
    if "\0" in text[:2000]:
        raise Unreadable("holds binary data, not HTML; save the page again")
    if text.count("<") > limits.OPEN_HTML_TAGS and deepest(text, _NESTING) > limits.OPEN_HTML_TAGS:
        raise Unreadable(f"has more than {limits.OPEN_HTML_TAGS:,} tags open at once; close them")
    tree = LexborHTMLParser(MARKS.sub("", text))
    source = source if _is_address(source) else _stated_address(tree, text) or source
    title = _stated_title(tree) or title
    root = tree.css_first("#mw-content-text, .mw-parser-output") or tree.body
    if root is None:
        return Page(title, source, [])
    _remove(root, _UNSEEN)
    _remove(root, _WIKI_MARKS)
    # Other sites borrow Wikipedia's class names, but then have menus of their own around the text.
    is_fragment = not re.search(r"(?i)<(body|html|head)\b", text)
    wiki = root.tag != "body" or (is_fragment and root.css_first(_WIKI_SIGNS) is not None)
    target = _article_title if wiki else partial(_web_address, base=source)
    infobox = _infobox(root, target)
    if wiki:
        _remove(root, _WIKI_FURNITURE)
        _mark(root, target)
        return Page(title, source, list(paragraphs(root.text(), wiki=True)), infobox)
    found = paragraphs(_main_text(root, target))
    return Page(title, source, [paragraph for paragraph in found if not _is_menu(paragraph)], infobox)


def visible_text(fragment: str) -> str:
    """All the text of a piece of HTML."""
    return extract_plain_text(fragment, preserve_formatting=False, alt_texts=False)


def _main_text(root: LexborNode, target: _Target) -> str:
    _remove(root, ".infobox, .navbox, .reflist, ol.references, figure, nav, footer")
    for mark in reversed(root.css("sup")):
        if _NOTE_MARK.fullmatch(shown := mark.text()) and ("[" in shown or mark.css_first("a")):
            mark.decompose()
    _mark(root, target)
    # Resiliparse takes any list near the top for a menu; one with no class is judged by its links.
    for node in root.css("ul:not([class], [id], [role])"):
        node.unwrap()
    return extract_plain_text(
        root.html or "", main_content=True, preserve_formatting=False, alt_texts=False, comments=False
    )


def _is_menu(paragraph: Paragraph) -> bool:
    """Mostly links, and not a sentence."""
    linked = sum(link.end - link.start for link in paragraph.links)
    return linked > 0.6 * len(paragraph.text) and not paragraph.text.endswith(".")


def _article_title(address: str) -> str:
    article = _ARTICLE.search(address)
    return unquote(article[1]).replace("_", " ") if article else _web_address(address, "")


def _web_address(address: str, base: str) -> str:
    """Empty for scripts, mail and places in the page itself."""
    if address.startswith("#") or (":" in address.split("/")[0] and not _is_address(address)):
        return ""
    try:
        return urljoin(base, address) if _is_address(base) else address
    except ValueError:
        return ""


def _mark_links(root: LexborNode, target: _Target) -> None:
    """Links become text, or Resiliparse would drop a whole short page for having many of them."""
    for anchor in root.css("a[href]"):
        if leads_to := target((anchor.attrs.get("href") or "").strip()):
            shown = anchor.text()
            if BREAK not in shown:
                anchor.replace_with(link(leads_to, shown))


def _mark(root: LexborNode, target: _Target) -> None:
    for node in root.css("br"):
        following = next((after for after in _following(node) if not after.is_empty_text_node), None)
        node.insert_before(_BREAK if following and following.tag == "br" else " ")
    for cell in root.css("td, th"):
        # A row of data reads as one line, but a cell that holds lines of its own is a column of the layout.
        last = not any(node.is_element_node for node in islice(_following(cell), 2))
        layout = any(node.tag in ("br", "p", "div", "font", "table") for node in cell.iter())
        if layout and cell.first_child:
            cell.first_child.insert_before(_BREAK)
        cell.insert_child(_BREAK if last or layout else " ")
    for selector, opening in ((_BLOCKS, _BREAK), (_ASIDES, BREAK + ASIDE)):
        for node in root.css(selector):
            _surround(node, opening)
    for node in root.css("h1, h2, h3, h4, h5, h6"):
        _surround(node, f"{BREAK}{HEADING}{(node.tag or '')[1]}")
    _mark_links(root, target)


def _following(node: LexborNode) -> Iterator[LexborNode]:
    sibling = node.next
    while sibling:
        yield sibling
        sibling = sibling.next


def _surround(node: LexborNode, opening: str) -> None:
    # The opening goes inside, so that it disappears if the node is judged to be boilerplate.
    if first := node.first_child:
        first.insert_before(opening)
    node.insert_after(_BREAK)


def _infobox(root: LexborNode, target: _Target) -> list[tuple[str, str]]:
    rows = []
    for label in root.css("table.infobox tr > th:first-child"):
        if cell := next((node for node in _following(label) if node.tag == "td"), None):
            for node in cell.css("br, li, div, p, dd, dt, tr"):
                node.insert_before(BREAK)
                node.insert_after(BREAK)
            _mark_links(cell, target)
            lines = map(squeeze, cell.text().split(BREAK))
            rows.append((squeeze(label.text()), "\n".join(filter(None, lines))))
    return rows


def _remove(root: LexborNode, selector: str) -> None:
    for node in root.css(selector):
        if node.mem_id != root.mem_id:  # `!=` would compare their whole HTML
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
