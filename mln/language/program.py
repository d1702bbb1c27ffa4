"""A whole model, read and checked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mln.errors import InputError
from mln.language.constants import Key, spell
from mln.language.formulas import TypedFormula
from mln.language.source import Source, Statement
from mln.language.syntax import Atom, Call, Declaration, Place, walk


class Domain:
    """The constants of one type that a model mentions, numbered in order of first mention."""

    def __init__(self) -> None:
        self.codes: dict[Key, int] = {}
        self.written: set[Key] = set()  # those outside instance lines
        self.declared: set[Key] = set()  # those between braces
        self.last_enum: tuple[Any, np.ndarray] | None = None  # a caller's categories, and their codes

    def add(self, keys: Iterable[Key]) -> list[int]:
        codes = self.codes
        return [codes.setdefault(key, len(codes)) for key in keys]

    @cached_property
    def keys(self) -> list[Key]:
        return list(self.codes)

    @cached_property
    def integers(self) -> tuple[np.ndarray, np.ndarray]:
        """The integer constants in rising order, and their codes."""
        numbers = sorted(key for key in self.codes if isinstance(key, int))
        return np.array(numbers, np.int64), np.array([self.codes[number] for number in numbers], np.int32)


class Instances(NamedTuple):
    """The lines that give a template's parameters constants."""

    codes: np.ndarray  # parameter, instance -> code of the constant
    weights: np.ndarray  # instance -> weight, added to the template's own
    fixed: np.ndarray  # instance -> whether learning must keep the weight
    lines: np.ndarray  # instance -> index of its line in the source


@dataclass(frozen=True, eq=False)
class Template:
    """A formula with one weight for each assignment of its parameters."""

    typed: TypedFormula
    statement: Statement
    weight: float
    hard: bool
    fixed: bool
    instances: Instances
    # Folded from lines that differ only in constants, with no + formula: only those lines exist.
    listed_only: bool = False

    @property
    def parameters(self) -> tuple[str, ...]:
        return () if self.hard else self.typed.parameters

    @property
    def place(self) -> Place:
        return self.statement.place

    @cached_property
    def text(self) -> str:
        return self.typed.text.strip()

    @property
    def line(self) -> str:
        """The formula as one line of a file."""
        return f"{self.text}." if self.hard else f"{self.weight!r}{'.' * self.fixed} {self.text}"

    @cached_property
    def predicates(self) -> frozenset[str]:
        """The predicates and functions that it uses."""
        nodes = [*walk(self.typed.formula), *(walk(self.typed.scale) if self.typed.scale else ())]
        calls = {node.function for node in nodes if isinstance(node, Call)}
        return frozenset(calls | {node.predicate for node in nodes if isinstance(node, Atom)})

    @cached_property
    def is_weightless(self) -> bool:
        return not (self.hard or self.weight or self.instances.weights.any())


@dataclass(frozen=True, eq=False)
class Program:
    name: str
    source: Source
    declarations: dict[str, Declaration]
    domains: dict[str, Domain]
    templates: list[Template]
    # Plans and weight tables, which depend on the model alone and so outlive one grounding.
    cache: dict[Any, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def guards(self) -> frozenset[str]:
        """The predicates that occur in a ``where``."""
        return frozenset(declared.where for declared in self.declarations.values() if declared.where)

    @cached_property
    def used(self) -> frozenset[str]:
        """The predicates and functions that occur in a formula or a ``where``."""
        return self.guards.union(*(template.predicates for template in self.templates))

    @cached_property
    def kind_types(self) -> frozenset[str]:
        """The types of the arguments marked with ``!``."""
        return frozenset(
            declared.types[position]
            for declared in self.declarations.values()
            for position in declared.exclusive
        )

    @cached_property
    def variable_names(self) -> list[tuple[Template, str, str]]:
        """Each variable without ``+`` with its type: what a constant that lost its quotes would be."""
        return [
            (template, name, type_name)
            for template in self.templates
            for name, type_name in template.typed.types.items()
            if name not in template.typed.parameters and "#" not in name
        ]


# Shorter variables, such as `w`, may well be words among thousands of constants in the data.
MIN_SUSPECT_LENGTH = 3


def unquoted_constant(template: Template, name: str) -> InputError:
    advice = f"write {spell(name)} for the constant, or rename the variable"
    return template.place.error(f"the variable {name} is spelt like the constant {spell(name)}; {advice}")
