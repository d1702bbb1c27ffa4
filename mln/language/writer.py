"""Editing a model's text: the user's own lines stay, with their comments and their order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mln.language.constants import Key, spell
from mln.language.program import Program, Template
from mln.language.reader import WEIGHT
from mln.language.source import Scanner, Source
from mln.language.syntax import Atom, Declaration, Not, Variable

LINE_WIDTH = 100


def spell_weight(weight: float) -> str:
    return f"{weight + 0.0:.8g}"


class Editor:
    """Collects changes against a source's line numbers, and applies them at once."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.lines: list[str | None] = list(program.source.lines)
        self.after: defaultdict[int, list[str]] = defaultdict(list)  # -1 is the top of the file

    def _code(self, index: int) -> str:
        line, scanner = self.program.source.lines[index], Scanner()
        scanner.in_comment = "*/" in line.partition("/*")[0].partition('"')[0].partition("//")[0]
        return scanner.code(line) if "/" in line or not line.isascii() else line.rstrip()

    def set_weight(self, index: int, weight: float) -> None:
        line, code = self.program.source.lines[index], self._code(index)
        if written := WEIGHT.match(code):
            self.lines[index] = line[: written.start(1)] + spell_weight(weight) + line[written.end(1) :]
        else:
            indent = len(code) - len(code.lstrip())
            self.lines[index] = f"{line[:indent]}{spell_weight(weight)} {line[indent:]}"

    def reweigh(self, template: Template, weight: float) -> None:
        """Set a formula's own weight. One with stars is written out, a line for each choice of signs."""
        statement = template.statement
        if template.typed.text in statement.text.replace("\n", " "):
            self.set_weight(statement.first, weight)
            return
        for index in range(statement.first, statement.last + 1):
            self.remove(index)
        self.insert(statement.last, [f"{spell_weight(weight)} {template.text}"])

    def remove(self, index: int) -> None:
        """Delete a line's code, and the line too unless it has a comment."""
        line, code = self.program.source.lines[index], self._code(index)
        kept = line[: len(code) - len(code.lstrip())] + line[len(code) :] if code else line
        self.lines[index] = kept.strip() or None

    def insert(self, index: int, lines: Iterable[str]) -> None:
        """Add lines after one, or after the end of a comment that opens on it."""
        source, scanner = self.program.source, Scanner()
        while (
            0 <= index < len(source.lines) - 1 and (scanner.code(source.lines[index]), scanner.in_comment)[1]
        ):
            index += 1
        self.after[index] += lines

    def declare(self, type_name: str, keys: Iterable[Key]) -> None:
        """Declare, above the first declaration, those of the constants that no braces hold yet."""
        domain = self.program.domains.get(type_name)
        new = [spell(key) for key in dict.fromkeys(keys) if domain is None or key not in domain.declared]
        if new:
            lines = [f"{type_name} = {{"]
            for number, spelling in enumerate(new):
                if number and len(lines[-1]) + len(spelling) > LINE_WIDTH:
                    lines[-1:] = [lines[-1].rstrip(), "    "]
                lines[-1] += spelling + (", " if number + 1 < len(new) else "}")
            self.after[self._header_end()] += lines

    def _header_end(self) -> int:
        """The blank line that closes the comments at the top of the file, or -1."""
        scanner, end = Scanner(), -1
        for index, line in enumerate(self.program.source.lines):
            if scanner.code(line):
                break
            end = index if not line.strip() and not scanner.in_comment else end
        return end

    def source(self) -> Source:
        """New lines take the place of their neighbour, so that messages still cite the user's file."""
        origins = self.program.source.origins
        edited = Source(list(self.after[-1]), [(self.program.name, 1)] * len(self.after[-1]))
        for index, line in enumerate(self.lines):
            lines = ([] if line is None else [line]) + self.after.get(index, [])
            edited.lines.extend(lines)
            edited.origins.extend([origins[index]] * len(lines))
        return edited


def instance_lines(template: Template, spellings: Sequence[list[str]], weights: Iterable[float]) -> list[str]:
    """One line for each instance, given each parameter's constants."""
    holes = {name: f"\0{number}\1" for number, name in enumerate(template.parameters, 1)}
    text = (
        template.typed.filled(holes)
        .replace("{", "{{")
        .replace("}", "}}")
        .replace("\0", "{")
        .replace("\1", "}")
    )
    return list(map(f"{{0}} {text}".format, map(spell_weight, weights), *spellings))


def copy_weights(program: Program, donor: Program) -> Source:
    """Formulas match when they differ only in spacing and brackets; hard and fixed ones keep their own."""

    def meaning(template: Template) -> tuple[object, ...]:
        return template.typed.formula, template.typed.scale, frozenset(template.parameters)

    editor = Editor(program)
    given: defaultdict[object, list[Template]] = defaultdict(list)
    for template in donor.templates:
        given[meaning(template)] += [template] * (not template.hard)
    for template in program.templates:
        matches = given[meaning(template)]
        if matches and not (template.hard or template.fixed or template.listed_only):
            match = matches.pop(0)
            editor.reweigh(template, match.weight)
            for index in template.instances.lines.tolist():
                editor.remove(index)
            codes = dict(zip(match.parameters, match.instances.codes.tolist(), strict=False))
            keys = {name: donor.domains[match.typed.types[name]].keys for name in codes}
            spellings = [[spell(keys[name][code]) for code in codes[name]] for name in template.parameters]
            editor.insert(
                template.statement.last, instance_lines(template, spellings, match.instances.weights)
            )
    for type_name in sorted(program.kind_types & donor.domains.keys()):
        editor.declare(type_name, donor.domains[type_name].keys)
    return editor.source()


def missing_unit_formulas(program: Program, predicates: Iterable[str]) -> list[str]:
    declared = (program.declarations[name] for name in predicates)
    return [_unit_formula(one) for one in declared if not any(_is_unit(t, one) for t in program.templates)]


def _is_unit(template: Template, declared: Declaration) -> bool:
    formula = template.typed.formula
    atom = formula.part if isinstance(formula, Not) else formula
    if not isinstance(atom, Atom) or atom.predicate != declared.name or template.hard or template.typed.scale:
        return False
    names = [term.name for term in atom.arguments if isinstance(term, Variable)]
    if len(set(names)) < len(declared.types) or template.listed_only:
        return False
    return set(template.parameters) == {names[position] for position in declared.exclusive}


def _unit_formula(declared: Declaration) -> str:
    terms = [
        f"{'+' * (position in declared.exclusive)}a{position + 1}" for position in range(len(declared.types))
    ]
    return f"0 {declared.name}({', '.join(terms)})" if terms else f"0 {declared.name}"
