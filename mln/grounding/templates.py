"""Grounding one template: its plan, then its rows in every world."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.circuits import Auxiliaries, Circuit, Disjunctions, is_disjunctive, slots_at
from mln.grounding.evidence import Vocabularies
from mln.grounding.join import INSTANCES, Joiner, Match, Rows, Step
from mln.grounding.plan import SCALE, Case, Flattener, Planner, Situation
from mln.grounding.relation import table
from mln.grounding.weights import Features, case_features, clause_features, table_shape
from mln.language import syntax
from mln.language.clauses import split_clauses
from mln.language.program import Program, Template
from mln.language.syntax import Formula, Variable

WEIGHT_ROW = "#row"


class Part(NamedTuple):
    """The whole formula, or one of its clauses with a share of the weight."""

    formula: Formula
    types: dict[str, str]
    definitions: dict[str, Step]
    steps: tuple[Step, ...]  # its definitions and its numeric function
    share: float
    cases: list[tuple[Case, Features, list[int]]] | None  # with each table's shape; None for clauses


class Plan(NamedTuple):
    parts: list[Part]
    symbolic: tuple[str, ...]  # parameters
    bound: tuple[str, ...]  # parameters


def plan_template(
    program: Program, template: Template, situation: Situation, split: bool, vocabularies: Vocabularies
) -> Plan:
    typed, declarations = template.typed, program.declarations

    def prepare(formula: Formula, share: float) -> tuple[Part, Planner]:
        flattener = Flattener(declarations, dict(typed.types))
        formula = syntax.substitute(formula, flattener.leaf)
        scale = typed.scale
        scaling = (
            [Match(scale.function, flattener.arguments(scale.function, scale.arguments), True, SCALE)]
            if scale
            else []
        )
        steps = (*flattener.definitions.values(), *scaling)
        part = Part(formula, flattener.types, flattener.definitions, steps, share, None)
        return part, Planner(formula, steps, flattener.types, declarations, situation)

    formulas = split_clauses(template) if split and not template.hard else [typed.formula]
    prepared = [prepare(formula, 1 / len(formulas)) for formula in formulas]
    whole = prepare(typed.formula, 1.0)[1] if split else prepared[0][1]
    if whole.fits_tables():
        symbolic = whole.symbolic_variables()
        columns = tuple(name for name in template.parameters if name in symbolic)
        parts = []
        for part, planner in prepared:
            cases = planner.cases(symbolic, template.parameters, template.hard)
            if cases is None:
                break
            summed = tuple(
                name for name in syntax.free_variables(part.formula) if name in symbolic.difference(columns)
            )
            share = None if template.hard else part.share
            tables = [
                (
                    case,
                    case_features(case, columns, summed, share, part.types, declarations, vocabularies),
                    table_shape(case, declarations, vocabularies),
                )
                for case in cases
            ]
            parts.append(part._replace(cases=tables))
        else:
            return Plan(parts, columns, tuple(name for name in template.parameters if name not in columns))
    return Plan([part for part, _ in prepared], (), template.parameters)


@dataclass
class Batch:
    """Groundings that share their features: table factors, or clauses if ``literals`` is set."""

    template: Template
    features: Features
    shape: list[int]
    rows: Rows  # the parameters or the weight row; every variable for a hard formula
    scale: np.ndarray | None  # grounding -> its count; None if all are 1
    slots: np.ndarray | None = None  # slot of the formula, grounding -> slot of the graph
    selection: np.ndarray | None = None  # grounding -> assignment of the selectors
    literals: Disjunctions | None = None
    has_repeats: bool = False


def _stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)


def _numeric(joiner: Joiner, rows: Rows) -> np.ndarray | None:
    scale = joiner.template.typed.scale
    return None if scale is None else joiner.world.listing(scale.function).truth[rows.columns[SCALE]]


def _instance_steps(plan: Plan, joiner: Joiner) -> list[Step]:
    if joiner.instances is None:
        return []
    return [Match(INSTANCES, tuple(map(Variable, plan.bound)), True, WEIGHT_ROW)]


def table_batch(plan: Plan, case: Case, features: Features, shape: list[int], joiners: list[Joiner]) -> Batch:
    """All worlds' groundings of one case."""
    first = joiners[0]
    listed = _instance_steps(plan, first)
    wanted = case.wanted if listed else (*case.wanted, *plan.bound)
    found = [
        (joiner, query, joiner.join((*query.steps, *listed), wanted))
        for joiner in joiners
        for query in case.queries
    ]
    slots, scales = [], []
    for joiner, query, rows in found:
        slots.append(
            table([slots_at(rows.columns[s.column], s.predicate, joiner) for s in case.slots], rows.count)
        )
        count = query.sign * math.prod(
            float(len(joiner.world.members(joiner.types[name]))) for name in query.unused
        )
        numeric = _numeric(joiner, rows)
        scales.append(count if numeric is None else count * numeric)
    names = (*wanted, *[WEIGHT_ROW] * len(listed))
    columns = {name: _stacked([rows.columns[name] for _, _, rows in found]) for name in names}
    scale = None
    if not all(isinstance(count, float | int) and count == 1 for count in scales):
        scale = _stacked(
            [np.full(rows.count, count, float) for (_, _, rows), count in zip(found, scales, strict=True)]
        )
    selection = None
    for name in case.selectors:
        size = len(first.world.vocabularies[first.types[name]])
        selection = columns[name] if selection is None else selection * size + columns[name]
    rows = Rows(columns, sum(rows.count for _, _, rows in found))
    return Batch(
        first.template, features, shape, rows, scale, _stacked(slots), selection, None, case.has_repeats
    )


def clause_batches(
    plan: Plan, part: Part, joiners: list[Joiner], auxiliaries: Auxiliaries
) -> Iterator[Batch]:
    """Each world's groundings as clauses. A conjunction's weight goes to its negation being false."""
    for joiner in joiners:
        template, circuit = joiner.template, Circuit(joiner, part.definitions, auxiliaries)
        scaling = [step for step in part.steps if isinstance(step, Match) and step.output == SCALE]
        used = {*syntax.free_variables(part.formula), *template.parameters}.union(
            *(s.variables for s in part.steps)
        )
        names, steps = circuit.bind(sorted(name for name in used if "#" not in name), set())
        steps += [*scaling, *_instance_steps(plan, joiner), *circuit.guards(part.formula, True, set(names))]
        if not template.hard:
            steps += circuit.guards(part.formula, False, set(names))
        rows = joiner.join(steps, names)
        negated = not template.hard and not is_disjunctive(part.formula)
        literals = circuit.disjuncts(part.formula, negated, rows)
        if template.hard and (broken := ~literals.is_true & (literals.lengths == 0)).any():
            raise broken_by_evidence(template, rows, int(broken.argmax()), joiner.world.vocabularies)
        features = clause_features(0 if template.hard or negated else 1, part.share)
        yield Batch(template, features, [2], rows, _numeric(joiner, rows), literals=literals)


def ground_text(template: Template, rows: Rows, row: int, vocabularies: Vocabularies) -> str:
    """The formula with the constants of one grounding."""
    types = template.typed.types
    names = [name for name in rows.columns if name in types]
    spellings = {name: vocabularies[types[name]].spellings(rows.columns[name][[row]])[0] for name in names}
    return template.typed.filled(spellings).strip()


def broken_by_evidence(template: Template, rows: Rows, row: int, vocabularies: Vocabularies) -> InputError:
    message = f"the evidence breaks this hard formula at {ground_text(template, rows, row, vocabularies)}"
    return template.place.error(f"{message}; correct the evidence, or give the formula a weight")
