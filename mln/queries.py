"""Queries: predicates, partly ground atoms and formulas."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

from mln.errors import InputError
from mln.grounding.evidence import Vocabularies, spell_atoms
from mln.grounding.frames import argument_columns, key_of
from mln.grounding.network import Network
from mln.grounding.world import Assumptions
from mln.language.constants import QUOTED, Key, spell, spell_atom
from mln.language.formulas import TypedFormula, read_formula
from mln.language.program import Program
from mln.language.reader import read_program
from mln.language.source import Scanner, Source, Statement, undeclared
from mln.language.syntax import Atom, Constant, Declaration, Place, Variable, free_variables, leaves
from mln.language.writer import Editor

Names = str | Iterable[str]
_PIECE = re.compile(rf"{QUOTED}|(?i:\b(?:exists?|forall)\s+[\w'-]+(?:\s*,\s*[\w'-]+)*)|.", re.DOTALL)


class Reading(TypedDict, total=False):
    """How inference reads what the evidence leaves unsaid."""

    open: Names  # predicates whose unlisted atoms are unknown
    closed: Names  # predicates whose unlisted atoms are false
    candidates: bool  # whether the listed atoms of the query predicates are the only open ones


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
        asked = slice(None) if self.pattern is None else self.matches(network, codes)
        return codes[:, asked], states[asked]

    def matches(self, network: Network, codes: np.ndarray) -> np.ndarray:
        """Which of some atoms of its predicate it asks for."""
        matches, terms = np.ones(codes.shape[1], bool), self.pattern.arguments if self.pattern else ()
        for term, type_name, column in zip(
            terms, network.program.declarations[self.predicate].types, codes, strict=False
        ):
            matches &= column == (
                network.vocabularies[type_name].find(term.key)
                if isinstance(term, Constant)
                else codes[terms.index(term)]
            )
        return np.flatnonzero(matches)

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
        typed = _read(program, text, "query")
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
            [f"{name}({types})", f"{name}({', '.join(variables)}) <=> ({typed.text})."],
        )
        queries[text] = Query(name, tuple(one for one in opens if one not in program.guards), formula=typed)
    if not queries:
        raise InputError("there is nothing to answer; name a predicate, an atom or a formula", "query")
    if editor is not None and editor.after:
        program = read_program(editor.source(), program.name)
    return program, queries


def assumptions_for(
    program: Program,
    queries: dict[str, Query],
    open: Names = (),
    closed: Names = (),
    candidates: bool = False,
) -> Assumptions:
    asked = tuple(dict.fromkeys(name for query in queries.values() for name in query.opens))
    opened, shut = (
        frozenset(predicate_names(program, *pair)) for pair in ((open, "open"), (closed, "closed"))
    )
    if opened & shut:
        raise InputError(f"{min(opened & shut)} is given as both open and closed; choose one")
    defined = {query.predicate for query in queries.values() if query.formula}
    return Assumptions(asked, opened | defined, shut, candidates)


def read_ground_atom(program: Program, atom: str | Sequence[Key]) -> tuple[str, list[Key]]:
    """The predicate and constants of ``"Smokes(Bob)"`` or ``("Smokes", "Bob")``."""
    if not isinstance(atom, str):
        atom = spell_atom(str(atom[0]), [spell(key_of(value)) for value in atom[1:]])
    formula = _read(program, atom, "atom").formula
    if not isinstance(formula, Atom) or not all(isinstance(term, Constant) for term in formula.arguments):
        raise InputError(f"{atom} is not a ground atom; give a predicate with constants, as in Smokes(Anna)")
    return formula.predicate, [term.key for term in formula.arguments if isinstance(term, Constant)]


def add_scores(network: Network, predicate: str, scorer: Callable[[Any], Any]) -> None:
    """Add to the log odds of a predicate's open atoms what ``scorer`` makes of a frame of them."""
    import polars as pl

    world = network.worlds[0]
    if predicate not in world.atoms:
        raise InputError(f"{predicate} has no open atoms to score; add it to the query")
    codes, states = network.open_atoms(predicate)
    atoms = pl.DataFrame(argument_columns(world.column_names(predicate), codes, world.vocabularies))
    scores = np.asarray(scorer(atoms), float).ravel()
    if len(scores) != len(states) or not np.isfinite(scores).all():
        raise InputError(
            f"the scores of {predicate} do not fit; return {len(states)} finite numbers, one a row"
        )
    network.prior[states] += scores


def _read(program: Program, text: str, place: str) -> TypedFormula:
    code = Scanner().code(text.replace("\n", " "))
    return read_formula(Statement(code, Source([code], [(place, 1)]), 0), program.declarations, is_query=True)
