"""Seeds from Wikipedia articles (section 5.1 of the paper): the infobox's facts, and labelled paragraphs."""

from __future__ import annotations

import re
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO

from bootstrap.corpus.blocks import nothing_found
from bootstrap.corpus.documents import Skipped, Unreadable, documents
from bootstrap.corpus.infobox import InfoboxReader, field_key
from bootstrap.corpus.markup import Page
from bootstrap.corpus.pages import read_pages
from bootstrap.corpus.records import RECORD_FORMATS
from bootstrap.corpus.sections import is_biography
from bootstrap.corpus.seeds import SEED, Seed, SeedBlock, seed_line
from bootstrap.fact_types import FactTypes
from bootstrap.text.names import without_qualifier
from mln.files import PathArgument

NEGATIVES = 4  # for each person; without a cap the famous would supply nearly all of them

_SHORTEST_BLOCK = 40  # shorter paragraphs are captions, and openings of lists
# Companies and towns have a "parent" or a "nickname" too, so one of these fields must mark a person.
_PERSONAL_FIELD = re.compile(
    r"born|died|(birth|death)(date|place|name)|\w+of(birth|death)|spouse|almamater|occupation"
)
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][\w'’-]*")


def seeds_from_articles(
    inputs: Sequence[PathArgument], fact_types: FactTypes, *, skipped: Skipped | None = None
) -> Iterator[Seed]:
    """A seed for each article whose infobox describes a person.

    A seed's blocks are its article's paragraphs, in order, and then up to ``NEGATIVES`` paragraphs of
    other articles that name the person; a block's ``source`` is its article's title. Articles wait in
    a temporary file until all names are known, so memory holds only the names and the negatives.
    """
    skipped = Skipped() if skipped is None else skipped
    reader = InfoboxReader(fact_types)
    negatives = _Negatives()
    with tempfile.TemporaryFile() as spool:
        for page in _articles(inputs, skipped):
            article = _article(page, reader)
            negatives.add_person(article)
            spool.write(seed_line(article))
        if not negatives.relatives:
            cause = "holds no article with an infobox about a person; give wikitext, HTML or a MediaWiki dump"
            raise nothing_found(cause, inputs, skipped)
        for article in _reread(spool):
            negatives.search(article)
        for article in _reread(spool):
            if article.facts:
                blocks = article.blocks + negatives.of(article.person)
                yield Seed(without_qualifier(article.person), article.facts, blocks)


def _articles(inputs: Sequence[PathArgument], skipped: Skipped) -> Iterator[Page]:
    for document in documents(inputs, skipped):
        if document.format in RECORD_FORMATS:
            skipped.add(Unreadable("is a table, not an article; give wikitext or HTML", document.place))
            continue
        if document.format == "text":  # wikitext is often saved as .txt
            document = replace(document, format="wikitext")
        for _, page in read_pages(document, skipped):
            yield page


def _article(page: Page, reader: InfoboxReader) -> Seed:
    """The page under its full title, with no facts unless it is about a person."""
    title = page.title or page.source
    personal = any(_PERSONAL_FIELD.fullmatch(field_key(label)) for label, _ in page.infobox)
    blocks = tuple(
        SeedBlock(paragraph.text, is_biography(paragraph.headings), links=paragraph.links, source=title)
        for paragraph in page.paragraphs
        if paragraph.prose and len(paragraph.text) >= _SHORTEST_BLOCK
    )
    return Seed(title, reader.facts(page.infobox, without_qualifier(title)) if personal else (), blocks)


def _reread(spool: IO[bytes]) -> Iterator[Seed]:
    spool.seek(0)
    return map(SEED.validate_json, spool)


class _Negatives:
    """Paragraphs that name a person in an article about something or someone else."""

    def __init__(self) -> None:
        self.relatives: dict[str, set[str]] = {}  # title -> every name in its infobox
        self._titles_by_first_word: dict[str, list[str]] = defaultdict(list)
        self._found: dict[str, list[tuple[int, SeedBlock]]] = defaultdict(list)

    def add_person(self, article: Seed) -> None:
        title = article.person
        if article.facts:
            self.relatives[title] = {name for fact in article.facts for name in (fact.value, *fact.aliases)}
            # A single word, or a name that Wikipedia had to qualify, is trusted only where it is linked.
            if " " in title and title == without_qualifier(title) and (first := _CAPITALISED.match(title)):
                self._titles_by_first_word[first[0]].append(title)

    def search(self, article: Seed) -> None:
        # A relative's article does tell part of the person's life. Each article gives one paragraph at most.
        passed = {article.person, *self.relatives.get(article.person, ())}
        for block in article.blocks:
            for title in self._named(block) - passed:
                if article.person not in self.relatives[title] and without_qualifier(
                    title
                ) != without_qualifier(article.person):
                    passed.add(title)
                    found = self._found[title]
                    found.append((zlib.crc32(block.text.encode()), replace(block, bio=False)))
                    found.sort(key=lambda entry: entry[0])  # a sample that the order of reading cannot bias
                    del found[NEGATIVES:]

    def of(self, title: str) -> tuple[SeedBlock, ...]:
        return tuple(block for _, block in self._found.get(title, ()))

    def _named(self, block: SeedBlock) -> set[str]:
        text = block.text
        named = {
            link.target
            for link in block.links
            if link.target in self.relatives and text[link.start : link.end] == without_qualifier(link.target)
        }
        for word in _CAPITALISED.finditer(text):
            for title in self._titles_by_first_word.get(word[0], ()):
                if text.startswith(title, start := word.start()):
                    end = start + len(title)
                    # "Martin Luther" is not named in "Martin Luther King", nor in a link to a film.
                    longer = re.match(r"\w|[ -][A-Z]|, [JS]r", text[end : end + 4])
                    if not longer and not any(link.start < end and start < link.end for link in block.links):
                        named.add(title)
        return named
