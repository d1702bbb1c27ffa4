"""Inputs for the benchmarks, cut from the public data sets."""

from __future__ import annotations

import gzip
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import count, islice
from pathlib import Path

import polars as pl

from bootstrap.corpus import read_blocks


@dataclass
class Samples:
    shared: Path
    work: Path

    @cached_property
    def corpus(self) -> pl.DataFrame:
        """All the blocks, shuffled, so that any first n are a fair sample."""
        blocks = pl.concat(read_blocks([self.shared / "data/corpus"])).select("id", "text", "source")
        return blocks.sample(fraction=1, shuffle=True, seed=1)

    def blocks(self, size: int, suffix: str = "jsonl") -> Path:
        """A file of blocks. Past its own size, the corpus is repeated under new ids."""
        path = self.work / f"blocks-{size}.{suffix}"
        if not path.exists():
            repeats = range(-(-size // len(self.corpus)))
            copies = (self.corpus.with_columns(id=pl.format(f"{{}}-{copy}", "id")) for copy in repeats)
            _write_blocks(pl.concat(copies).head(size), path)
        return path

    def texts(self, name: str, texts: Iterable[str]) -> Path:
        path = self.work / f"{name}.jsonl"
        pl.DataFrame({"text": list(texts)}).write_ndjson(path)
        return path

    def articles(self, size: int, form: str) -> Path:
        """Wikipedia's articles: a folder of ``html`` or ``wikitext``, a ``warc`` crawl or an ``xml`` dump."""
        path = self.work / f"articles-{size}.{form}"
        if path.exists():
            return path
        pages = islice(self._pages("html" if form in ("html", "warc") else "wikitext"), size)
        if form == "warc":
            path.write_bytes(b"".join(map(_crawled, count(), (page for _, page in pages))))
        elif form == "xml":
            path.write_text(f"<mediawiki>{''.join(_dumped(*page) for page in pages)}</mediawiki>", "utf-8")
        else:
            path.mkdir()
            for name, page in pages:
                (path / name).write_bytes(page)
        return path

    def _pages(self, form: str) -> Iterator[tuple[str, bytes]]:
        with tarfile.open(self.shared / f"data/wikipedia/{form}-train.tar.xz") as archive:
            for member in archive:
                if file := archive.extractfile(member):
                    yield Path(member.name).name, file.read()


def _write_blocks(blocks: pl.DataFrame, path: Path) -> None:
    writers = {
        ".jsonl": blocks.write_ndjson,
        ".csv": blocks.write_csv,
        ".parquet": blocks.write_parquet,
        ".xlsx": blocks.write_excel,
    }
    if path.suffix in writers:
        writers[path.suffix](path)  # type: ignore[operator]
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(blocks.write_ndjson().encode(), 1))
    else:
        path.write_text("\n\n".join(blocks["text"]), "utf-8")


def _crawled(number: int, page: bytes) -> bytes:
    response = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + page
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.org/{number}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(response)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + response + b"\r\n\r\n", 1)


def _dumped(name: str, page: bytes) -> str:
    title, text = escape(Path(name).stem), escape(page.decode())
    return f"<page><title>{title}</title><ns>0</ns><revision><text>{text}</text></revision></page>"
