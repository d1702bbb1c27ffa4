"""Everything that is wrong with a model, or probably not meant, in one pass."""

from __future__ import annotations

import difflib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple, Unpack

import numpy as np

from mln.errors import InputError
from mln.files import PathArgument, read_text
from mln.grounding.circuits import Auxiliaries, Circuit
from mln.grounding.ground import Grounder, Options, read_worlds
from mln.grounding.join import Joiner, Match
from mln.grounding.limits import TooLarge, row_limit
from mln.grounding.network import Network
from mln.grounding.plan import Flattener, Slot
from mln.grounding.templates import ground_text
from mln.grounding.world import World
from mln.inference.exact import Elimination
from mln.language import syntax
from mln.language.database import Entries, read_entries
from mln.language.program import Program, Template
from mln.language.reader import read_program
from mln.language.source import read_source
from mln.language.syntax import Atom, Constant, Formula, Not, Or
from mln.learning.parameters import influence
from mln.notes import inference_notes, splitting_notes
from mln.queries import Names, Reading, assumptions_for, read_queries

TRIAL_ROWS = 5_000_000  # For one formula: about a second's work. Past it the size is only predicted.
MAX_TRUTH_TABLE_LEAVES = 10


class Size(NamedTuple):
    line: int | None
    formula: str
    groundings: float
    is_predicted: bool  # from the join at which grounding stopped


@dataclass
class CheckReport:
    errors: list[InputError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)
    summary: str = ""  # of the model, its ground network, and whether inference will be exact

    def __str__(self) -> str:
        return "\n".join([*map(str, self.errors), self.findings])

    @property
    def findings(self) -> str:
        """Everything but the errors."""
        rows = [f"{'line':>6} {'groundings':>20}  formula"] * bool(self.sizes)
        for line, formula, count, is_predicted in self.sizes:
            rows.append(f"{line:>6} {'about ' * is_predicted + f'{count:,.0f}':>20}  {formula}")
        return "\n".join([*rows, *self.warnings, *self.notes, self.summary])


def check(
    path: PathArgument,
    evidence: PathArgument | Sequence[PathArgument] = (),
    query: Names = (),
    *,
    split_clauses: bool = False,
    **reading: Unpack[Reading],
) -> CheckReport:
    """Check a model file; with evidence files or a query, also what grounding it would give."""
    report = CheckReport()
    evidence = [evidence] if isinstance(evidence, str | os.PathLike) else evidence
    program = read_program(read_source(read_text(path), str(path)), str(path), report.errors)
    for file in evidence:
        read_entries(
            read_source(read_text(file), str(file)), program.declarations, defaultdict(Entries), report.errors
        )
    report.errors.sort(key=lambda error: (str(error.file) != str(path), str(error.file), error.line or 0))
    idle = [template for template in program.templates if _is_constant(template, program)]
    for template in idle:
        _warn(
            report, template, "can never fire, as it has the same truth in every world; correct or remove it"
        )
    report.notes += [] if split_clauses else splitting_notes(program.templates)
    report.warnings += _likely_misspelt(program)
    report.summary = f"{len(program.declarations)} declarations and {len(program.templates)} formulas"
    if not evidence:
        for template in program.templates:
            for atom in _unguarded_consequents(template, program):
                guard = program.declarations[atom.predicate].where
                _warn(
                    report,
                    template,
                    f"is false wherever its {atom.predicate} cannot exist; add {guard} to the premise",
                )
    if (evidence or query) and not report.errors:
        try:
            program, queries = read_queries(program, query) if query else (program, {})
            worlds = read_worlds(program, [evidence], assumptions_for(program, queries, **reading))
            skipped = {template.statement.first for template in idle}
            _check_grounding(
                report,
                Grounder(program, worlds, Options(split_clauses, learnable=True)),
                bool(evidence),
                skipped,
            )
        except InputError as error:
            report.errors.append(error)
    report.summary += f"; {len(report.errors)} error(s), {len(report.warnings)} warning(s)"
    return report


def _warn(report: CheckReport, template: Template, message: str) -> None:
    report.warnings.append(str(template.place.error(f"warning: `{template.text}` {message}")))


def _likely_misspelt(program: Program) -> Iterator[str]:
    """A misspelt atom alone on its line declares a new predicate, with its variables as types."""
    for name, declared in program.declarations.items():
        others = [other for other in program.declarations.values() if other is not declared]
        if name in program.used or any(set(declared.types) & set(other.types) for other in others):
            continue
        for near in difflib.get_close_matches(name, [other.name for other in others], n=1, cutoff=0.8):
            yield f"{declared.place}: warning: this declares an unused {name}; did you mean {near}?"


def _is_constant(template: Template, program: Program) -> bool:
    """Whether logic, or the exactly-one rule of ``!``, leaves the formula one truth value."""
    formula, leaves = template.typed.formula, syntax.leaves(template.typed.formula)
    if len(leaves) > MAX_TRUTH_TABLE_LEAVES or any(
        isinstance(node, syntax.Exists) for node in syntax.walk(formula)
    ):
        return False
    atoms = [(leaf, program.declarations[leaf.predicate]) for leaf in leaves if isinstance(leaf, Atom)]
    rivals = {
        atom: Slot.of(atom, declared)
        for atom, declared in atoms
        if declared.exclusive and all(isinstance(atom.arguments[at], Constant) for at in declared.exclusive)
    }
    outcomes = set()
    for truths in product((False, True), repeat=len(leaves)):
        truth = dict(zip(leaves, truths, strict=True))
        taken = [slot for leaf, slot in rivals.items() if truth[leaf]]
        if len(set(taken)) == len(taken):
            outcomes.add(syntax.substitute(formula, truth.__getitem__))
            if len(outcomes) > 1:
                return False
    return True


def _implication(formula: Formula, program: Program) -> tuple[list[Atom], list[Atom]]:
    """A clause's premises, and its consequents that exist only where a guard holds."""
    parts = formula.parts if isinstance(formula, Or) else ()
    negated = [part.part for part in parts if isinstance(part, Not)]
    premises = [atom for part in negated for atom in (part.parts if isinstance(part, syntax.And) else [part])]
    positive = [atom for part in parts for atom in (part.parts if isinstance(part, syntax.And) else [part])]
    guarded = [
        atom for atom in positive if isinstance(atom, Atom) and program.declarations[atom.predicate].where
    ]
    return [atom for atom in premises if isinstance(atom, Atom)], guarded


def _guard_atom(atom: Atom, program: Program) -> Atom:
    declared = program.declarations[atom.predicate]
    guard = program.declarations.get(declared.where or "", declared)
    return Atom(guard.name, atom.arguments if guard.types == declared.types else Slot.of(atom, declared).keys)


def _unguarded_consequents(template: Template, program: Program) -> list[Atom]:
    """Consequents that can be missing under a premise that is itself to be predicted."""
    premises, consequents = _implication(template.typed.formula, program)
    guarded = [_guard_atom(atom, program) for atom in premises if program.declarations[atom.predicate].where]
    return [
        atom for atom in consequents if guarded and _guard_atom(atom, program) not in (*premises, *guarded)
    ]


def _missing_consequents(template: Template, world: World) -> Iterator[str]:
    """Groundings where the consequent does not exist, so that the weight only counts against the premise."""
    program = world.program
    flattener = Flattener(program.declarations, dict(template.typed.types))
    formula = syntax.substitute(template.typed.formula, flattener.leaf)
    premises, consequents = _implication(formula, program)
    for atom in consequents if any(premise.predicate in world.atoms for premise in premises) else ():
        joiner, guard = Joiner(world, template, flattener.types, TRIAL_ROWS), _guard_atom(atom, program)
        circuit = Circuit(joiner, flattener.definitions, Auxiliaries(0))
        names, steps = circuit.bind(
            [name for name in syntax.free_variables(formula) if "#" not in name], set()
        )
        steps += [*circuit.guards(formula, True, set(names)), Match(guard.predicate, guard.arguments, False)]
        try:
            rows = joiner.join(steps, names)
        except TooLarge:
            continue
        if rows.count:
            example = ground_text(template, rows, 0, world.vocabularies)
            yield (
                f"has {rows.count:,} grounding(s) whose consequent cannot exist, such as {example},"
                f" which only count against the premise; add {guard.predicate} to the premise"
            )


def _check_grounding(report: CheckReport, grounder: Grounder, has_evidence: bool, skipped: set[int]) -> None:
    for template in grounder.templates:
        grounder.room = min(TRIAL_ROWS, row_limit())
        try:
            grounder.add(template)
            report.sizes.append(Size(template.place.line, template.text, grounder.counts[template], False))
        except TooLarge as error:
            grounder.counts.pop(template, None)
            report.sizes.append(Size(template.place.line, template.text, error.size, True))
            if error.size > row_limit():
                report.errors.append(error.with_limit(row_limit()))
        except InputError as error:
            report.errors.append(error)
    network = grounder.finish()
    for block, bearing in zip(network.weights.blocks, influence(network), strict=True):
        template = block.template
        is_judged = has_evidence and template in grounder.counts and template.statement.first not in skipped
        if is_judged and not bearing.any() and not template.hard:
            _warn(report, template, "never fires: with this evidence no grounding depends on an open atom")
    for template in grounder.templates if has_evidence else ():
        for message in _missing_consequents(template, grounder.worlds[0]):
            _warn(report, template, message)
    report.notes += inference_notes(network)
    is_whole = len(grounder.counts) == len(grounder.templates)
    total = sum(size.groundings for size in report.sizes)
    report.summary += (
        f"; {network.first_auxiliary:,} variables and {'about ' * (not is_whole)}{total:,.0f} groundings"
    )
    report.summary += "; " + _exactness(network, is_whole)


def _exactness(network: Network, is_whole: bool) -> str:
    elimination = Elimination(network.graph, len(network.tables))
    if wide := int((~elimination.is_cheap[elimination.component_of[: network.first_auxiliary]]).sum()):
        return f"inference will not be exact for {'at least ' * (not is_whole)}{wide:,} of the variables"
    values = elimination.run(network.potentials()).values
    if np.isneginf(values).any():
        raise network.contradiction(np.flatnonzero(elimination.component_of == values.argmin()))
    if not is_whole:
        return "too large to tell whether inference will be exact, which is unlikely"
    largest = np.max(elimination.plan.largest, initial=0)
    return f"inference will be exact (the largest clique has {largest:,.0f} states)"
