"""Documents that must be cut into blocks, each handed to its format's reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Document, Skipped, Unreadable
from bootstrap.corpus.formats import title_from_name
from bootstrap.corpus.markup import Page, PendingPage
from mln.files import decode


def read_pages(document: Document, skipped: Skipped) -> Iterator[tuple[str, Page]]:
    """Each page of a document with its name; those that cannot be read are added to ``skipped``."""
    try:
        for name, parse in _pending(document):
            try:
                yield name, _checked(parse, document)
            except Unreadable as error:
                inner = "" if name == document.name else f" ({name})"
                skipped.add(Unreadable(error.message, document.place + inner))
    except Unreadable as error:
        if document.format in ("warc", "dump") and document.named:
            raise  # the rest of a crawl or dump is too much to lose with only a note
        skipped.add(error)


def _checked(parse: Callable[[], Page], document: Document) -> Page:
    try:
        page = parse()
    except RecursionError:
        raise Unreadable("is nested too deeply; simplify its markup") from None
    if any(len(paragraph.text) > limits.BLOCK_CHARACTERS for paragraph in page.paragraphs):
        raise Unreadable(f"has a paragraph of more than {limits.BLOCK_CHARACTERS:,} characters; split it")
    if not page.paragraphs and not page.infobox and document.format == "html":
        raise Unreadable("has no main text; if scripts build the page, save it from a browser")
    return page


def _pending(document: Document) -> Iterator[PendingPage]:
    # Each parser is imported only when its format is met, to keep the start of a command short.
    name, title = document.name, title_from_name(document.name)
    match document.format:
        case "html":
            from bootstrap.corpus.html import html_page

            yield name, partial(html_page, document.read(), name, title)
        case "wikitext":
            from bootstrap.corpus.wikitext import wikitext_page

            yield name, partial(wikitext_page, decode(document.read()), name, title)
        case "markdown":
            from bootstrap.corpus.plain import markdown_page

            yield name, partial(markdown_page, decode(document.read()), name, title)
        case "text":
            from bootstrap.corpus.plain import text_paragraphs

            for run in text_paragraphs(document):
                yield name, partial(Page, title, name, run)
        case "warc":
            from bootstrap.corpus.crawls import crawled_pages

            yield from crawled_pages(document)
        case "dump":
            from bootstrap.corpus.dumps import dumped_pages

            yield from dumped_pages(document)
        case _:
            raise Unreadable("is in a format that is not read; save it as text or HTML", document.place)
