"""Profiles as wikitext, in the XML that MediaWiki's Special:Import and importDump read."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import TextIO
from xml.sax.saxutils import escape

from bootstrap.profiles.catalog import Catalog, Entry
from bootstrap.profiles.records import Fact, Passage, Person, Source
from bootstrap.profiles.wording import (
    distinct_sources,
    label,
    one_line,
    reading_order,
    shown,
    source_name,
    web_address,
)

# The parameters of Wikipedia's {{Infobox person}} that are not named as our types are.
_PARAMETERS = {
    "known_as": "other_names",
    "parent": "parents",
    "child": "children",
    "sibling": "relatives",
    "work": "notable_works",
}
# Links, templates, tags and entities; bold, signatures, switches and addresses; lists and headings.
_SYNTAX = re.compile(r"[\[\]{}|<>&]|'(?='|$)|^'|~(?=~)|_(?=_)|:(?=\S)|^[*#:;=!-]")
# A colon or slash could put a page among the wiki's templates or scripts, or under another page.
_NOT_IN_TITLES = re.compile(r"[#<>\[\]|{}:/_%&~\ufffd\u200e\u200f\u202a-\u202e]|^\.+")
_TITLE_BYTES = 200  # of 255, leaving room for a number
_HEAD = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">\n'
_PAGE = """\
  <page>
    <title>{title}</title>
    <ns>0</ns>
    <revision>
      <contributor><username>BioSnowball</username></contributor>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{text}</text>
    </revision>
  </page>
"""


def write_mediawiki(catalog: Catalog, output: TextIO) -> None:
    """A page for each person, and a disambiguation page for each shared name."""
    titles, taken = {}, _Titles()
    pages = []
    for namesakes in catalog.by_name.values():
        title = taken.claim(namesakes[0].name)
        if len(namesakes) == 1:
            titles[namesakes[0]] = title
            continue
        titles |= {entry: taken.claim(f"{entry.name} ({entry.summary or 'person'})") for entry in namesakes}
        lines = [f"* [[{titles[entry]}]]" for entry in namesakes]
        pages.append((title, "\n".join([f"'''{plain(namesakes[0].name)}''' may refer to:", *lines])))
    output.write(_HEAD)
    for person, entry in catalog.people():
        text = "\n".join(_Article(entry, titles).lines(person))
        output.write(_PAGE.format(title=escape(titles[entry]), text=escape(text)))
    output.writelines(_PAGE.format(title=escape(title), text=escape(text)) for title, text in pages)
    output.write("</mediawiki>\n")


def plain(text: str) -> str:
    """Wikitext that shows ``text`` as it is."""
    return _SYNTAX.sub(lambda found: f"&#{ord(found[0])};", one_line(text))


class _Titles:
    def __init__(self) -> None:
        self.counts: dict[str, int] = {}

    def claim(self, name: str) -> str:
        """A valid title in the main namespace, unlike all earlier ones."""
        title = _NOT_IN_TITLES.sub(" ", unicodedata.normalize("NFC", name)).replace("''", '"')
        title = one_line(title.encode()[:_TITLE_BYTES].decode(errors="ignore")).lstrip(". ") or "Person"
        title = title[0].upper() + title[1:]
        self.counts[title] = count = self.counts.get(title, 0) + 1
        return title if count == 1 else self.claim(f"{title[:45]} {count}")


class _Article:
    def __init__(self, entry: Entry, titles: dict[Entry, str]) -> None:
        self.entry, self.titles = entry, titles
        self.references: dict[str, int] = {}
        self.relatives = {(kind, name): other for kind, name, _, other, _ in entry.relations}

    def lines(self, person: Person) -> Iterator[str]:
        yield "{{Infobox person"
        yield f"| name = {plain(person.name)}"
        for kind, group in groupby(person.facts, lambda fact: fact.type):
            facts = list(group)
            values = (" or " if facts[0].conflict else "<br />").join(map(self._value, facts))
            yield (
                f"| {plain(_PARAMETERS.get(kind, kind))} = {values}"
                + " (sources conflict)" * facts[0].conflict
            )
        yield "}}"
        if not person.biography:
            yield f"'''{plain(person.name)}'''" + (
                f": {plain(self.entry.summary)}." * bool(self.entry.summary)
            )
        for passage in reading_order(person):
            yield f"{plain(passage.text)}{self._reference(passage)}\n"
        if self.entry.relations:
            yield "== Related people =="
            for relation in self.entry.relations:
                yield f"* {plain(label(relation.type))}: {self._link(relation.name, relation.entry)}"
        yield "== References ==\n<references />"

    def _link(self, name: str, entry: Entry | None) -> str:
        return f"[[{self.titles[entry]}|{plain(entry.name)}]]" if entry else plain(name)

    def _value(self, fact: Fact) -> str:
        text = self._link(shown(fact), self.relatives.get((fact.type, one_line(fact.value))))
        remark = " (inferred)" if fact.inferred else " (sibling)" * (fact.type == "sibling")
        return text + remark + "".join(map(self._reference, distinct_sources(fact, 2)))

    def _reference(self, origin: Source | Passage) -> str:
        name, address = plain(source_name(origin)), web_address(origin.source)
        text = f"[{address.replace('&', '&amp;').replace('~', '%7E')} {name}]" if address else name
        if isinstance(origin, Source):
            text += f': "{plain(origin.sentence)}"'
        if text in self.references:
            return f'<ref name="r{self.references[text]}" />'
        self.references[text] = len(self.references) + 1
        return f'<ref name="r{len(self.references)}">{text}</ref>'
