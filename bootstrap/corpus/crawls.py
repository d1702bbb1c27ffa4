"""The pages of a web crawl: WARC responses and resources, and the plain texts of a WET file."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import IO, BinaryIO, NoReturn, cast

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Document, Unreadable, label
from bootstrap.corpus.html import html_page
from bootstrap.corpus.markup import Page, Paragraph, PendingPage
from bootstrap.corpus.plain import split_text
from mln.files import decode

_PAGES = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion


def crawled_pages(document: Document) -> Iterator[PendingPage]:
    """Pages are named by their address. Images, redirects and error pages are passed over."""
    stream = _Watched(document.stream)
    try:
        for record in ArchiveIterator(cast(BinaryIO, stream), _PAGES, parse_http=False, stream_detect=False):
            address = label(record.headers.get("WARC-Target-URI") or "").strip("<>")
            if address.startswith(("http://", "https://")):
                if record.content_length > limits.PAGE_BYTES:
                    yield address, _too_large
                    continue
                record.freeze()  # apart from the stream, a response that cannot be decoded spoils no other
                yield address, partial(_page, record, address)
    except OSError as error:
        raise Unreadable(f"is not a whole WARC file ({error}); download it again", document.place) from None
    if not stream.tail.endswith(b"\r\n\r\n"):
        raise Unreadable("is cut short in a record; download it again", document.place)


class _Watched:
    """FastWARC needs a stream's position, and does not itself notice a last record with no end."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.position, self.tail = stream, 0, b""

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.position += len(data)
        self.tail = (self.tail + data[-4:])[-4:]
        return data

    def tell(self) -> int:
        return self.position


def _too_large() -> NoReturn:
    raise Unreadable(f"is larger than the limit of {limits.PAGE_BYTES >> 20} MB; leave it out")


def _page(record: WarcRecord, address: str) -> Page:
    try:
        media_type = record.headers.get("Content-Type") or ""
        if record.is_http:
            record.parse_http(auto_decode="all", quirks_mode=True)
            succeeded = record.http_headers is not None and record.http_headers.status_code == 200
            media_type = (record.http_content_type or "text/html") if succeeded else ""
        if (
            not ("html" in media_type.lower() or media_type.startswith("text/plain"))
            or "/robots.txt" in address
        ):
            return Page(None, address, [])
        # The limit is on what is read, since a response can be compressed within the record.
        data = record.reader.read(limits.PAGE_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"the response cannot be decoded ({error}); crawl the page again") from None
    if len(data) > limits.PAGE_BYTES:
        _too_large()
    if "html" in media_type.lower():
        return html_page(data, address, None, record.http_charset)
    return Page(None, address, [Paragraph(text) for text in split_text(decode(data))])
