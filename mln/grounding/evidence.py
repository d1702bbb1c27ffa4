"""Evidence from files, tuples and frames, as tables of codes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mln.errors import InputError
from mln.files import PathArgument
from mln.grounding.frames import read_table
from mln.grounding.relation import Relation
from mln.grounding.vocabulary import Vocabulary
from mln.language.constants import sort_key, spell_atom
from mln.language.database import Entries, read_database
from mln.language.program import Program
from mln.language.source import undeclared
from mln.language.syntax import Declaration, Place

# A .db file, several that make one world, or a table (frame, tuples or .db file) for each predicate.
Evidence: TypeAlias = PathArgument | Sequence[PathArgument] | Mapping[str, Any] | None
Vocabularies: TypeAlias = dict[str, Vocabulary]

MIN_REORDERED = 10_000  # Rows; fewer fit the cache in any order.


class Listing(NamedTuple):
    """The distinct atoms that evidence lists for one predicate or function."""

    declaration: Declaration
    atoms: Relation
    # atom -> 1 true, 0 false, NaN unknown, or a likelihood; or a numeric value. None if all are true.
    values: np.ndarray | None = None
    rows: np.ndarray | None = None  # atom -> its position in the input, if that differs
    origins: list[tuple[str, int]] | None = None  # position in the input -> file and line
    names: tuple[str, ...] | None = None  # of the caller's columns

    def place(self, atom: int) -> Place:
        row = atom if self.rows is None else int(self.rows[atom])
        return (
            Place(*self.origins[row], 1) if self.origins else Place(f"table {self.declaration.name}", row + 1)
        )

    def spell(self, atom: int, vocabularies: Vocabularies) -> str:
        return spell_atoms(self.declaration, self.atoms.columns[:, [atom]], vocabularies)[0]

    @property
    def truth(self) -> np.ndarray:
        return np.ones(len(self.atoms)) if self.values is None else self.values

    def select(self, atoms: np.ndarray) -> Listing:
        return self._replace(
            atoms=self.atoms.take(atoms),
            values=None if self.values is None else self.values[atoms],
            rows=atoms if self.rows is None else self.rows[atoms],
        )


def spell_atoms(declared: Declaration, codes: np.ndarray, vocabularies: Vocabularies) -> list[str]:
    """Atoms as files spell them. Given only the keys of ``!`` groups, kinds are shown as ``kind!``."""
    positions = range(len(codes)) if len(codes) == len(declared.types) else declared.key_positions
    given = dict(zip(positions, codes, strict=True))
    columns = [
        vocabularies[name].spellings(given[position]) if position in given else [f"{name}!"] * codes.shape[1]
        for position, name in enumerate(declared.types)
    ]
    if not columns:
        return [declared.name] * codes.shape[1]
    if declared.kind == "function":
        return [f"{row[-1]} = {spell_atom(declared.name, row[:-1])}" for row in zip(*columns, strict=True)]
    return [spell_atom(declared.name, row) for row in zip(*columns, strict=True)]


def new_vocabularies(program: Program) -> Vocabularies:
    return {name: Vocabulary(domain) for name, domain in program.domains.items()}


def read_evidence(program: Program, evidence: Evidence, vocabularies: Vocabularies) -> dict[str, Listing]:
    """One world's listings. A predicate has one exactly when the evidence mentions it."""
    declarations = program.declarations
    if not isinstance(evidence, Mapping):
        paths: Any = [evidence] if _is_path(evidence) else evidence if evidence is not None else []
        if not isinstance(paths, Sequence) or not all(map(_is_path, paths)):
            raise InputError("this is not evidence; give .db paths, or a mapping from predicates to tables")
        entries = read_database(paths, declarations)
        return {
            name: _from_file(declared, entries[name], vocabularies)
            for name, declared in declarations.items()
            if name in entries
        }
    listings = {}
    for name, given in sorted(evidence.items(), key=lambda item: not _is_path(item[1])):
        if name not in declarations:
            raise undeclared(str(name), declarations, Place("evidence"))
        if _is_path(given):
            listed = read_database([given], declarations).get(name, Entries())
            listings[name] = _from_file(declarations[name], listed, vocabularies)
        else:
            codes, values, names = read_table(declarations[name], given, vocabularies)
            listing = Listing(declarations[name], Relation(codes), values, names=names)
            listings[name] = _without_repeats(listing, vocabularies, may_reorder=name not in program.guards)
    for type_name, vocabulary in vocabularies.items():
        if text := vocabulary.mixed_integer():
            raise InputError(
                f"the {type_name} {text} is given both as text and as a number; cast it to an integer",
                "evidence",
            )
    return listings


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _from_file(declared: Declaration, entries: Entries, vocabularies: Vocabularies) -> Listing:
    """Constants and rows are sorted, so that the order of a file's lines changes nothing."""
    codes = np.empty((len(declared.types), len(entries.rows)), np.int32)
    for position, type_name in enumerate(declared.types):
        spellings, keys = entries.column(position)
        distinct = sorted(set(keys.values()), key=sort_key)
        by_key = dict(zip(distinct, vocabularies[type_name].encode(distinct).tolist(), strict=True))
        by_spelling = {spelling: by_key[key] for spelling, key in keys.items()}
        codes[position] = list(map(by_spelling.__getitem__, spellings))
    listing = Listing(declared, Relation(codes), np.array(entries.values), origins=entries.origins)
    return _without_repeats(listing.select(np.lexsort(codes[::-1])) if len(codes) else listing, vocabularies)


def _without_repeats(listing: Listing, vocabularies: Vocabularies, may_reorder: bool = False) -> Listing:
    """Drop atoms that are listed twice alike, and refuse those listed twice differently.

    Long tables are also grouped by prefix, which makes every later join and sum over them run in cache.
    """
    order, earlier = listing.atoms.grouped()
    if earlier is not None:
        if (truth := listing.values) is not None:
            differs = (truth[order] != truth[earlier]) & ~(np.isnan(truth[order]) & np.isnan(truth[earlier]))
            if differs.any():
                atom, other = order[differs.argmax()], earlier[differs.argmax()]
                clash = f"{listing.spell(atom, vocabularies)} is given differently at {listing.place(other)}"
                raise listing.place(atom).error(f"{clash}; keep one of the two")
        order = order[order == earlier]
        listing = listing.select(order if may_reorder else np.sort(order))
    elif may_reorder and len(order) > MIN_REORDERED and (order[1:] < order[:-1]).any():
        listing = listing.select(order)
    declared = listing.declaration
    if declared.kind == "function":
        _require_one(listing, tuple(range(len(declared.types) - 1)), "a function has one value", vocabularies)
    elif declared.exclusive:
        true = listing if listing.values is None else listing.select(np.flatnonzero(listing.values == 1))
        _require_one(true, declared.key_positions, "`!` allows only one", vocabularies)
    return listing


def _require_one(listing: Listing, positions: tuple[int, ...], rule: str, vocabularies: Vocabularies) -> None:
    index = listing.atoms.index(positions)
    if index.count < len(listing.atoms):
        earlier = index.first[index.group]
        atom = int((earlier != np.arange(len(earlier))).argmax())
        other = f"{listing.spell(earlier[atom], vocabularies)} at {listing.place(earlier[atom])}"
        raise listing.place(atom).error(
            f"{listing.spell(atom, vocabularies)} clashes with {other}, as {rule}; keep one"
        )
