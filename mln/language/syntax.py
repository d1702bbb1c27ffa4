"""The syntax tree of formulas, and declarations.

``a => b`` is held as ``!a v b`` and ``FORALL x f`` as ``!EXIST x !f``. Truth values are Python's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mln.errors import InputError
from mln.language.constants import Key


class Place(NamedTuple):
    file: str
    line: int | None = None
    column: int | None = None

    def error(self, message: str) -> InputError:
        return InputError(message, *self)

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Declaration:
    """A predicate, a function such as ``person motherOf(person)``, or a numeric function."""

    name: str
    types: tuple[str, ...]  # of the arguments; a function's result comes last
    kind: Literal["predicate", "function", "numeric"] = "predicate"
    exclusive: tuple[int, ...] = ()  # positions marked with `!`
    where: str | None = None
    closed: bool = False  # Tuffy's star
    place: Place = field(default=Place(""), compare=False, repr=False)

    @property
    def argument_types(self) -> tuple[str, ...]:
        return self.types[:-1] if self.kind == "function" else self.types

    @property
    def arity_message(self) -> str:
        declared = f"{self.name}({', '.join(self.argument_types)})"
        return f"{self.name} takes {len(self.argument_types)} argument(s); write it as declared, {declared}"

    @property
    def key_positions(self) -> tuple[int, ...]:
        """The arguments without ``!``, which name one variable of the ground network."""
        return tuple(position for position in range(len(self.types)) if position not in self.exclusive)


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Constant:
    key: Key


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Term, ...]


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    left: Term
    right: Term


@dataclass(frozen=True)
class Atom:
    predicate: str
    arguments: tuple[Term, ...]


@dataclass(frozen=True)
class Comparison:
    operator: str
    left: Term
    right: Term


@dataclass(frozen=True)
class Not:
    part: Formula


@dataclass(frozen=True)
class And:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Iff:
    left: Formula
    right: Formula


@dataclass(frozen=True)
class Exists:
    variables: tuple[str, ...]  # renamed, so that no other variable of the formula has their names
    part: Formula


Term = Variable | Constant | Call | Arithmetic
Leaf = Atom | Comparison
Formula = bool | Atom | Comparison | Not | And | Or | Iff | Exists


def negation(formula: Formula) -> Formula:
    if isinstance(formula, bool):
        return not formula
    return formula.part if isinstance(formula, Not) else Not(formula)


def _junction(node: type[And] | type[Or], parts: Iterable[Formula]) -> Formula:
    decisive = node is Or
    kept: dict[Formula, None] = {}
    for part in parts:
        if part is decisive:
            return decisive
        if isinstance(part, And | Or) and type(part) is node:
            kept.update(dict.fromkeys(part.parts))
        elif not isinstance(part, bool):
            kept[part] = None
    return node(tuple(kept)) if len(kept) > 1 else next(iter(kept), not decisive)


def conjunction(parts: Iterable[Formula]) -> Formula:
    return _junction(And, parts)


def disjunction(parts: Iterable[Formula]) -> Formula:
    return _junction(Or, parts)


def substitute(formula: Formula, replace: Callable[[Leaf], Formula]) -> Formula:
    """The formula with each atom and comparison replaced, and truth values simplified away."""
    match formula:
        case Atom() | Comparison():
            return replace(formula)
        case Not(part):
            return negation(substitute(part, replace))
        case And(parts) | Or(parts):
            return _junction(type(formula), [substitute(part, replace) for part in parts])
        case Iff(left, right):
            left, right = substitute(left, replace), substitute(right, replace)
            for known, other in ((left, right), (right, left)):
                if isinstance(known, bool):
                    return other if known else negation(other)
            return Iff(left, right)
        case Exists(names, part):
            return Exists(names, substitute(part, replace))
    return formula


def walk(node: Formula | Term) -> Iterator[Formula | Term]:
    """The node and everything under it, from left to right."""
    yield node
    children: tuple[Formula | Term, ...] = ()
    match node:
        case Atom(_, arguments) | Call(_, arguments):
            children = arguments
        case Comparison(_, left, right) | Arithmetic(_, left, right):
            children = (left, right)
        case Iff():
            children = (node.left, node.right)
        case And(parts) | Or(parts):
            children = parts
        case Not(part) | Exists(_, part):
            children = (part,)
    for child in children:
        yield from walk(child)


def leaves(formula: Formula) -> list[Leaf]:
    return list(dict.fromkeys(node for node in walk(formula) if isinstance(node, Atom | Comparison)))


def free_variables(*nodes: Formula | Term) -> list[str]:
    below = [inner for node in nodes for inner in walk(node)]
    bound = {name for node in below if isinstance(node, Exists) for name in node.variables}
    names = dict.fromkeys(node.name for node in below if isinstance(node, Variable))
    return [name for name in names if name not in bound]
