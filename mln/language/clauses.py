"""Alchemy's reading of a weight: shared equally among the clauses of the formula's normal form."""

from __future__ import annotations

from itertools import product

from mln.language.program import Template
from mln.language.syntax import And, Exists, Formula, Iff, Not, Or, conjunction, disjunction, negation

MAX_CLAUSES = 1000


def split_clauses(template: Template) -> list[Formula]:
    """The parts that share the weight. As in Alchemy, all unit clauses together are one part."""

    def clauses(formula: Formula, negated: bool) -> list[Formula]:
        match formula:
            case Not(part):
                return clauses(part, not negated)
            case Iff(left, right):
                right = negation(right) if negated else right
                return clauses(And((Or((negation(left), right)), Or((left, negation(right))))), False)
            case And(parts) | Or(parts) if isinstance(formula, Or) == negated:
                return [clause for part in parts for clause in clauses(part, negated)]
            case And(parts) | Or(parts):
                result: list[Formula] = [False]
                for part in parts:
                    factors = clauses(part, negated)
                    if len(result) * len(factors) > MAX_CLAUSES:
                        raise template.place.error(f"more than {MAX_CLAUSES} clauses; drop --split-clauses")
                    result = [disjunction(pair) for pair in product(result, factors)]
                return result
        return [negation(formula) if negated else formula]

    distinct: dict[frozenset[Formula], Formula] = {}
    for clause in clauses(template.typed.formula, False):
        literals = frozenset(clause.parts if isinstance(clause, Or) else [clause])
        if not any(negation(literal) in literals for literal in literals):
            distinct.setdefault(literals, clause)
    longer: list[Formula] = [clause for clause in distinct.values() if isinstance(clause, Or | Exists)]
    units = [clause for clause in distinct.values() if clause not in longer]
    return [*longer, conjunction(units)] if units else longer


def splitting_matters(template: Template) -> bool:
    """Whether Alchemy would give this formula another meaning."""
    try:
        return not template.hard and len(split_clauses(template)) > 1
    except ValueError:
        return True
