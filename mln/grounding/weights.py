"""The sparse linear map from a template's weights to factor tables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mln.compiled import kernel
from mln.grounding.atoms import absent_value, kind_sizes, kind_value
from mln.grounding.evidence import Vocabularies
from mln.grounding.graph import starts
from mln.grounding.limits import require_room, row_limit
from mln.grounding.plan import Case, Slot
from mln.grounding.relation import Index, Relation
from mln.language.program import Template
from mln.language.syntax import (
    And,
    Atom,
    Comparison,
    Declaration,
    Formula,
    Iff,
    Not,
    Or,
    Term,
    Variable,
    free_variables,
)


@dataclass(frozen=True, eq=False)
class WeightBlock:
    """A template's weights: a row for each assignment of the parameters that joins bind, and a
    column for each assignment of the symbolic ones."""

    template: Template
    bound: tuple[str, ...]
    symbolic: tuple[str, ...]
    sizes: tuple[int, ...]  # of the symbolic parameters' types
    keys: Relation  # row -> codes of the bound parameters
    values: np.ndarray  # row, column -> the weight in the file; -inf marks a hard formula
    cells: np.ndarray  # instance line -> its position in the flattened values

    def codes(self, cells: np.ndarray) -> dict[str, np.ndarray]:
        """The constants that each parameter has at positions in the flattened values."""
        rows, columns = np.divmod(cells, max(1, self.values.shape[1]))
        kinds = (
            np.unravel_index(columns, self.sizes)
            if self.sizes and len(cells)
            else [columns] * len(self.sizes)
        )
        return dict(zip((*self.bound, *self.symbolic), (*self.keys.columns[:, rows], *kinds), strict=True))


def weight_block(
    template: Template, symbolic: tuple[str, ...], sizes: tuple[int, ...], seen: Sequence[np.ndarray] = ()
) -> tuple[WeightBlock, np.ndarray]:
    """A block with rows for the instance lines and for the ``seen`` keys, and the row of each of those."""
    bound = tuple(name for name in template.parameters if name not in symbolic)
    count = len(template.instances.weights)
    codes = dict(zip(template.parameters, template.instances.codes, strict=False))
    listed = np.array([codes[name] for name in bound], np.int32).reshape(len(bound), count)
    index = Index(np.concatenate([listed, *seen], axis=1))
    keys = index.distinct if bound else np.empty((0, 1), np.int32)
    shape = (keys.shape[1], math.prod(sizes))
    require_room(shape[0] * shape[1], row_limit(), f"`{template.text[:200]}`", "weights", template.place)
    cells = index.group[:count].astype(np.int64) * shape[1]
    if symbolic:
        cells += kind_value([codes[name] for name in symbolic], list(sizes))
    values = np.full(shape, -np.inf if template.hard else template.weight)
    np.add.at(values.reshape(-1), cells, template.instances.weights)
    return WeightBlock(template, bound, symbolic, sizes, Relation(keys), values, cells), index.group[count:]


class Features(NamedTuple):
    """How often a case's formula is true at each table entry, for each column of weights.

    Counts are shifted by a constant, which no distribution notices, so that most are zero. For a
    hard formula they mark the entries at which it is false.
    """

    start: np.ndarray  # assignment of the selectors -> its first feature
    column: np.ndarray  # feature -> column of the weight block
    entry: np.ndarray  # feature -> entry of the table
    factor: np.ndarray  # feature -> what the weight is multiplied by


def table_shape(case: Case, declarations: Mapping[str, Declaration], vocabularies: Vocabularies) -> list[int]:
    declared = [declarations[slot.predicate] for slot in case.slots]
    return [absent_value(one, vocabularies) + 1 if one.exclusive else 2 for one in declared]


def case_features(
    case: Case,
    columns: tuple[str, ...],
    summed: tuple[str, ...],
    share: float | None,
    types: Mapping[str, str],
    declarations: Mapping[str, Declaration],
    vocabularies: Vocabularies,
) -> Features:
    """Evaluate a residual at every entry at once. ``share`` scales the weight, and is None if hard."""
    names = (*case.selectors, *columns, *summed)
    sizes = [len(vocabularies[types[name]]) for name in names] + table_shape(case, declarations, vocabularies)
    axes = dict(zip((*names, *case.slots), np.indices(sizes, sparse=True), strict=True))

    def code(term: Term, type_name: str) -> Any:
        return axes[term.name] if isinstance(term, Variable) else vocabularies[type_name].code(term.key)  # type: ignore[union-attr]

    def truth(formula: Formula) -> Any:
        match formula:
            case Atom(predicate, arguments):
                declared = declarations[predicate]
                kinds = [
                    code(arguments[position], declared.types[position]) for position in declared.exclusive
                ]
                value = kind_value(kinds, kind_sizes(declared, vocabularies)) if kinds else 1
                return axes[Slot.of(formula, declared)] == value
            case Comparison(operator, left, right):
                type_name = types[free_variables(formula)[0]]
                return (code(left, type_name) == code(right, type_name)) == (operator == "=")
            case Not(part):
                return ~truth(part)
            case And(parts) | Or(parts):
                return reduce(
                    np.logical_and if isinstance(formula, And) else np.logical_or, map(truth, parts)
                )
            case Iff():
                return truth(formula.left) == truth(formula.right)
        return np.bool_(formula)

    cuts = np.cumsum([0, len(case.selectors), len(columns), len(summed), len(case.slots)])
    shape = [math.prod(sizes[start:end]) for start, end in pairwise(cuts)]
    holds = np.broadcast_to(truth(case.residual), sizes).reshape(shape)
    if share is None:
        counts: Any = ~holds.all(axis=2)
    else:
        counts = holds.sum(axis=2, dtype=np.int32 if summed else np.int8)
        low, high = counts.min(axis=2, keepdims=True), counts.max(axis=2, keepdims=True)
        counts -= np.where(2 * (counts == high).sum(axis=2, keepdims=True) > shape[3], high, low)
    selection, column, entry = np.nonzero(counts)
    start = starts(np.bincount(selection, minlength=shape[0]))
    values = counts[selection, column, entry] * (1.0 if share is None else share)
    return Features(start, column.astype(np.int32), entry.astype(np.int32), values)


def clause_features(entry: int, share: float) -> Features:
    """For a table of two entries, of which one holds the weight."""
    return Features(
        starts(np.ones(1, np.int32)), np.zeros(1, np.int32), np.full(1, entry, np.int32), np.full(1, share)
    )


class TableBlock(NamedTuple):
    """Consecutive tables of one size, filled from one weight block."""

    weights: int  # number of the weight block
    start: int  # first entry
    size: int  # entries in each table
    row: np.ndarray  # table -> row of the weight block
    selection: np.ndarray  # table -> assignment of the selectors
    features: Features

    @property
    def end(self) -> int:
        return self.start + self.size * len(self.row)


@kernel
def fill_tables(block: TableBlock, weights: np.ndarray, tables: np.ndarray) -> None:
    features = block.features
    for number, row in enumerate(block.row):
        table, selection = tables[block.start + number * block.size :], block.selection[number]
        for feature in range(np.uint32(features.start[selection]), np.uint32(features.start[selection + 1])):
            weight = weights[np.uint32(row), np.uint32(features.column[feature])]
            table[np.uint32(features.entry[feature])] += features.factor[feature] * weight


@kernel
def count_features(block: TableBlock, counts: np.ndarray, gradient: np.ndarray) -> None:
    """The transpose of :func:`fill_tables`."""
    features = block.features
    for number, row in enumerate(block.row):
        table, selection = counts[block.start + number * block.size :], block.selection[number]
        for feature in range(np.uint32(features.start[selection]), np.uint32(features.start[selection + 1])):
            count = features.factor[feature] * table[np.uint32(features.entry[feature])]
            gradient[np.uint32(row), np.uint32(features.column[feature])] += count
