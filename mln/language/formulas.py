"""Parse trees to typed formulas."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from lark import Token, Tree

from mln.errors import InputError
from mln.language import syntax
from mln.language.constants import Key, is_constant_name
from mln.language.parser import constant_at, parse, place_of
from mln.language.source import Statement, undeclared
from mln.language.syntax import Arithmetic, Call, Constant, Declaration, Formula, Term, Variable

MAX_VARIABLES = 100
MAX_EQUIVALENCES = 12  # Each one can double the work of the passes that push negations inward.


class Mention(NamedTuple):
    """Where a free variable or a constant stands in a formula's text."""

    start: int
    end: int
    term: Variable | Constant
    type: str | None  # known when it is a whole argument


@dataclass(frozen=True)
class TypedFormula:
    text: str
    formula: Formula
    scale: Call | None  # the numeric function that multiplies it
    types: dict[str, str]  # of each variable
    parameters: tuple[str, ...]  # the variables marked with +
    mentions: tuple[Mention, ...]  # in the order of the text
    stars: tuple[int, ...]  # positions in the text of each "either sign" star
    constants: tuple[tuple[str, Key], ...]  # with their types

    def filled(self, spellings: Mapping[str, str]) -> str:
        """The text with some variables replaced."""
        pieces, position = [], 0
        for start, end, term, _ in self.mentions:
            if isinstance(term, Variable) and term.name in spellings:
                pieces += [self.text[position:start], spellings[term.name]]
                position = end
        return "".join(pieces) + self.text[position:]


def read_formula(
    statement: Statement,
    declarations: Mapping[str, Declaration],
    start: int = 0,
    end: int | None = None,
    is_query: bool = False,
) -> TypedFormula:
    """An outermost FORALL changes nothing in a model; in a query it asks about all groundings at once."""
    return _Reader(statement, declarations, start).read(
        parse(statement, "formula", start, end), end, is_query
    )


class _Reader:
    def __init__(self, statement: Statement, declarations: Mapping[str, Declaration], start: int) -> None:
        self.statement, self.declarations, self.start = statement, declarations, start
        self.types: dict[str, str] = {}
        self.operand_types: dict[str, str] = {}  # of the arguments that variables are operands in
        self.tokens: dict[str, Token] = {}
        self.scope: dict[str, str] = {}
        self.parameters: dict[str, None] = {}
        self.mentions: list[Mention] = []
        self.stars: list[int] = []
        self.constants: list[tuple[str, Key]] = []
        self.equalities: list[tuple[Term, Term]] = []
        self.names: set[str] = set()
        self.quantifier_count = 0

    def read(self, tree: Any, end: int | None, is_query: bool) -> TypedFormula:
        self.names = {str(token) for token in tree.scan_values(lambda value: isinstance(value, Token))}
        if self.statement.text.count("<=>") > MAX_EQUIVALENCES:
            raise self.error(tree, f"more than {MAX_EQUIVALENCES} <=> in one formula; split it")
        while not is_query and (
            tree.data == "group" or (tree.data == "quantified" and tree.children[0].lower() == "forall")
        ):
            tree = tree.children[-1]
        scale = None
        if tree.data == "arithmetic" and tree.children[1] == "*" and tree.children[2].data != "group":
            formula = self.formula(tree.children[0])
            scale = Call(*self.application(tree.children[2], "numeric"))
        else:
            formula = self.formula(tree)
        if len(self.tokens) > MAX_VARIABLES:
            raise self.error(tree, f"more than {MAX_VARIABLES} variables in one formula; split it")
        self.type_equalities()
        return TypedFormula(
            self.statement.text[self.start : end].replace("\n", " "),
            formula,
            scale,
            self.types,
            tuple(self.parameters),
            tuple(sorted(self.mentions, key=lambda mention: mention.start)),
            tuple(self.stars),
            tuple(self.constants),
        )

    def error(self, node: Tree | Token, message: str) -> InputError:
        return place_of(self.statement, node).error(message)

    def formula(self, tree: Any) -> Formula:
        children = tree.children
        match tree.data:
            case "group":
                return self.formula(children[0])
            case "negation":
                return syntax.negation(self.formula(children[0]))
            case "either_sign":
                self.stars.append(children[0].start_pos - self.start)
                return self.formula(children[1])
            case "conjunction":
                return syntax.conjunction([self.formula(child) for child in children])
            case "disjunction":
                return syntax.disjunction([self.formula(child) for child in children])
            case "implication" if len(children) > 3:
                raise self.error(
                    children[3], "a => b => c is ambiguous; write (a => b) => c or a => (b => c)"
                )
            case "implication":
                premise = syntax.negation(self.formula(children[0]))
                return syntax.disjunction([premise, self.formula(children[2])])
            case "equivalence":
                return reduce(syntax.Iff, [self.formula(child) for child in children])
            case "quantified":
                return self.quantified(children[0].lower() == "forall", children[1:-1], children[-1])
            case "comparison":
                left, right = self.term(children[0], None), self.term(children[2], None)
                if children[1] in ("=", "!="):
                    self.equalities.append((left, right))
                else:
                    self.require_integers(tree, left, right)
                return syntax.Comparison(str(children[1]), left, right)
        return syntax.Atom(*self.application(tree, "predicate"))

    def quantified(self, universal: bool, tokens: list[Token], body: Tree) -> Formula:
        outer = self.scope
        self.quantifier_count += 1
        renamed = {str(token): f"{token}#{self.quantifier_count}" for token in tokens}
        self.scope = outer | renamed
        part = self.formula(body)
        self.scope = outer
        for token in tokens:
            if renamed[token] not in self.tokens:
                raise self.error(token, f"{token} is not a variable of what it quantifies; use or remove it")
        names = tuple(renamed.values())
        return (
            syntax.Not(syntax.Exists(names, syntax.negation(part)))
            if universal
            else syntax.Exists(names, part)
        )

    def application(self, tree: Any, kind: str) -> tuple[str, tuple[Term, ...]]:
        if tree.data not in ("application", "name"):
            advice = "write an atom, a comparison, or (formula) * Score(x) as the whole formula"
            raise self.error(tree, f"this term is not true or false; {advice}")
        name, *arguments = tree.children
        declared = self.declarations.get(name)
        if declared is None:
            raise undeclared(name, self.declarations, place_of(self.statement, name))
        if declared.kind != kind:
            use = {
                "predicate": "a predicate; use it as an atom, or declare it `real` to multiply by it",
                "function": f"a function; use it as an argument or compare it, as in {name}(x) = y",
                "numeric": f"a numeric function; write (formula) * {name}(x) as the whole formula",
            }
            raise self.error(name, f"{name} is {use[declared.kind]}")
        if len(arguments) != len(declared.argument_types):
            raise self.error(name, declared.arity_message)
        return str(name), tuple(map(self.term, arguments, declared.argument_types))

    def term(self, tree: Any, type_name: str | None) -> Term:
        first, last = tree.children[0], tree.children[-1]
        match tree.data:
            case "group":
                return self.term(first, type_name)
            case "arithmetic":
                left, right = self.term(first, None), self.term(last, None)
                self.require_integers(tree, left, right)
                for name in syntax.free_variables(left, right) if type_name else ():
                    self.operand_types.setdefault(name, str(type_name))
                return Arithmetic(str(tree.children[1]), left, right)
            case "application":
                call = Call(*self.application(tree, "function"))
                result = self.declarations[call.function].types[-1]
                if type_name not in (None, result):
                    raise self.error(first, f"{first} gives a {result} where a {type_name} belongs; check it")
                return call
            case "negative":
                start = self.statement.text.rindex("-", 0, first.start_pos)
                return self.constant(
                    constant_at(self.statement, f"-{first}", start), start, first.end_pos, type_name
                )
            case "name" if first[0] == '"' or is_constant_name(first):
                key = constant_at(self.statement, str(first), first.start_pos)
                return self.constant(key, first.start_pos, first.end_pos, type_name)
            case "name":
                return self.name(first, type_name)
            case "parameter" if is_constant_name(last) or last in self.scope:
                raise self.error(first, f"+ marks a free variable, which {last} is not; remove the +")
            case "parameter":
                self.parameters[str(last)] = None
                return self.variable(last, str(last), first.start_pos, last.end_pos, type_name)
        raise self.error(tree, "a formula stands where a variable or constant belongs; check the brackets")

    def name(self, token: Any, type_name: str | None) -> Term:
        """A variable. Names may hold hyphens, but ``i-1`` beside a variable ``i`` is a subtraction."""
        start, end = token.start_pos, token.end_pos
        parts = re.fullmatch(r"([^-]+)-([^-]+)", token)
        if parts and parts[1] in self.names and re.fullmatch("[0-9]{1,18}", parts[2]):
            right: Term = Constant(int(parts[2]))
        elif parts and parts[1] in self.names and parts[2] in self.names and not is_constant_name(parts[2]):
            right = self.variable(token, parts[2], start + parts.start(2), end, None)
        else:
            return self.variable(token, str(token), start, end, type_name)
        if type_name:
            self.operand_types.setdefault(self.scope.get(parts[1], parts[1]), type_name)
        return Arithmetic("-", self.variable(token, parts[1], start, start + parts.end(1), None), right)

    def variable(self, token: Token, spelling: str, start: int, end: int, type_name: str | None) -> Variable:
        name = self.scope.get(spelling, spelling)
        self.tokens.setdefault(name, token)
        if type_name and self.types.setdefault(name, type_name) != type_name:
            both = f"both a {self.types[name]} and a {type_name}"
            raise self.error(token, f"the variable {spelling} stands for {both}; use two variables")
        self.mentions.append(Mention(start - self.start, end - self.start, Variable(name), type_name))
        return Variable(name)

    def constant(self, key: Key, start: int, end: int, type_name: str | None) -> Constant:
        if type_name:
            self.constants.append((type_name, key))
        self.mentions.append(Mention(start - self.start, end - self.start, Constant(key), type_name))
        return Constant(key)

    def require_integers(self, tree: Tree, *terms: Term) -> None:
        for term in terms:
            if isinstance(term, Constant) and isinstance(term.key, str):
                raise self.error(tree, f"{term.key} is not an integer; only = and != apply to it")

    def type_of(self, term: Term) -> str | None:
        if isinstance(term, Call):
            return self.declarations[term.function].types[-1]
        return self.types.get(term.name) if isinstance(term, Variable) else None

    def type_equalities(self) -> None:
        """Type the variables that are no whole argument, by ``P(x + 1)`` or by ``x = y``."""
        self.types = self.operand_types | self.types
        sides = [pair for left, right in self.equalities for pair in ((left, right), (right, left))]
        for _ in range(len(self.tokens) - len(self.types)):
            for term, other in sides:
                source = other.left if isinstance(other, Arithmetic) else other
                if isinstance(term, Variable) and (type_name := self.type_of(source)):
                    self.types.setdefault(term.name, type_name)
        for name, token in self.tokens.items():
            if name not in self.types:
                raise self.error(token, f"the variable {token} has no type; use it as an argument of an atom")
        for term, other in sides:
            if isinstance(term, Constant) and isinstance(term.key, str) and (known := self.type_of(other)):
                self.constants.append((known, term.key))
