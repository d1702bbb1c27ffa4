"""Queries: predicates, partly ground atoms and formulas."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.evidence import Vocabularies, spell_atoms
from mln.grounding.network import Network
from mln.language.constants import QUOTED
from mln.language.formulas import TypedFormula, read_formula
from mln.language.program import Program
from mln.language.reader import read_program
from mln.language.source import Scanner, Source, Statement, undeclared
from mln.language.syntax import Atom, Constant, Declaration, Place, Variable, free_variables, leaves
from mln.language.writer import Editor

Names = str | Iterable[str]
_PIECE = re.compile(rf"{QUOTED}|(?i:\b(?:exists?|forall)\s+[\w'-]+(?:\s*,\s*[\w'-]+)*)|.", re.DOTALL)


def split_list(names: Names) -> list[str]:
    """The items of a list, or of a text cut at the commas outside brackets, quotes and quantifiers."""
    if not isinstance(names, str):
        return [item for name in names for item in split_list(str(name))]
    items, depth = [""], 0
    for piece in _PIECE.findall(names):
        depth += (piece == "(") - (piece == ")")
        if piece in ",;" and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()]


def predicate_names(program: Program, names: Names, option: str) -> tuple[str, ...]:
    items = tuple(dict.fromkeys(split_list(names)))
    for name in items:
        if name not in program.declarations:
            raise undeclared(name, program.declarations, Place(option))
        if program.declarations[name].kind != "predicate":
            raise InputError(f"{name} is a function; name only predicates here", option)
    return items


class Query(NamedTuple):
    predicate: str  # for a formula, a new predicate that is defined as equivalent to it
    opens: tuple[str, ...]  # the predicates that asking it makes open
    pattern: Atom | None = None
    formula: TypedFormula | None = None

    def atoms(self, network: Network) -> tuple[np.ndarray, np.ndarray]:
        """The arguments and states of the open atoms that it asks for."""
        codes, states = network.open_atoms(self.predicate)
        if self.pattern is None:
            return codes, states
        matches, types = np.ones(len(states), bool), network.program.declarations[self.predicate].types
        for term, type_name, column in zip(self.pattern.arguments, types, codes, strict=True):
            if isinstance(term, Constant):
                matches &= column == network.vocabularies[type_name].code(term.key)
            else:
                matches &= column == codes[self.pattern.arguments.index(term)]
        return codes[:, matches], states[matches]

    def spell(self, declared: Declaration, codes: np.ndarray, vocabularies: Vocabularies) -> list[str]:
        if self.formula is None:
            return spell_atoms(declared, codes, vocabularies)
        names = free_variables(self.formula.formula)
        columns = [
            vocabularies[name].spellings(column) for name, column in zip(declared.types, codes, strict=True)
        ]
        rows = zip(*columns, strict=True) if columns else [()] * codes.shape[1]
        return [self.formula.filled(dict(zip(names, row, strict=True))) for row in rows]


def read_queries(program: Program, query: Names) -> tuple[Program, dict[str, Query]]:
    """The queries by their text, and the program with a definition added for each formula."""
    queries, editor = {}, None
    for text in split_list(query):
        if re.fullmatch(r"[\w'-]+", text):
            queries[text] = Query(text, predicate_names(program, [text], "query"))
            continue
        code = Scanner().code(text.replace("\n", " "))
        statement = Statement(code, Source.of(code or " ", "query"), 0)
        typed = read_formula(statement, program.declarations, is_query=True)
        if typed.scale or typed.stars or typed.parameters:
            raise InputError(f"{text} has a *, a + or a numeric function; remove it", "query")
        atom, editor = typed.formula, editor or Editor(program)
        opens = tuple(leaf.predicate for leaf in leaves(atom) if isinstance(leaf, Atom))
        if isinstance(atom, Atom) and all(isinstance(term, Variable | Constant) for term in atom.arguments):
            queries[text] = Query(atom.predicate, opens, pattern=atom)
            continue
        name, variables = f"Query'{len(queries) + 1}", free_variables(atom)
        types = ", ".join(typed.types[variable] for variable in variables)
        editor.insert(
            len(program.source.lines) - 1,
            [f"{name}({types})", f"{name}({', '.join(variables)}) <=> ({code})."],
        )
        queries[text] = Query(name, (name,), formula=typed)
    if not queries:
        raise InputError("there is nothing to answer; name a predicate, an atom or a formula", "query")
    if editor is not None and editor.after:
        program = read_program(editor.source(), program.name)
    return program, queries
