"""From a formula to the joins that find the groundings that matter.

A formula is split on the truth of its evidence atoms into *cases*, each with a *residual* formula
over uncertain atoms. Cases whose residual is constant are never joined for. A variable that stands
only for the kinds of ``!`` groups stays *symbolic*: it is summed inside the factor's table.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mln.grounding.join import NOT_OBSERVED_FALSE, Match, Step, Test
from mln.language import syntax
from mln.language.syntax import (
    Arithmetic,
    Atom,
    Call,
    Comparison,
    Constant,
    Declaration,
    Formula,
    Leaf,
    Term,
    Variable,
    free_variables,
)

# Past any of these a formula is ground as clauses, which need no table and no cases.
MAX_SLOTS = 8
MAX_TABLE_CELLS = 150_000_000
MAX_SELECTED = 256  # Kinds, when each grounding tests just one of them: its table would be nearly all zeros.
MAX_CASES = 64
MAX_LEAVES = 60

MAX_SUBTRACTIONS = 3  # Each doubles a case's queries.
SCALE = "#scale"  # The column of the numeric function's matching row.


class Situation(NamedTuple):
    """All that a plan needs to know of the evidence."""

    uncertain: frozenset[str]
    complete: frozenset[str]  # uncertain predicates with a key at every combination of constants
    kind_counts: tuple[tuple[str, int], ...]  # type -> its number of constants
    observed: frozenset[str]  # Boolean query predicates, when only single flips of the data matter
    every_variable: bool  # keep all variables bound, to name each ground formula


class Slot(NamedTuple):
    """The atoms of a formula that belong to one variable of the ground network."""

    predicate: str
    keys: tuple[Term, ...]

    @classmethod
    def of(cls, atom: Atom, declared: Declaration) -> Slot:
        return cls(atom.predicate, tuple(atom.arguments[position] for position in declared.key_positions))

    @property
    def column(self) -> str:
        return f"#{self}"


class Query(NamedTuple):
    sign: int
    steps: tuple[Step, ...]
    unused: tuple[str, ...]  # variables that only multiply the count of groundings


class Case(NamedTuple):
    residual: Formula
    slots: tuple[Slot, ...]
    selectors: tuple[str, ...]  # bound variables that choose among the case's tables
    wanted: tuple[str, ...]
    queries: tuple[Query, ...]  # whose signed sum is its groundings
    has_repeats: bool  # whether several rows may give the same factor


@dataclass
class Flattener:
    """Replaces functions, and arithmetic in arguments, by fresh variables with steps that define them."""

    declarations: Mapping[str, Declaration]
    types: dict[str, str]
    definitions: dict[str, Step] = field(default_factory=dict)
    _names: dict[tuple[Term, str], Variable] = field(default_factory=dict)

    def leaf(self, leaf: Leaf) -> Leaf:
        if isinstance(leaf, Atom):
            return Atom(leaf.predicate, self.arguments(leaf.predicate, leaf.arguments))
        return Comparison(leaf.operator, self.term(leaf.left), self.term(leaf.right))

    def arguments(self, name: str, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(map(self.term, terms, self.declarations[name].types))

    def term(self, term: Term, type_name: str = "") -> Term:
        if isinstance(term, Call):
            term = Call(term.function, self.arguments(term.function, term.arguments))
            type_name = self.declarations[term.function].types[-1]
        elif isinstance(term, Arithmetic):
            term = Arithmetic(term.operator, self.term(term.left), self.term(term.right))
        if isinstance(term, Variable | Constant) or not type_name:
            return term
        fresh = self._names.setdefault((term, type_name), Variable(f"#{len(self._names)}"))
        self.types[fresh.name] = type_name
        self.definitions[fresh.name] = (
            Match(term.function, (*term.arguments, fresh))
            if isinstance(term, Call)
            else Test(Comparison("=", fresh, term))
        )
        return fresh


class _TooManyCases(Exception):
    pass


class Planner:
    """Plans one formula, already flattened, with the steps that hold for all its groundings."""

    def __init__(
        self,
        formula: Formula,
        steps: tuple[Step, ...],
        types: Mapping[str, str],
        declarations: Mapping[str, Declaration],
        situation: Situation,
    ) -> None:
        self.formula, self.steps, self.types = formula, steps, types
        self.declarations, self.situation = declarations, situation

    def slot(self, leaf: Leaf) -> Slot | None:
        if isinstance(leaf, Atom) and leaf.predicate in self.situation.uncertain:
            return Slot.of(leaf, self.declarations[leaf.predicate])
        return None

    def slots(self, formula: Formula) -> list[Slot]:
        return list(dict.fromkeys(filter(None, map(self.slot, syntax.leaves(formula)))))

    def kind_variables(self, formula: Formula) -> list[str]:
        atoms = [leaf for leaf in syntax.leaves(formula) if isinstance(leaf, Atom) and self.slot(leaf)]
        terms = (atom.arguments[p] for atom in atoms for p in self.declarations[atom.predicate].exclusive)
        return free_variables(*terms)

    def symbolic_variables(self) -> set[str]:
        symbolic = set(self.kind_variables(self.formula)).difference(*(step.variables for step in self.steps))
        comparisons = []
        for leaf in syntax.leaves(self.formula):
            if isinstance(leaf, Comparison):
                comparisons.append(leaf)
            else:
                slot = self.slot(leaf)
                symbolic -= set(free_variables(*(slot.keys if slot else leaf.arguments)))
        for _ in comparisons:
            for comparison in comparisons:
                if not self.is_symbolic(comparison, symbolic):
                    symbolic -= set(free_variables(comparison))
        return set() if self.situation.every_variable else symbolic

    def is_symbolic(self, leaf: Leaf, symbolic: set[str]) -> bool:
        if isinstance(leaf, Atom):
            return leaf.predicate in self.situation.uncertain
        names, sides = free_variables(leaf), (leaf.left, leaf.right)
        is_plain = all(
            isinstance(s, Variable) or (isinstance(s, Constant) and isinstance(s.key, str)) for s in sides
        )
        has_one_type = len({self.types[name] for name in names}) == 1
        return leaf.operator in ("=", "!=") and is_plain and has_one_type and symbolic.issuperset(names)

    def fits_tables(self) -> bool:
        nodes, sizes = list(syntax.walk(self.formula)), dict(self.situation.kind_counts)
        if (
            any(isinstance(node, syntax.Exists) for node in nodes)
            or len(syntax.leaves(self.formula)) > MAX_LEAVES
        ):
            return False
        slots = [self.declarations[slot.predicate] for slot in self.slots(self.formula)]
        cells = math.prod(math.prod(sizes[slot.types[p]] for p in slot.exclusive) + 1 for slot in slots)
        cells *= math.prod(sizes[self.types[name]] for name in self.kind_variables(self.formula))
        kinds = self.kind_variables(self.formula)
        if self.symbolic_variables().isdisjoint(kinds) and any(
            sizes[self.types[name]] > MAX_SELECTED for name in kinds
        ):
            return False
        return len(slots) <= MAX_SLOTS and cells <= MAX_TABLE_CELLS

    def cases(self, symbolic: set[str], parameters: tuple[str, ...], hard: bool) -> list[Case] | None:
        """None if there would be too many."""
        self.symbolic, self.hard, self.budget = symbolic, hard, MAX_CASES * MAX_LEAVES
        names = [
            *free_variables(self.formula),
            *sorted(frozenset().union(*(s.variables for s in self.steps))),
        ]
        self.bound = [name for name in dict.fromkeys((*names, *parameters)) if name not in symbolic]
        self.parameters = [name for name in parameters if name not in symbolic]
        try:
            cases = [self._case(*split) for split in self._split(self.formula, self.steps)]
        except _TooManyCases:
            return None
        return cases if len(cases) <= MAX_CASES else None

    def _is_idle(self, residual: Formula) -> bool:
        return residual is True if self.hard else not self.slots(residual)

    def _without(self, formula: Formula, slot: Slot) -> Formula:
        return syntax.substitute(formula, lambda leaf: leaf if self.slot(leaf) != slot else False)

    def _split(self, formula: Formula, steps: tuple[Step, ...]) -> Iterator[tuple[Formula, tuple[Step, ...]]]:
        self.budget -= 1
        if self.budget < 0:
            raise _TooManyCases
        if self._is_idle(formula):
            return
        for leaf in syntax.leaves(formula):
            if not self.is_symbolic(leaf, self.symbolic):
                for truth in (True, False):
                    step = (
                        Match(leaf.predicate, leaf.arguments, truth)
                        if isinstance(leaf, Atom)
                        else Test(leaf, truth)
                    )
                    residual = syntax.substitute(formula, lambda other: truth if other == leaf else other)  # noqa: B023
                    yield from self._split(residual, (*steps, step))
                return
        # A sparse predicate drives the join if its absence settles the formula, or nothing else binds.
        joined = _joined_variables(steps)
        decided = {step.output for step in steps if isinstance(step, Match)}
        sparse = [
            s
            for s in self.slots(formula)
            if s.predicate not in self.situation.complete and s.column not in decided
        ]
        required = [slot for slot in sparse if self._is_idle(self._without(formula, slot))]
        for slot in required or [
            slot for slot in sparse if not joined.issuperset(free_variables(*slot.keys))
        ]:
            yield from self._split(formula, (*steps, Match(*slot, True, slot.column)))
            yield from self._split(self._without(formula, slot), (*steps, Match(*slot, False)))
            return
        yield formula, steps

    def _case(self, residual: Formula, steps: tuple[Step, ...]) -> Case:
        slots = self.slots(residual)
        decided = {step.output for step in steps if isinstance(step, Match)}
        steps += tuple(Match(*slot, None, slot.column) for slot in slots if slot.column not in decided)
        selectors = [name for name in self.kind_variables(residual) if name not in self.symbolic]
        keeps_all = self.hard or self.situation.every_variable  # to name the grounding in a message
        wanted = self.bound if keeps_all else selectors
        identifying = {
            *selectors,
            *self.parameters,
            *free_variables(*(key for slot in slots for key in slot.keys)),
        }
        kept = identifying.union(wanted)
        queries = [
            Query(
                sign,
                query,
                tuple(sorted(set(self.bound).difference(kept, *(step.variables for step in query)))),
            )
            for near in self._near_the_data(residual, slots, steps)
            for sign, query in _subtract_negations(near, kept, MAX_SUBTRACTIONS)
        ]
        has_repeats = any(step.variables - identifying for query in queries for step in query.steps)
        return Case(residual, tuple(slots), tuple(selectors), tuple(wanted), tuple(queries), has_repeats)

    def _near_the_data(
        self, residual: Formula, slots: list[Slot], steps: tuple[Step, ...]
    ) -> list[tuple[Step, ...]]:
        """Disjoint queries for the groundings that one flip of the training data could change.

        If a formula is settled by either of two atoms being false, and both are observed false, it
        cannot matter to the pseudo-likelihood. That makes transitivity quadratic instead of cubic.
        """
        observed = [slot for slot in slots if slot.predicate in self.situation.observed]
        required = [slot for slot in observed if self._is_idle(self._without(residual, slot))]
        if len(required) < 2:
            return [steps]
        one, other = required[:2]
        (one_may, one_not), (other_may, other_not) = (
            [Match(NOT_OBSERVED_FALSE + slot.predicate, slot.keys, present) for present in (True, False)]
            for slot in (one, other)
        )
        queries = [(*steps, one_may), (*steps, other_may, one_not)]
        if one.predicate == other.predicate:
            pairs = [pair for pair in zip(one.keys, other.keys, strict=True) if pair[0] != pair[1]]
            queries.append((*steps, *(Test(Comparison("=", *pair)) for pair in pairs), one_not, other_not))
        return queries


def _joined_variables(steps: tuple[Step, ...]) -> frozenset[str]:
    return frozenset().union(*(step.variables for step in steps if isinstance(step, Match) and step.present))


def _subtract_negations(
    steps: tuple[Step, ...], kept: set[str], depth: int
) -> Iterator[tuple[int, tuple[Step, ...]]]:
    """Count where an atom is false as everywhere less where it is true, rather than listing its domain."""
    joined = _joined_variables(steps) | kept
    for position, step in enumerate(steps if depth else ()):
        if isinstance(step, Match) and step.present is False and step.variables - joined:
            others = steps[:position] + steps[position + 1 :]
            yield from _subtract_negations(others, kept, depth - 1)
            for sign, query in _subtract_negations(
                (*others, Match(step.relation, step.arguments)), kept, depth - 1
            ):
                yield -sign, query
            return
    yield 1, steps
