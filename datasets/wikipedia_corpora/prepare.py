"""Wikipedia as plain text: download and convert. See README.md."""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path

from upstream import Record, Source, write_records

from bootstrap.corpus.documents import Skipped, documents
from bootstrap.corpus.lines import lines

SOURCES = [
    Source("jason-feng/wikiVisual", "1c0fac92f29f17c1603bfffbe864e0dfdff66897", ("text/A[A-D]",)),
    Source("ZhouYii/PatchedDistro", "961716d8a5a0df1a6373a4d61e360a0b5d1b85cd", ("data/A[AB]",)),
]
SHORTEST = 100


def convert(early: Path, late: Path, data: Path) -> None:
    write_records(data / "corpus/wikipedia-early.jsonl.gz", paragraphs(early / "text", "wp"))
    write_records(data / "corpus/wikipedia-late.jsonl.gz", paragraphs(late / "data", "lt"))


def paragraphs(folder: Path, prefix: str) -> Iterator[Record]:
    """WikiExtractor opens each article with ``<doc id=... title=...>`` and writes a paragraph a line."""
    page, title, number = "", "", 0
    for document in documents([folder], Skipped()):
        for line in map(str.strip, lines(document)):
            if opening := re.fullmatch(r'<doc id="(\d+)".* title="(.*)">', line):
                page, title, number = opening[1], unescape(opening[2]), 0
            elif page and len(line) > SHORTEST and line != title:
                yield {"id": f"{prefix}-{page}-{number}", "text": line, "source": title}
                number += 1
