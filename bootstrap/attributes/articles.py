"""Whole articles, each about one person, from any input."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from bootstrap.corpus import Skipped, list_files, read_blocks
from bootstrap.corpus.documents import documents
from bootstrap.corpus.lines import json_object, json_runs
from bootstrap.corpus.sheets import column_key
from bootstrap.text import annotate
from bootstrap.text.names import same_person, without_qualifier
from mln import InputError
from mln.files import PathArgument

BATCH_CHARACTERS = 2_000_000
# Ten times the longest Wikipedia article. An article is held in memory whole, with its annotations.
LONGEST_ARTICLE = 5_000_000
_OPENING_PARAGRAPHS = 4  # the person is looked for in these: headings and captions may come first
_BLANK_LINE = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class Article:
    text: str  # paragraphs, with blank lines between them
    person: str | None = None  # None: found from the title and the opening
    id: str | None = None
    title: str | None = None
    links: tuple[str, ...] = ()  # the titles that the article links to
    translations: Mapping[str, str] = field(default_factory=dict)  # language -> the article in it
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # accepted values, for training

    @property
    def paragraphs(self) -> list[str]:
        return _BLANK_LINE.split(self.text.strip())


def read_articles(inputs: Sequence[PathArgument], skipped: Skipped | None = None) -> Iterator[Article]:
    """A page is an article, and so is a record, or a run of paragraphs with one source, title and person.

    An article takes the id of its first block.
    """
    extras = _extra_fields(inputs)
    rows = (row for batch in read_blocks(inputs, skipped=skipped) for row in batch.iter_rows(named=True))
    for _, run in groupby(rows, _page):
        first, texts, links, size = None, [], [], 0
        for block in run:
            first = first or block
            texts.append(block["text"])
            links += [link["target"] for link in block["links"] or () if link["target"]]
            if (size := size + len(block["text"])) > LONGEST_ARTICLE:
                cause = f"is longer than the limit of {LONGEST_ARTICLE:,} characters for one article"
                raise InputError(f"{cause}; give each person a file or a record", first["source"])
        assert first is not None
        extra = extras.get(hash(first["text"]), {})
        yield Article("\n\n".join(texts), first["person"], first["id"], first["title"], tuple(links), **extra)


def _page(block: dict[str, Any]) -> object:
    whole = not (block["source"] or block["title"]) or _BLANK_LINE.search(block["text"].strip())
    return block["id"] if whole else (block["source"], block["title"], block["person"])


def _extra_fields(inputs: Sequence[PathArgument]) -> dict[int, dict[str, Any]]:
    """The ``translations`` and ``attributes`` of JSON records, which blocks lack, by the hash of the text."""
    extras = {}
    files = [path for path in list_files(inputs) if Path(path).is_file()]  # a pipe can be read only once
    for document in documents(files, Skipped()) if files else ():
        for first, run in json_runs(document) if document.format == "jsonl" else ():
            for number, line in enumerate(io.StringIO(run, newline=""), first):
                if re.search(r'(?i)"\s*(translations|attributes)\s*"\s*:\s*\{\s*"', line):
                    record = json_object(line, document.place, number)
                    record = {column_key(name): value for name, value in record.items()}
                    extras[hash(str(record.get("text")))] = _extras_of(record)
    return extras


def _extras_of(record: dict[str, Any]) -> dict[str, Any]:
    translations, attributes = (
        value if isinstance(value := record.get(name), dict) else {}
        for name in ("translations", "attributes")
    )
    listed = {name: value if isinstance(value, list) else [value] for name, value in attributes.items()}
    return {
        "translations": {name.lower(): text for name, text in translations.items() if isinstance(text, str)},
        "attributes": {column_key(name): [str(v) for v in values if v] for name, values in listed.items()},
    }


def batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    batch, size = [], 0
    for article in articles:
        batch.append(article)
        if (size := size + len(article.text)) >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def with_people(articles: Sequence[Article]) -> list[Article]:
    """The articles with their ``person`` filled in, where the opening names one.

    That is the title if it is the name of someone in the opening, else the first person named in the
    first sentence of an opening paragraph. A page about a town or a theory is left without.
    """
    unnamed = [at for at, article in enumerate(articles) if not article.person]
    openings = [(at, text) for at in unnamed for text in articles[at].paragraphs[:_OPENING_PARAGRAPHS]]
    if not openings:
        return list(articles)
    text = annotate([paragraph for _, paragraph in openings])
    people, mentions, sentence = text.people, text.mentions, text.tokens.sentence
    block = people.block[mentions.person]
    early = sentence[mentions.first] == sentence[text.block_tokens[block]]
    titled: dict[int, str] = {}
    first: dict[int, str] = {}
    _, openers = np.unique(mentions.person, return_index=True)
    for mention in np.sort(openers).tolist():
        at, paragraph = openings[block[mention]]
        name, title = people.name[mentions.person[mention]], articles[at].title
        if title and title[0].isupper() and same_person(title, name):
            titled[at] = without_qualifier(title)
        elif early[mention] and _introduces(paragraph, text.tokens.start[mentions.first[mention]], title):
            # A stage name is the title of an article that opens with the name given at birth.
            known_as = title and re.search(
                rf"(?:known|name)\b.*\b{re.escape(without_qualifier(title))}", paragraph
            )
            first.setdefault(at, without_qualifier(title) if title and known_as else name)
    found = first | titled
    return [replace(one, person=found[at]) if at in found else one for at, one in enumerate(articles)]


def _introduces(paragraph: str, start: int, title: str | None) -> bool:
    """False for a name that follows the page's real subject: "Emma is a novel by Jane Austen"."""
    before = paragraph[:start]
    return not re.search(r"\b(?:is|was|are|were)\b", before) and not (title and title in before)
