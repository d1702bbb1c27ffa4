"""One database under the open- and closed-world rules: which atoms are known, and which are variables."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mln.grounding.atoms import Atoms, boolean_atoms, exclusive_atoms
from mln.grounding.evidence import Listing, Vocabularies
from mln.grounding.limits import require_room, row_limit
from mln.grounding.relation import Relation, cross_product
from mln.language.database import FALSE, UNKNOWN
from mln.language.program import Program


@dataclass(frozen=True)
class Assumptions:
    """How to read what evidence leaves unsaid."""

    query: tuple[str, ...]
    open: frozenset[str] = frozenset()  # unlisted atoms are unknown; in training, latent
    closed: frozenset[str] = frozenset()  # unlisted atoms are false
    candidates: bool = False  # only the listed atoms of the query predicates exist
    training: bool = False
    hides_query: bool = False  # the query's atoms bring their constants but not their truth


class World:
    def __init__(
        self,
        program: Program,
        listings: dict[str, Listing],
        vocabularies: Vocabularies,
        assumptions: Assumptions,
    ) -> None:
        self.program, self.listings, self.vocabularies = program, listings, vocabularies
        self.assumptions = assumptions
        self.atoms: dict[str, Atoms] = {}
        self._members: dict[str, np.ndarray] = {}
        self._relations: dict[str, Relation] = {}

    def listing(self, name: str) -> Listing:
        if name in self.listings:
            return self.listings[name]
        declared = self.program.declarations[name]
        return Listing(declared, Relation(np.empty((len(declared.types), 0), np.int32)))

    def column_names(self, name: str) -> list[tuple[str, str]]:
        """A name for each argument, with its type: as in the caller's table, or else the type's."""
        listing = self.listing(name)
        return list(zip(listing.names or listing.declaration.types, listing.declaration.types, strict=True))

    def members(self, type_name: str) -> np.ndarray:
        """The codes of a type's constants: the model's and this world's. All worlds share their kinds."""
        if type_name not in self._members:
            vocabulary = self.vocabularies[type_name]
            present = np.full(len(vocabulary), type_name in self.program.kind_types)
            present[: len(vocabulary.domain.codes)] = True
            for listing in self.listings.values():
                for name, column in zip(listing.declaration.types, listing.atoms.columns, strict=True):
                    if name == type_name:
                        present[column] = True
            self._members[type_name] = np.flatnonzero(present).astype(np.int32)
        return self._members[type_name]

    def relation(self, name: str) -> Relation:
        """A certain predicate's true atoms, an uncertain one's keys, or a function's table."""
        if name in self.atoms:
            return self.atoms[name].keys
        if name not in self._relations:
            listing = self.listing(name)
            is_whole = listing.values is None or listing.declaration.kind == "numeric"
            self._relations[name] = listing.atoms if is_whole else listing.atoms.where(listing.truth == 1)
        return self._relations[name]

    def is_summed_out(self, name: str) -> bool:
        """Alchemy's rule: a predicate that nobody mentions is open."""
        rules, declarations = self.assumptions, self.program.declarations
        if rules.training or name in self.listings or name in rules.query or name in rules.closed:
            return False
        is_guard = name in self.program.guards
        return declarations[name].kind == "predicate" and not (declarations[name].closed or is_guard)

    def is_open(self, name: str) -> bool:
        rules = self.assumptions
        is_asked = name in rules.query and not rules.training and name not in rules.closed
        return is_asked or name in rules.open or self.is_summed_out(name)

    def is_uncertain(self, name: str) -> bool:
        """Whether the predicate may have variables."""
        declared, listing = self.program.declarations[name], self.listing(name)
        if declared.kind != "predicate":
            return False
        if name in self.assumptions.query or self.is_open(name):
            return True
        if listing.values is not None and ((listing.values != 0) & (listing.values != 1)).any():
            return True
        if not declared.exclusive:
            return bool(declared.where)  # Its atoms must be checked against the guard.
        # Exactly one kind is true, so a group with no true atom is unknown, not false.
        return bool(declared.where) or len(self.relation(name)) < self._key_count(name)

    def _key_domains(self, name: str) -> list[np.ndarray]:
        declared = self.program.declarations[name]
        return [self.members(declared.types[position]) for position in declared.key_positions]

    def _key_count(self, name: str) -> int:
        return math.prod(map(len, self._key_domains(name)))

    def is_complete(self, name: str) -> bool:
        """Whether an uncertain predicate has a key at every combination of constants."""
        return not self.program.declarations[name].where and len(self.relation(name)) == self._key_count(name)

    def add_variables(self, name: str, first_variable: int) -> Atoms:
        rules, declared, listing = self.assumptions, self.program.declarations[name], self.listing(name)
        is_query = name in rules.query
        scored = is_query and rules.training
        unlisted = UNKNOWN if self.is_open(name) else FALSE
        if rules.training and (soft := (listing.truth > 0) & (listing.truth < 1)).any():
            advice = "give the atom as true, false, or unknown with ?"
            raise listing.place(int(soft.argmax())).error(
                f"training data cannot hold soft evidence; {advice}"
            )
        if is_query and rules.hides_query:
            listing = listing._replace(values=np.full(len(listing.atoms), UNKNOWN))
        if is_query and rules.candidates:
            universe, unlisted = self._within_guard(listing), UNKNOWN
            if not rules.training:
                listing = listing.select(np.flatnonzero((listing.truth > 0) & (listing.truth < 1)))
        elif declared.where:
            universe = self.relation(declared.where)
        elif unlisted == FALSE and not (scored or declared.exclusive):
            universe = listing.atoms
        else:
            why = ", which is summed out as the evidence never mentions it," * self.is_summed_out(name)
            require_room(self._key_count(name), row_limit(), name + why, "atoms", declared.place)
            universe = Relation(cross_product(self._key_domains(name)))
        if declared.exclusive:
            atoms = exclusive_atoms(listing, universe, scored, first_variable, self.vocabularies)
        else:
            atoms = boolean_atoms(listing, universe, unlisted, scored, first_variable, self.vocabularies)
        self.atoms[name] = atoms
        return atoms

    def _within_guard(self, listing: Listing) -> Relation:
        declared = listing.declaration
        if not declared.where:
            return listing.atoms
        guard, columns = self.relation(declared.where), listing.atoms.columns
        keys = columns if len(guard.columns) == len(columns) else columns.take(declared.key_positions, axis=0)
        return listing.atoms.where(guard.index().find(keys) >= 0)
