"""Reading a .mln file.

Lines that differ only in constants fold into one template. Once a line's shape is known, further
lines of that shape are read by one regular expression and never reach the grammar.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.language.constants import NUMBER, PLAIN_CONSTANT, read_constant, spell
from mln.language.formulas import Mention, TypedFormula, read_formula
from mln.language.parser import parse_declaration, parse_domain
from mln.language.program import MIN_SUSPECT_LENGTH, Domain, Instances, Program, Template, unquoted_constant
from mln.language.source import Scanner, Source, Statement, read_statement, undeclared
from mln.language.syntax import Constant, Declaration, Variable

MAX_STARS = 10  # Each doubles the number of formulas.
MAX_WEIGHT = 1e100  # Sums of larger weights could overflow.
MIN_FOLD = 12  # Fewer lines than this are cheaper to ground one by one.

WEIGHT = re.compile(rf"\s*({NUMBER})(\.?)(?:\s+(?![\s<>=/%]|!=|[-+*]\s)|(?=[(!]))")
_DOMAIN = re.compile(r"\s*[\w'-]+\s*=\s*\{")
_DECLARATION = re.compile(
    r"\s*+\*?\s*+(?:[^\W\d][\w'-]*+\s++(?=[\w'-]++\s*+\())?"  # the star, or a function's result
    r"([^\W\d][\w'-]*+)\s*+(?:\([\w\s,!'-]*+\))?(?:\s*+where\s.*)?"
)
_NO_INSTANCES = Instances(np.empty((0, 0), np.int32), np.empty(0), np.empty(0, bool), np.empty(0, np.int32))


class _Shape(NamedTuple):
    """A formula's text without spaces, cut at its variables and constants."""

    between: tuple[str, ...]
    terms: tuple[Variable | Constant | None, ...]  # None where any constant may stand

    @classmethod
    def of(cls, typed: TypedFormula, is_hole: Callable[[Mention], bool]) -> _Shape:
        cuts = [0, *(cut for mention in typed.mentions for cut in mention[:2]), len(typed.text)]
        between = (
            "".join(typed.text[start:end].split()) for start, end in zip(cuts[::2], cuts[1::2], strict=True)
        )
        return cls(
            tuple(between), tuple(None if is_hole(mention) else mention.term for mention in typed.mentions)
        )


@dataclass
class _Family:
    """A formula with holes, and the lines that fill them with constants."""

    head: Template
    holes: dict[Mention, int]  # to its column; one column fills all the mentions of a + variable
    rows: list[tuple[str, ...]] = field(default_factory=list)  # weight, full stop, then the spellings
    lines: list[int] = field(default_factory=list)
    members: list[Template] = field(default_factory=list)  # the lines as formulas, while they are few

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        text, position, seen = self.head.typed.text, 0, set()
        pieces = [rf"[ \t]*({NUMBER})(\.?)[ \t]+"]
        for mention, column in self.holes.items():
            hole = f"(?P=c{column})" if column in seen else f"(?P<c{column}>{PLAIN_CONSTANT})"
            pieces += [re.escape(text[position : mention.start]), hole]
            position = mention.end
            seen.add(column)
        return re.compile("".join(pieces) + re.escape(text[position:]))

    def row(self, line: Template) -> tuple[str, ...] | None:
        """The line as a row, if it is the head with its holes filled."""
        spellings: dict[int, str] = {}
        for own, other in zip(self.head.typed.mentions, line.typed.mentions, strict=True):
            spelling = spell(other.term.key) if isinstance(other.term, Constant) else ""
            if own not in self.holes:
                if own.term != other.term:
                    return None
            elif not spelling or spellings.setdefault(self.holes[own], spelling) != spelling:
                return None
        return (repr(line.weight), "." * line.fixed, *spellings.values())


def read_program(source: Source, name: str, errors: list[InputError] | None = None) -> Program:
    """Read a model. The first error is raised, unless a list is given to collect them all."""
    return _Reader(source, errors).read(name)


class _Reader:
    def __init__(self, source: Source, errors: list[InputError] | None) -> None:
        self.source, self.errors = source, errors
        self.declarations: dict[str, Declaration] = {}
        self.domains: defaultdict[str, Domain] = defaultdict(Domain)
        self.templates: list[Template] = []
        self.parametrised: defaultdict[tuple[str, ...], list[_Family]] = defaultdict(list)
        self.listed: dict[_Shape, _Family] = {}
        self.recent: list[_Family] = []  # whose patterns are worth trying, likeliest first

    def report(self, error: InputError) -> None:
        if self.errors is None:
            raise error
        self.errors.append(error)

    def read(self, name: str) -> Program:
        scanner, index = Scanner(), 0
        while (index := index if scanner.in_comment else self.read_instances(index)) < len(self.source.lines):
            statement = read_statement(self.source, index, scanner)
            index = statement.last + 1
            try:
                if statement.text:
                    self.read_statement(statement)
            except InputError as error:
                self.report(error)
        scanner.finish(self.source)
        for family in [*(f for group in self.parametrised.values() for f in group), *self.listed.values()]:
            try:
                self.templates += self.fold(family)
            except InputError as error:
                self.report(error)
        self.templates.sort(key=lambda template: template.statement.first)
        types = [type_name for declared in self.declarations.values() for type_name in declared.types]
        domains = {type_name: self.domains[type_name] for type_name in (*types, *self.domains)}
        program = Program(name, self.source, self.declarations, domains, self.templates)
        for problem in _inconsistencies(program):
            self.report(problem)
        return program

    def read_instances(self, index: int) -> int:
        """Take lines of known shapes from here on; return the index of the first other line."""
        lines, taken = self.source.lines, None
        while index < len(lines):
            family = next((f for f in self.recent if f.pattern.fullmatch(lines[index])), None)
            if family is None:
                break
            first, rows, match, taken = index, family.rows, family.pattern.fullmatch, family
            while index < len(lines) and (found := match(lines[index])):
                rows.append(found.groups())
                index += 1
            family.lines.extend(range(first, index))
        if taken and read_statement(self.source, index - 1, Scanner()).last >= index:
            taken.rows.pop()  # The last line only began a longer formula.
            return taken.lines.pop()
        return index

    def read_statement(self, statement: Statement) -> None:
        if _DOMAIN.match(statement.text):
            name, keys = parse_domain(statement)
            self.domains[name].add(keys)
            self.domains[name].declared.update(keys)
            self.domains[name].written.update(keys)
            return
        shape = _DECLARATION.fullmatch(statement.text)
        if shape and (shape[1] not in self.declarations or re.search(r"!|\)\s*where", statement.text)):
            declared = parse_declaration(statement)
            if self.declarations.setdefault(declared.name, declared) != declared:
                earlier = self.declarations[declared.name].place
                raise declared.place.error(f"{declared.name} is already declared at {earlier}; keep one")
            return
        for template in self.read_templates(statement):
            self.add(template)

    def read_templates(self, statement: Statement) -> list[Template]:
        """The statement's formula, once for each choice of signs at its stars."""
        text, place = statement.text, statement.place
        written = WEIGHT.match(text)
        weight, fixed = (float(written[1]), bool(written[2])) if written else (0.0, False)
        hard = text.endswith(".")
        start, end = written.end() if written else len(text) - len(text.lstrip()), len(text) - hard
        typed = read_formula(statement, self.declarations, start, end)
        if hard and (written or typed.scale):
            raise place.error("a hard formula has no weight; remove the weight or the final full stop")
        if abs(weight) > MAX_WEIGHT:
            raise place.error(
                "this weight is too large; for a hard formula, drop it and end with a full stop"
            )
        if len(typed.stars) > MAX_STARS:
            raise place.error(f"more than {MAX_STARS} stars; write some of the signs out")
        variants = [] if typed.stars else [typed]
        for signs in product(" !", repeat=len(typed.stars)) if typed.stars else ():
            letters = list(text)
            for position, sign in zip(typed.stars, signs, strict=True):
                letters[start + position] = sign
            variants.append(
                read_formula(replace(statement, text="".join(letters)), self.declarations, start, end)
            )
        return [Template(variant, statement, weight, hard, fixed, _NO_INSTANCES) for variant in variants]

    def add(self, template: Template) -> None:
        typed, statement = template.typed, template.statement
        shape = _Shape.of(typed, lambda mention: isinstance(mention.term, Constant) and bool(mention.type))
        foldable = not template.hard and statement.first == statement.last and typed.text in statement.text
        if template.parameters:
            marked = [
                m for m in typed.mentions if isinstance(m.term, Variable) and m.term.name in typed.parameters
            ]
            columns = list(dict.fromkeys(mention.term for mention in marked))
            family = _Family(template, {mention: columns.index(mention.term) for mention in marked})
            self.parametrised[shape.between].append(family)
            self.expect(family)
        elif foldable and self.add_instance(template, reversed(self.parametrised.get(shape.between, []))):
            return
        elif foldable and None in shape.terms:
            holes = [
                mention for mention, term in zip(typed.mentions, shape.terms, strict=True) if term is None
            ]
            family = self.listed.setdefault(shape, _Family(template, {m: n for n, m in enumerate(holes)}))
            family.members.append(template)
            self.add_instance(template, [family])
            if len(family.members) == MIN_FOLD:
                self.expect(family)
        else:
            self.templates.append(template)
        for type_name, key in typed.constants:
            self.domains[type_name].add([key])
            self.domains[type_name].written.add(key)

    def expect(self, family: _Family) -> None:
        self.recent = [family, *self.recent[:63]]

    def add_instance(self, line: Template, families: Iterable[_Family]) -> bool:
        for family in families:
            if row := family.row(line):
                family.rows.append(row)
                family.lines.append(line.statement.first)
                return True
        return False

    def fold(self, family: _Family) -> list[Template]:
        head = family.head
        if not head.parameters and len(family.rows) < MIN_FOLD:
            return family.members
        width = len(set(family.holes.values()))
        weights, stops, *columns = zip(*family.rows, strict=True) if family.rows else [()] * (2 + width)
        if head.parameters:
            names = {
                column: m.term.name for m, column in family.holes.items() if isinstance(m.term, Variable)
            }
        else:
            head, names = self.generalise(family, columns)
        column_of = {name: column for column, name in names.items()}
        codes = np.empty((len(head.parameters), len(weights)), np.int32)
        for row, name in zip(codes, head.parameters, strict=True):
            row[:] = self.encode(columns[column_of[name]], head.typed.types[name], family.lines)
        values = np.array(list(map(float, weights)))
        if (np.abs(values) > MAX_WEIGHT).any():
            raise self.source.place(family.lines[int(np.abs(values).argmax())]).error(
                "too large a weight; lower it"
            )
        fixed = np.fromiter(map(bool, stops), bool, len(stops))
        return [replace(head, instances=Instances(codes, values, fixed, np.array(family.lines, np.int32)))]

    def generalise(self, family: _Family, columns: list[tuple[str, ...]]) -> tuple[Template, dict[int, str]]:
        """A + formula for lines that have none: one parameter for each column that varies."""
        typed, text = family.head.typed, family.head.typed.text
        stem = "c" + "_" * max(name.count("_") + 1 for name in ("", *typed.types))
        first_equal: dict[tuple[str | None, tuple[str, ...]], int] = {}
        for mention, column in reversed(family.holes.items()):
            if len(set(columns[column])) > 1 or (column == 0 and not first_equal):
                number = first_equal.setdefault((mention.type, columns[column]), column)
                text = f"{text[: mention.start]}+{stem}{number}{text[mention.end :]}"
        general = read_formula(replace(family.head.statement, text=text), self.declarations)
        head = replace(family.head, typed=general, weight=0.0, fixed=False, listed_only=True)
        return head, {number: f"{stem}{number}" for number in first_equal.values()}

    def encode(self, spellings: tuple[str, ...], type_name: str, lines: list[int]) -> list[int]:
        distinct, keys = list(dict.fromkeys(spellings)), []
        try:
            for spelling in distinct:
                keys.append(read_constant(spelling))
        except ValueError as error:
            raise self.source.place(lines[spellings.index(spelling)]).error(str(error)) from None
        codes = dict(zip(distinct, self.domains[type_name].add(keys), strict=True))
        return list(map(codes.__getitem__, spellings))


def _inconsistencies(program: Program) -> Iterable[InputError]:
    """What can be judged only once the whole file is read."""
    for declared in program.declarations.values():
        if declared.where is None:
            continue
        guard = program.declarations.get(declared.where)
        keys = tuple(declared.types[position] for position in declared.key_positions)
        if guard is None:
            yield undeclared(declared.where, program.declarations, declared.place)
        elif guard.kind != "predicate" or guard.where or guard.types not in (keys, declared.types):
            forms = " or ".join(
                dict.fromkeys(f"{guard.name}({', '.join(t)})" for t in (keys, declared.types))
            )
            yield declared.place.error(f"{guard.name} does not fit this `where`; declare it as plain {forms}")
    for template, name, type_name in program.variable_names:
        domain = program.domains[type_name]
        if name in domain.written or (len(name) >= MIN_SUSPECT_LENGTH and name in domain.codes):
            yield unquoted_constant(template, name)
