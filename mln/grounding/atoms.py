"""The atoms of one uncertain predicate, as variables of the factor graph."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mln.grounding.evidence import Listing, Vocabularies
from mln.grounding.graph import Variables, owners, starts
from mln.grounding.limits import require_room, row_limit
from mln.grounding.relation import Index, Relation, table, translate
from mln.language.syntax import Declaration


def known(value: int | np.ndarray) -> int | np.ndarray:
    """A *slot* is a variable's number, or this negative form of a value that evidence fixes.

    The function is its own inverse.
    """
    return -1 - value


def kind_sizes(declared: Declaration, vocabularies: Vocabularies) -> list[int]:
    return [len(vocabularies[declared.types[position]]) for position in declared.exclusive]


def absent_value(declared: Declaration, vocabularies: Vocabularies) -> int:
    """The value at which all atoms are false: 0, or for a ``!`` group one past its last kind."""
    return math.prod(kind_sizes(declared, vocabularies)) if declared.exclusive else 0


def kind_value(codes: list[np.ndarray], sizes: list[int]) -> np.ndarray:
    """The value of a group at which the atom with these ``!`` arguments is true."""
    value = codes[0]
    for code, size in zip(codes[1:], sizes[1:], strict=True):
        value = value * size + code
    return value


@dataclass(frozen=True, eq=False)
class Atoms:
    """Variables and states are numbered from 0 here, and from ``first_variable`` in the graph."""

    declaration: Declaration
    keys: Relation  # the arguments without `!` at which an atom can be true; elsewhere all are false
    slots: np.ndarray  # key -> slot
    first_variable: int
    variables: Variables
    prior: np.ndarray | None  # state -> log likelihood from soft evidence
    allowed: np.ndarray | None  # state -> whether the training data leaves it possible
    sizes: list[int]  # of the types of the `!` arguments

    @cached_property
    def not_observed_false(self) -> Relation:
        """Of a Boolean query predicate in training, whose keys are all variables."""
        assert self.allowed is not None
        return self.keys.where(self.allowed[1::2])

    @cached_property
    def open_atoms(self) -> tuple[np.ndarray, np.ndarray]:
        """The arguments of each atom that is left open, and the state at which it is true."""
        declared, keys = self.declaration, self.keys.where(self.slots >= 0).columns
        if not declared.exclusive:
            return keys, np.arange(1, len(self.variables.value), 2)
        codes = np.empty((len(declared.types), len(self.variables.value)), np.int32)
        codes[list(declared.key_positions)] = keys.repeat(np.diff(self.variables.start), axis=1)
        if codes.size:
            value = self.variables.value
            codes[list(declared.exclusive)] = np.unravel_index(value, self.sizes) if self.sizes[1:] else value
        return codes, np.arange(codes.shape[1])


def _require_existence(listing: Listing, is_missing: np.ndarray, vocabularies: Vocabularies) -> None:
    wrong = is_missing & (listing.truth > 0)
    if wrong.any():
        atom, guard = int(wrong.argmax()), listing.declaration.where
        message = f"{listing.spell(atom, vocabularies)} cannot be true, as it exists only where {guard} is"
        raise listing.place(atom).error(f"{message}; add the {guard} atom or drop this one")


def _slots(is_variable: np.ndarray, value: np.ndarray | int, first_variable: int) -> np.ndarray:
    return np.where(is_variable, is_variable.cumsum() + (first_variable - 1), known(value)).astype(np.int32)


def _is_soft(truth: np.ndarray) -> np.ndarray:
    return (truth > 0) & (truth < 1)


def boolean_atoms(
    listing: Listing,
    universe: Relation,
    unlisted: float,
    scored: bool,
    first: int,
    vocabularies: Vocabularies,
) -> Atoms:
    """``scored`` keeps observed atoms as variables, as learning needs of its query predicates."""
    truth = np.full(len(universe), unlisted)
    if len(listing.atoms):
        rows = universe.index().find(listing.atoms.columns)
        _require_existence(listing, rows < 0, vocabularies)
        truth[rows[rows >= 0]] = listing.truth[rows >= 0]
    if not scored:
        universe, truth = universe.where(truth != 0), truth[truth != 0]
    is_variable = (truth != 1) | scored
    truth = truth[is_variable]
    states = np.arange(2 * len(truth) + 1, dtype=np.int32)
    variables = Variables(states[::2].copy(), states[:-1] & 1)
    prior = None
    if (soft := np.flatnonzero(_is_soft(truth))).size:
        prior = np.zeros(len(variables.value))
        prior[2 * soft + 1] = np.log(truth[soft] / (1 - truth[soft]))
    allowed = np.stack([truth != 1, truth != 0], axis=1).ravel() if scored else None
    return Atoms(
        listing.declaration, universe, _slots(is_variable, 1, first), first, variables, prior, allowed, []
    )


def exclusive_atoms(
    listing: Listing, universe: Relation, scored: bool, first: int, vocabularies: Vocabularies
) -> Atoms:
    """``universe`` holds either the groups' keys, every kind being possible, or whole atoms."""
    declared, truth = listing.declaration, listing.truth
    sizes, kind_count = kind_sizes(declared, vocabularies), absent_value(declared, vocabularies)
    require_room(kind_count, row_limit(), declared.name, "kinds", declared.place)
    has_kinds = len(universe.columns) == len(declared.types)
    index = universe.index(declared.key_positions if has_kinds else None)
    keys = Relation(index.distinct) if has_kinds else universe

    listed_group = index.find(listing.atoms.columns.take(declared.key_positions, axis=0))
    listed_value = kind_value([listing.atoms.columns[position] for position in declared.exclusive], sizes)
    is_missing = listed_group < 0
    is_true = (truth == 1) & ~is_missing
    chosen = np.full(len(keys), -1, np.int32)
    chosen[listed_group[is_true]] = listed_value[is_true]
    is_variable = (chosen < 0) | scored

    if has_kinds:
        start, order = index.members
        group = owners(start)
        value = translate(
            order, kind_value([universe.columns[position] for position in declared.exclusive], sizes)
        )
    else:
        free = np.flatnonzero(is_variable).astype(np.int32)
        require_room(len(free) * kind_count, row_limit(), declared.name, "atoms", declared.place)
        group, value = free.repeat(kind_count), np.tile(np.arange(kind_count, dtype=np.int32), len(free))

    allowed, prior = np.ones(len(value), bool), None
    if len(truth):
        states = Index(table([group, value], len(value))).find(
            table([listed_group, listed_value], len(truth))
        )
        _require_existence(listing, states < 0 if has_kinds else is_missing, vocabularies)
        allowed[states[(states >= 0) & (truth == 0)]] = False
        allowed &= (chosen[group] < 0) | (chosen[group] == value)
        if (soft := _is_soft(truth) & (states >= 0)).any():
            prior = np.zeros(len(value))
            prior[states[soft]] = np.log(truth[soft] / (1 - truth[soft]))
        is_empty = is_variable & (np.bincount(group[allowed], minlength=len(keys)) == 0)
        if is_empty.any():
            atom = int((listed_group == is_empty.argmax()).argmax())
            message = f"{listing.spell(atom, vocabularies)} and the rest of its `!` group are all false"
            raise listing.place(atom).error(f"{message}; leave one of them possible")
        if not scored:
            kept = allowed & is_variable[group]
            group, value, prior = group[kept], value[kept], None if prior is None else prior[kept]
    elif len(keys) and not kind_count:
        name = declared.types[declared.exclusive[sizes.index(0)]]
        raise declared.place.error(
            f"{declared.name} needs a {name}, and none is known; declare {name} = {{...}}"
        )
    variables = Variables(starts(np.bincount(group, minlength=len(keys))[is_variable]), value)
    slots = _slots(is_variable, chosen, first)
    return Atoms(declared, keys, slots, first, variables, prior, allowed if scored else None, sizes)
