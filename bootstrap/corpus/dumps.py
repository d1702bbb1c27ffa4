"""The articles of a MediaWiki XML dump or export."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote
from xml.parsers import expat

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Document, Unreadable
from bootstrap.corpus.markup import PendingPage
from bootstrap.corpus.wikitext import wikitext_page

_FIELDS = ("base", "title", "ns", "text")
_DEEPEST = 100  # a dump nests five elements deep


def dumped_pages(document: Document) -> Iterator[PendingPage]:
    """Each article's last revision. Redirects, talk pages and templates are passed over."""
    dump = _Dump(document.place)
    while True:
        chunk = document.stream.read(1 << 20)
        dump.feed(chunk)
        for title, text in dump.articles:
            yield f"{document.name}/{title}", partial(wikitext_page, text, dump.address(title), title)
        dump.articles.clear()
        if not chunk:
            return


class _Dump:
    """Expat's handlers, which keep only the current page, however many revisions it has."""

    def __init__(self, place: str) -> None:
        self.place = place
        self.articles: list[tuple[str, str]] = []
        self._fields: dict[str, str] = {}
        self._pieces: list[str] = []
        self._depth = self._unfinished = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._pieces.append
        self._parser.EntityDeclHandler = lambda *_: self._refuse("declares entities; export it again")

    def feed(self, chunk: bytes) -> None:
        self._unfinished += len(chunk)
        if self._unfinished > limits.PAGE_BYTES:
            self._refuse(f"a page is larger than the limit of {limits.PAGE_BYTES >> 20} MB; remove it")
        try:
            self._parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            cause = f"broken XML ({expat.ErrorString(error.code)}); download or export it again"
            raise Unreadable(cause, self.place, error.lineno, error.offset + 1) from None
        except (LookupError, ValueError) as error:
            if isinstance(error, Unreadable):
                raise
            self._refuse(f"cannot be decoded ({error}); save it as UTF-8")

    def address(self, title: str) -> str:
        site = self._fields.get("base", "").rpartition("/")[0]
        return f"{site}/{quote(title.replace(' ', '_'), safe='/(),:')}" if site else title

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._depth > _DEEPEST or (not self._depth and tag != "mediawiki"):
            self._refuse("is XML but not a MediaWiki dump; convert it to JSON Lines or text")
        self._depth += 1
        self._pieces.clear()

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self._unfinished = 0
        if tag in _FIELDS:
            self._fields[tag] = "".join(self._pieces)
        elif tag == "page":
            title, space, text = (self._fields.pop(name, "") for name in _FIELDS[1:])
            if space.strip() in ("", "0"):
                self.articles.append((title, text))
        self._pieces.clear()

    def _refuse(self, cause: str) -> None:
        raise Unreadable(cause, self.place, self._parser.CurrentLineNumber)
