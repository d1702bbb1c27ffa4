"""What one person's page needs to know of the others: who they are, and who is related to whom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bootstrap.profiles.records import PEOPLE, Person, read_manifest, read_people
from bootstrap.profiles.wording import description, lifespan, one_line
from bootstrap.text.names import compatible, name_key, parse_name
from mln import InputError
from mln.files import PathArgument

_BLOCKS_TRIED = 3  # of a relative's mentions, to find whose block it is


@dataclass(eq=False, slots=True)
class Entry:
    id: str
    name: str
    aliases: list[str]
    description: str
    lifespan: str
    richness: int  # how much the profile says
    relations: list[Relation] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return ", ".join(filter(None, [self.description, self.lifespan]))


class Relation(NamedTuple):
    type: str
    name: str
    probability: float
    entry: Entry | None  # the relative's profile, if they have one
    stated: bool  # in this person's facts, and not only in the relative's


class Catalog:
    """Holds a line for each person; the profiles themselves are streamed."""

    def __init__(self, folder: PathArgument) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.entries: dict[str, Entry] = {}
        self.by_name: dict[str, list[Entry]] = defaultdict(list)  # fullest profile first
        fact_types = self.manifest.fact_types
        self._converse = {name: kind.converse for name, kind in fact_types.items() if kind.converse}
        mentioned: list[tuple[Entry, Relation, list[str]]] = []
        for person in read_people(folder):
            entry = self._add(person)
            mentioned += [
                (
                    entry,
                    Relation(fact.type, one_line(fact.value), fact.probability, None, True),
                    [source.block for source in fact.sources[:_BLOCKS_TRIED]],
                )
                for fact in person.facts
                if fact.type in self._converse
            ]
        if not self.entries:
            raise InputError(
                "holds no people; run `summarize` on text that says something of someone", folder
            )
        for namesakes in self.by_name.values():
            namesakes.sort(key=lambda entry: -entry.richness)
        self._relate(mentioned)

    def people(self) -> Iterator[tuple[Person, Entry]]:
        return ((person, self.entries[person.id]) for person in read_people(self.folder))

    def namesakes(self, entry: Entry) -> list[Entry]:
        """Everyone of that name, themselves included."""
        return self.by_name[name_key(entry.name)]

    def _add(self, person: Person) -> Entry:
        if person.id in self.entries:
            raise InputError(f"two people in {PEOPLE} have the id {person.id}; change one", self.folder)
        types = {fact.type for fact in person.facts if not fact.inferred}
        richness = 4 * len(types) + 3 * len(person.biography) + len(person.blocks).bit_length()
        entry = Entry(
            person.id, one_line(person.name), person.aliases, description(person), lifespan(person), richness
        )
        self.entries[person.id] = entry
        self.by_name[name_key(entry.name)].append(entry)
        return entry

    def _relate(self, mentioned: list[tuple[Entry, Relation, list[str]]]) -> None:
        """A relative is whoever has both the name and the block that names them, so never a namesake."""
        named_in: dict[str, list[Entry]] = {block: [] for _, _, blocks in mentioned for block in blocks}
        for person, entry in self.people():
            for block in named_in.keys() & person.blocks:
                named_in[block].append(entry)
        for entry, relation, blocks in mentioned:
            near = [[other for other in named_in[block] if other is not entry] for block in blocks]
            # A fact that the user added has no block.
            near = near or [
                [other for other in self.by_name.get(name_key(relation.name), []) if other is not entry]
            ]
            relative = next(filter(None, (_bearer(relation.name, others) for others in near)), None)
            entry.relations.append(relation._replace(entry=relative))
        for entry in self.entries.values():
            for kind, _, probability, relative, stated in list(entry.relations):
                if stated and relative and all(known.entry is not entry for known in relative.relations):
                    relative.relations.append(
                        Relation(self._converse[kind], entry.name, probability, entry, False)
                    )


def _bearer(name: str, entries: list[Entry]) -> Entry | None:
    """The only one of ``entries`` whom ``name`` fits."""
    fitting = [entry for entry in entries if name == entry.name or name in entry.aliases]
    if not fitting:
        parsed = parse_name(name)
        fitting = [entry for entry in entries if compatible(parsed, parse_name(entry.name))]
    return fitting[0] if len(fitting) == 1 else None
