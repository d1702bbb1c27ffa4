"""An infobox's cells, cleaned into seed facts.

A fact type names its fields in its ``infobox`` list, and its first kind of value says how a cell is
split. Precision comes before recall: a wrong seed teaches a wrong pattern, a missing one only less.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bootstrap.corpus import cells
from bootstrap.corpus.markup import plain
from bootstrap.corpus.seeds import SeedFact
from bootstrap.fact_types import FactTypes


def field_key(label: str) -> str:
    """ "Spouse(s)", "spouses" and "spouse2" are one field, as are "Alma mater" and "alma_mater"."""
    return re.sub(r"[\W_]", "", label.lower()).rstrip("0123456789").removesuffix("s")


class InfoboxReader:
    def __init__(self, fact_types: FactTypes) -> None:
        self.fact_types = fact_types
        self.kinds = {name: kind.values[0] for name, kind in fact_types.items() if kind.values}
        self.types_of_field: dict[str, list[str]] = defaultdict(list)
        for name in self.kinds:
            for key in dict.fromkeys(map(field_key, fact_types[name].infobox)):
                self.types_of_field[key].append(name)

    def facts(self, infobox: Iterable[tuple[str, str]], person: str) -> tuple[SeedFact, ...]:
        found: dict[tuple[str, str], SeedFact] = {}
        for label, cell in infobox:
            for fact in self._cell_facts(self.types_of_field.get(field_key(label), []), cell):
                if fact.value.casefold() != person.casefold():
                    single = self.fact_types[fact.type].single
                    aliases = tuple(alias for alias in fact.aliases if alias != person)
                    key = fact.type, "" if single else fact.value.casefold()
                    found.setdefault(key, replace(fact, aliases=aliases))
        return tuple(found.values())

    def _cell_facts(self, names: list[str], cell: str) -> Iterator[SeedFact]:
        kinds = {self.kinds[name] for name in names}
        if len(names) > 1 and kinds == {"person"}:
            for words, group in cells.by_relation(cell):
                for name in names:
                    if self._is_relation(words, name):
                        yield from cells.people(name, group)
            return
        # "Born" holds a name, a date and a place.
        parts = cells.split_event(cell) if "date" in kinds and len(kinds) > 1 else {}
        for name in names:
            kind = self.kinds[name]
            yield from cells.READERS[kind](name, parts.get(kind, "") if parts else cell)

    def _is_relation(self, words: str, name: str) -> bool:
        word = plain(words).lower().strip()
        word = re.sub(r"^(elder|older|younger|twin|first|second|third) ", "", word)
        return bool({word, word.removesuffix("s")} & set(self.fact_types[name].keywords))
