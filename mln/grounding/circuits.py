"""Grounding a formula with quantifiers, or one too long for a table, as clauses.

Disjunctions and EXIST flatten into one clause. Whatever else is nested in a clause gets an
auxiliary variable, defined by hard clauses (Tseitin 1968), so size is linear in the ground formula.
Evidence is folded in first, for all groundings at once.

A *signal* is an int64: FALSE, TRUE, or a literal ``variable << 32 | value << 1``. Its lowest bit negates it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mln.grounding.atoms import absent_value, kind_value, known
from mln.grounding.graph import Clauses, starts
from mln.grounding.join import Joiner, Match, Rows, Step, Test
from mln.grounding.plan import Slot
from mln.grounding.relation import translate
from mln.language.syntax import And, Atom, Comparison, Exists, Formula, Iff, Not, Or, free_variables, leaves

FALSE, TRUE = -2, -1
DEFINITION = 0  # Offset of the table [-inf, 0] that every graph starts with.
_PARENT = "#parent"


class Disjunctions(NamedTuple):
    """One disjunction for each of some rows."""

    is_true: np.ndarray  # row -> whether evidence satisfies it
    owner: np.ndarray  # literal -> row; only rows that are not yet true have any
    signal: np.ndarray  # literal -> signal

    @classmethod
    def of(cls, count: int, owner: np.ndarray, signal: np.ndarray) -> Disjunctions:
        is_true = np.zeros(count, bool)
        is_true[owner[signal == TRUE]] = True
        kept = np.flatnonzero((signal >= 0) & ~is_true[owner])
        kept = kept[owner[kept].argsort(kind="stable")]
        return cls(is_true, owner[kept], signal[kept])

    @property
    def lengths(self) -> np.ndarray:
        return np.bincount(self.owner, minlength=len(self.is_true))


def clauses_of(lengths: np.ndarray, signal: np.ndarray, offset: np.ndarray, scale: np.ndarray) -> Clauses:
    variable, value = (signal >> 32).astype(np.int32), (signal >> 1 & 0x7FFFFFFF).astype(np.int32)
    return Clauses(starts(lengths), variable, value, signal & 1 == 0, offset.astype(np.int32), scale)


@dataclass
class Auxiliaries:
    """The variables that stand for subformulas, numbered after all atoms."""

    first: int
    count: int = 0
    definitions: list[Clauses] = field(default_factory=list)

    def gate(self, disjunctions: Disjunctions) -> np.ndarray:
        """A signal for each disjunction: a new variable g with g <=> (a v b v ...) where one is needed."""
        is_true, owner, literals = disjunctions
        lengths = disjunctions.lengths
        signal = np.where(is_true, TRUE, FALSE)
        signal[owner] = literals
        needs_gate = lengths > 1
        gates = (self.first + self.count + np.arange(needs_gate.sum())) << 32 | 2
        self.count += len(gates)
        signal[needs_gate] = gates
        owner, literals, lengths = owner[needs_gate[owner]], literals[needs_gate[owner]], lengths[needs_gate]
        self._define(lengths + 1, np.insert(literals, starts(lengths)[:-1], gates ^ 1))
        self._define(np.full(len(literals), 2), np.stack([signal[owner], literals ^ 1], axis=1).ravel())
        return signal

    def _define(self, lengths: np.ndarray, signal: np.ndarray) -> None:
        self.definitions.append(
            clauses_of(lengths, signal, np.full(len(lengths), DEFINITION), np.ones(len(lengths)))
        )


def is_disjunctive(formula: Formula, negated: bool = False) -> bool:
    if isinstance(formula, Not):
        return is_disjunctive(formula.part, not negated)
    return isinstance(formula, And) == negated if isinstance(formula, And | Or | Exists) else True


class Circuit:
    def __init__(self, joiner: Joiner, definitions: Mapping[str, Step], auxiliaries: Auxiliaries) -> None:
        self.joiner, self.definitions, self.auxiliaries = joiner, definitions, auxiliaries
        self.world = joiner.world

    def guards(self, formula: Formula, negated: bool, names: set[str]) -> Iterator[Step]:
        """Steps over the named variables that must pass for the formula, or its negation, to be true."""
        match formula:
            case Not(part):
                yield from self.guards(part, not negated, names)
            case And(parts) | Or(parts) if isinstance(formula, Or) == negated:
                for part in parts:
                    yield from self.guards(part, negated, names)
            case Exists(_, part) if not negated or self._is_inhabited(formula):
                yield from self.guards(part, negated, names)
            case Atom(predicate, arguments) if names.issuperset(free_variables(formula)):
                if predicate not in self.world.atoms:
                    yield Match(predicate, arguments, not negated)
                elif not negated:
                    declared = self.world.program.declarations[predicate]
                    yield Match(*Slot.of(formula, declared))
                    if declared.where and len(self.world.relation(declared.where).columns) == len(arguments):
                        yield Match(declared.where, arguments)
            case Comparison() if names.issuperset(free_variables(formula)):
                yield Test(formula, not negated)

    def _is_inhabited(self, quantified: Exists) -> bool:
        """Whether a FORALL has a grounding for certain, without which it would be true anyway."""
        is_computed = any(
            step.variables.intersection(quantified.variables) for step in self.definitions.values()
        )
        return not is_computed and all(
            len(self.world.members(self.joiner.types[n])) for n in quantified.variables
        )

    def bind(self, names: list[str], bound: set[str]) -> tuple[list[str], list[Step]]:
        """The names with the fresh variables that they let us compute, and the steps that compute those."""
        names, steps = list(names), []
        for fresh, step in self.definitions.items():
            if fresh not in bound and step.variables <= {*bound, *names, fresh}:
                names.append(fresh)
                steps.append(step)
        return names, steps

    def disjuncts(self, formula: Formula, negated: bool, rows: Rows) -> Disjunctions:
        """The formula, or its negation, as one disjunction of signals for each row."""
        if isinstance(formula, Not):
            return self.disjuncts(formula.part, not negated, rows)
        if isinstance(formula, Exists) and not negated:
            names, steps = self.bind(list(formula.variables), set(rows.columns))
            steps += self.guards(formula.part, False, {*names, *rows.columns})
            numbered = Rows(rows.columns | {_PARENT: np.arange(rows.count, dtype=np.int32)}, rows.count)
            inner = self.joiner.join(steps, [*names, *numbered.columns], numbered)
            return _merged(rows.count, [(inner.columns[_PARENT], self.disjuncts(formula.part, False, inner))])
        if not (isinstance(formula, And | Or) and is_disjunctive(formula, negated)):
            return Disjunctions.of(rows.count, np.arange(rows.count), self.signal(formula, rows) ^ negated)
        undecided, parts = np.arange(rows.count), []
        for part in sorted(formula.parts, key=lambda part: len(leaves(part)) + isinstance(part, Exists)):
            parts.append((undecided, self.disjuncts(part, negated, rows.take(undecided))))
            undecided = undecided[~parts[-1][1].is_true]
        return _merged(rows.count, parts)

    def signal(self, formula: Formula, rows: Rows) -> np.ndarray:
        match formula:
            case bool():
                return np.full(rows.count, FALSE ^ formula)
            case Not(part):
                return self.signal(part, rows) ^ 1
            case Comparison():
                truth, is_defined = self.joiner.compare(formula, rows)
                return np.where(truth & is_defined, TRUE, FALSE)
            case Atom():
                return self._atom(formula, rows)
            case Iff(left, right):
                one, other = self.signal(left, rows), self.signal(right, rows)
                return self._either(self._either(one, other) ^ 1, self._either(one ^ 1, other ^ 1) ^ 1)
        negated = isinstance(formula, And)
        return self.auxiliaries.gate(self.disjuncts(formula, negated, rows)) ^ negated

    def _either(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        owner = np.tile(np.arange(len(one)), 2)
        return self.auxiliaries.gate(Disjunctions.of(len(one), owner, np.concatenate([one, other])))

    def _atom(self, atom: Atom, rows: Rows) -> np.ndarray:
        if atom.predicate not in self.world.atoms:
            return np.where(self.joiner.lookup(Match(atom.predicate, atom.arguments), rows) >= 0, TRUE, FALSE)
        atoms = self.world.atoms[atom.predicate]
        declared = atoms.declaration
        slot = slots_at(
            self.joiner.lookup(Match(*Slot.of(atom, declared)), rows), atom.predicate, self.joiner
        )
        kinds = [self.joiner.codes(atom.arguments[p], declared.types[p], rows) for p in declared.exclusive]
        value = kind_value(kinds, atoms.sizes).astype(np.int64) if kinds else 1
        return np.where(
            slot >= 0, slot.astype(np.int64) << 32 | value << 1, np.where(known(slot) == value, TRUE, FALSE)
        )


def slots_at(keys: np.ndarray, predicate: str, joiner: Joiner) -> np.ndarray:
    """The slot at each numbered key of an uncertain predicate; at -1 all its atoms are false."""
    atoms = joiner.world.atoms[predicate]
    absent = known(absent_value(atoms.declaration, joiner.world.vocabularies))
    return translate(keys, np.concatenate([np.full(1, absent, np.int32), atoms.slots]), low=-1)


def _merged(count: int, parts: list[tuple[np.ndarray, Disjunctions]]) -> Disjunctions:
    """The disjunction, for each of ``count`` rows, of the parts' rows that map to it."""
    owner = [rows[part.owner] for rows, part in parts] + [rows[part.is_true] for rows, part in parts]
    signal = [part.signal for _, part in parts] + [np.full(part.is_true.sum(), TRUE) for _, part in parts]
    return Disjunctions.of(count, np.concatenate(owner), np.concatenate(signal))
