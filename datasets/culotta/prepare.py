"""Culotta's Wikipedia relations: download and convert. See README.md."""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from upstream import Record, Source, write_records

from bootstrap.corpus.documents import Skipped, documents
from bootstrap.corpus.markup import link, unmark
from mln.files import decode

SOURCES = [
    Source(
        "davidsbatista/Annotated-Semantic-Relationships-Datasets",
        "ad883cbbaf4e342326b444347cf7d035012a4f4e",
        ("datasets/wikipedia_datav1.0.tar.gz",),
    ),
]
RELATIONS = {
    "birth_date": "birth_day birth_year",
    "birth_place": "birth_place",
    "child": "son daughter",
    "death_date": "death_day death_year",
    "death_place": "death_place",
    "education": "education",
    "employer": "employer member_of executive political_affiliation",
    "nationality": "nationality",
    "occupation": "job_title",
    "parent": "father mother",
    "sibling": "brother sister",
    "spouse": "wife husband",
    "work": "opus",
}
TYPES = {relation: name for name, relations in RELATIONS.items() for relation in relations.split()}


def convert(raw: Path, data: Path) -> None:
    write_records(data / "gold/culotta.jsonl", records(raw / SOURCES[0].paths[0]))


def records(archive: Path) -> Iterator[Record]:
    """A line ``url=...`` names the subject of the paragraph of HTML on the next line."""
    texts = [decode(document.read()) for document in documents([archive], Skipped())]
    for number, (title, html) in enumerate(re.findall(r"(?m)^url=\S*/wiki/(\S+)\s*\n(.+)", "\n".join(texts))):
        person = unquote(title).replace("_", " ")
        yield {"id": f"culotta-{number}", "person": person, "types": list(RELATIONS), **labelled(html)}


def labelled(html: str) -> Record:
    def marked(anchor: re.Match[str]) -> str:
        relation = re.search(r'relation="(\w+)"', anchor[1])
        return link(relation[1] if relation else "none", anchor[2])

    text, links = unmark(unescape(re.sub(r"<[^>]*>", "", re.sub(r"<a\b([^>]*)>(.*?)</a>", marked, html))))
    facts: list[tuple[str, int, int]] = []
    for found in links:
        if name := TYPES.get(found.target):
            start = found.start
            if name.endswith("_date") and facts and facts[-1][0] == name and start - facts[-1][2] <= 2:
                start = facts.pop()[1]
            facts.append((name, start, found.end))
    return {
        "text": text,
        "judged": [[found.start, found.end] for found in links],
        "facts": [{"type": name, "spans": [[start, end]]} for name, start, end in facts],
    }
