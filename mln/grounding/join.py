"""Conjunctive queries over a world's tables. Time and memory follow the rows that match."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mln.grounding.graph import indices, ranges
from mln.grounding.limits import require_room
from mln.grounding.relation import Relation, table, translate
from mln.grounding.world import World
from mln.language.constants import spell
from mln.language.program import Template
from mln.language.syntax import Arithmetic, Comparison, Constant, Term, Variable, free_variables

INSTANCES = "#instances"  # The relation of a template's instance lines.
NOT_OBSERVED_FALSE = "#"  # Before a query predicate's name: its atoms that are true or latent.

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    # As in C, and so in Alchemy, division rounds toward zero.
    "/": lambda left, right: (left - np.fmod(left, right)) // right,
    "%": np.fmod,
}


@dataclass(frozen=True)
class Match:
    """Keeps the rows whose arguments are in a relation, or are not, or (``None``) all rows."""

    relation: str
    arguments: tuple[Term, ...]
    present: bool | None = True
    output: str | None = None  # a column for the number of the matching row, -1 where there is none

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(free_variables(*self.arguments))


@dataclass(frozen=True)
class Test:
    """Keeps the rows at which a comparison has a truth value. ``x = term`` can also bind x."""

    comparison: Comparison
    truth: bool = True

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(free_variables(self.comparison))


Step = Match | Test


@dataclass
class Rows:
    columns: dict[str, np.ndarray]
    count: int

    def take(self, rows: np.ndarray, names: Collection[str] | None = None) -> Rows:
        rows = rows.astype(np.int32, copy=False)
        kept = {
            name: translate(rows, column)
            for name, column in self.columns.items()
            if names is None or name in names
        }
        return Rows(kept, len(rows))

    def where(self, mask: np.ndarray, names: Collection[str] | None = None) -> Rows:
        return self if mask.all() else self.take(np.flatnonzero(mask), names)


@dataclass
class Joiner:
    """Runs the queries of one template in one world."""

    world: World
    template: Template
    types: Mapping[str, str]
    limit: float
    instances: Relation | None = None

    def relation(self, name: str) -> Relation:
        if name == INSTANCES and self.instances is not None:
            return self.instances
        if name.startswith(NOT_OBSERVED_FALSE):
            return self.world.atoms[name[1:]].not_observed_false
        return self.world.relation(name)

    def join(self, steps: Iterable[Step], wanted: Iterable[str], rows: Rows | None = None) -> Rows:
        """Every assignment that passes all steps, with the wanted variables and the steps' outputs."""
        pending, wanted = list(steps), set(wanted)
        wanted |= {step.output for step in pending if isinstance(step, Match) and step.output}
        rows = Rows({}, 1) if rows is None else Rows(dict(rows.columns), rows.count)
        while rows.count and (pending or not wanted <= rows.columns.keys()):
            step = self._next_step(pending, rows)
            if step is None:
                rows = self._enumerate(pending, wanted, rows)
                continue
            pending.remove(step)
            needed = wanted.union(*(other.variables for other in pending))
            rows = (
                self._match(step, rows, needed) if isinstance(step, Match) else self._test(step, rows, needed)
            )
        return rows if rows.count else Rows(dict.fromkeys(wanted, indices()), 0)

    def _next_step(self, pending: list[Step], rows: Rows) -> Step | None:
        """A filter if there is one, else the join that adds fewest rows, else nothing."""
        bound = rows.columns.keys()
        joins = []
        for step in pending:
            if isinstance(step, Test):
                if step.variables <= bound or self._binding(step, rows):
                    return step
            elif step.present is not None and step.variables <= bound:
                return step
            elif step.present and step.relation != INSTANCES:
                joins.append(step)
        if not bound:  # A table that has all the variables is read in its own order, with lookups alone.
            everything = frozenset().union(*(step.variables for step in joins))
            joins = [step for step in joins if step.variables == everything] or joins
        if len(joins) > 1:
            return min(joins, key=lambda step: self._fan_out(step, bound))
        matches = [step for step in pending if isinstance(step, Match)]
        late = (step for step in matches if step.present or step.variables <= bound)
        return joins[0] if joins else next(late, None)

    def _bound_positions(self, step: Match, bound: Collection[str]) -> tuple[int, ...]:
        terms = enumerate(step.arguments)
        return tuple(
            position for position, term in terms if not isinstance(term, Variable) or term.name in bound
        )

    def _fan_out(self, step: Match, bound: Collection[str]) -> float:
        relation, positions = self.relation(step.relation), self._bound_positions(step, bound)
        return len(relation) / max(1, relation.index(positions).count) if positions else len(relation)

    def _require_room(self, count: float) -> None:
        require_room(count, self.limit, f"`{self.template.text[:200]}`", "groundings", self.template.place)

    def _enumerate(self, pending: list[Step], wanted: set[str], rows: Rows) -> Rows:
        """Bind one more variable to every constant of its type."""
        names = wanted.union(*(step.variables for step in pending)) & self.types.keys() - rows.columns.keys()
        domains = {name: self.world.members(self.types[name]) for name in sorted(names)}
        equalities = [step for step in pending if isinstance(step, Test) and self._is_equality(step)]
        if not equalities:
            self._require_room(rows.count * math.prod(float(len(domain)) for domain in domains.values()))
        computed = {step.comparison.left for step in equalities}
        name = min(domains, key=lambda name: (Variable(name) in computed, len(domains[name])))
        self._require_room(rows.count * len(domains[name]))
        columns = {other: column.repeat(len(domains[name])) for other, column in rows.columns.items()}
        return Rows(columns | {name: np.tile(domains[name], rows.count)}, rows.count * len(domains[name]))

    def codes(self, term: Term, type_name: str, rows: Rows) -> np.ndarray:
        if isinstance(term, Variable):
            return rows.columns[term.name]
        assert isinstance(term, Constant)
        return np.full(rows.count, self.world.vocabularies[type_name].code(term.key), np.int32)

    def _keys(self, step: Match, positions: tuple[int, ...], rows: Rows) -> np.ndarray:
        name = step.relation.removeprefix(NOT_OBSERVED_FALSE)
        types: tuple[str, ...] = ("",) * len(step.arguments)  # Instances are matched on variables alone.
        if step.relation != INSTANCES:
            declared = self.world.program.declarations[name]
            types = (
                tuple(declared.types[p] for p in declared.key_positions)
                if name in self.world.atoms
                else declared.types
            )
        return table(
            [self.codes(step.arguments[position], types[position], rows) for position in positions],
            rows.count,
        )

    def lookup(self, step: Match, rows: Rows) -> np.ndarray:
        """The matching row of the relation, or -1, when all the arguments are bound."""
        return (
            self.relation(step.relation)
            .index()
            .find(self._keys(step, tuple(range(len(step.arguments))), rows))
        )

    def _match(self, step: Match, rows: Rows, needed: set[str]) -> Rows:
        relation, positions = self.relation(step.relation), self._bound_positions(step, rows.columns)
        if len(positions) == len(step.arguments):
            found = self.lookup(step, rows)
            if step.output:
                rows.columns[step.output] = found
            return rows if step.present is None else rows.where((found >= 0) == step.present, needed)
        is_scan = not positions and not rows.columns and rows.count == 1
        if is_scan:
            rows, matched = (
                Rows({}, len(relation)),
                np.arange(len(relation) * bool(step.output), dtype=np.int32),
            )
        else:
            index = relation.index(positions)
            start, order = index.members
            group = index.find(self._keys(step, positions, rows))
            counts = np.append(np.diff(start), np.int32(0))[group]
            self._require_room(counts.sum(dtype=np.int64))
            matched = translate(ranges(start[group], counts), order)
            columns = {name: column.repeat(counts) for name, column in rows.columns.items() if name in needed}
            rows = Rows(columns, len(matched))
        agrees = None
        for position, term in enumerate(step.arguments):
            if position not in positions and isinstance(term, Variable):
                column = (
                    relation.columns[position] if is_scan else translate(matched, relation.columns[position])
                )
                if rows.columns.setdefault(term.name, column) is not column:
                    agrees = (rows.columns[term.name] == column) & (True if agrees is None else agrees)
        if step.output:
            rows.columns[step.output] = matched
        return rows if agrees is None else rows.where(agrees, needed)

    @staticmethod
    def _is_equality(step: Test) -> bool:
        return step.comparison.operator == ("=" if step.truth else "!=")

    def _binding(self, step: Test, rows: Rows) -> tuple[str, Term] | None:
        """The unbound variable and the bound term that an equality gives it."""
        left, right = step.comparison.left, step.comparison.right
        for target, source in ((left, right), (right, left)) if self._is_equality(step) else ():
            is_new = isinstance(target, Variable) and target.name not in rows.columns
            if is_new and isinstance(target, Variable) and rows.columns.keys() >= set(free_variables(source)):
                return target.name, source
        return None

    def _test(self, step: Test, rows: Rows, needed: set[str]) -> Rows:
        binding = self._binding(step, rows)
        if binding is None:
            truth, is_defined = self.compare(step.comparison, rows)
            return rows.where((truth == step.truth) & is_defined, needed)
        name, source = binding
        type_name = self.types[name]
        if self._is_coded(source, type_name):
            codes = self.codes(source, type_name, rows)
        else:
            values, is_defined = self._integers(source, rows)
            found = self.world.vocabularies[type_name].find_integers(values)
            codes = np.where(is_defined, found, np.int32(-1))
        rows.columns[name] = codes
        return rows.where(np.isin(codes, self.world.members(type_name)), needed)

    def _is_coded(self, term: Term, type_name: str) -> bool:
        return isinstance(term, Constant) or (
            isinstance(term, Variable) and self.types[term.name] == type_name
        )

    def compare(self, comparison: Comparison, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Where a comparison is true, and where its terms have values."""
        holds, sides = _OPERATORS[comparison.operator], (comparison.left, comparison.right)
        everywhere = np.ones(rows.count, bool)
        if comparison.operator in ("=", "!="):
            if isinstance(sides[0], Constant) and isinstance(sides[1], Constant):
                return everywhere & holds(*sides), everywhere
            type_name = next((self.types[side.name] for side in sides if isinstance(side, Variable)), "")
            if type_name and all(self._is_coded(side, type_name) for side in sides):
                return holds(*(self.codes(side, type_name, rows) for side in sides)), everywhere
        (left, has_left), (right, has_right) = (self._integers(side, rows) for side in sides)
        return holds(left, right), has_left & has_right

    def _integers(self, term: Term, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """A term's integer value at each row, and where it has one."""
        everywhere = np.ones(rows.count, bool)
        if isinstance(term, Arithmetic):
            (left, has_left), (right, has_right) = (
                self._integers(term.left, rows),
                self._integers(term.right, rows),
            )
            by_zero = (right == 0) & (term.operator in "/%")
            return _OPERATORS[term.operator](left, right + by_zero), has_left & has_right & ~by_zero
        if isinstance(term, Constant) and isinstance(term.key, int):
            return np.full(rows.count, term.key), everywhere
        advice = "arithmetic, order, and equality across types apply only to integers"
        if not isinstance(term, Variable):
            raise self.template.place.error(f"a name is compared with a number; {advice}")
        vocabulary = self.world.vocabularies[self.types[term.name]]
        if not vocabulary.is_integer:
            text = next(key for key in vocabulary.keys(range(len(vocabulary))) if isinstance(key, str))
            name = term.name.partition("#")[0] or "a term"
            raise self.template.place.error(
                f"{name} is a {self.types[term.name]}, such as {spell(text)}; {advice}"
            )
        return vocabulary.integers(rows.columns[term.name]), everywhere
