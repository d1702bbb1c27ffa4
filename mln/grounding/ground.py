"""Formulas and evidence to a ground network."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mln.grounding.assembly import Writer, write_groundings
from mln.grounding.circuits import Auxiliaries, clauses_of
from mln.grounding.evidence import Evidence, new_vocabularies, read_evidence
from mln.grounding.graph import NO_CLAUSES, FactorGraph, Variables, concatenate, starts
from mln.grounding.join import Joiner
from mln.grounding.limits import require_room, row_limit
from mln.grounding.network import FIRST_TABLE, Network, WeightMap
from mln.grounding.plan import Situation
from mln.grounding.relation import Index, table
from mln.grounding.templates import (
    WEIGHT_ROW,
    Batch,
    Plan,
    broken_by_evidence,
    clause_batches,
    plan_template,
    table_batch,
)
from mln.grounding.weights import TableBlock, WeightBlock, weight_block
from mln.grounding.world import Assumptions, World
from mln.language.program import MIN_SUSPECT_LENGTH, Program, Template, unquoted_constant

LITERAL_COST = 4  # In groundings of a table: elimination gives each literal a variable and a factor.
MAX_CACHED = 4096  # Plans for a model; evidence that keeps bringing new kinds would otherwise pile them up.


@dataclass(frozen=True)
class Options:
    split_clauses: bool = False
    learnable: bool = False  # keep what has weight 0 in the file, since weights will change
    only_listed: bool = False  # even so, give + formulas no instances beyond the file's
    single_flips: bool = False  # keep only what the pseudo-likelihood can see
    every_variable: bool = False  # keep each ground formula apart, with its constants


def read_worlds(program: Program, evidence: Sequence[Evidence], assumptions: Assumptions) -> list[World]:
    vocabularies = new_vocabularies(program)
    worlds = [
        World(program, read_evidence(program, one, vocabularies), vocabularies, assumptions)
        for one in evidence
    ]
    for template, name, type_name in program.variable_names:
        if len(name) >= MIN_SUSPECT_LENGTH and vocabularies[type_name].code(name) >= 0:
            raise unquoted_constant(template, name)
    return worlds


def ground(program: Program, worlds: list[World], options: Options) -> Network:
    return Grounder(program, worlds, options).run()


class Grounder:
    """Makes the variables, takes templates one by one, and then writes the graph."""

    def __init__(self, program: Program, worlds: list[World], options: Options) -> None:
        self.program, self.worlds, self.options = program, worlds, options
        self.vocabularies, self.room = worlds[0].vocabularies, row_limit()
        self.templates = [one for one in program.templates if options.learnable or not one.is_weightless]
        self.blocks: list[WeightBlock] = []
        self.tables: list[TableBlock] = []
        self.batches: list[tuple[Batch, np.ndarray]] = []  # with the offset of each grounding's table
        self.counts: dict[Template, int] = {}
        uncertain, count = self._uncertain_predicates(), 0
        for world in worlds:
            for name in uncertain:
                count += len(world.add_variables(name, count).variables.start) - 1
        self.auxiliaries = Auxiliaries(count)
        query = worlds[0].assumptions.query
        self.situation = Situation(
            frozenset(uncertain),
            frozenset(name for name in uncertain if all(world.is_complete(name) for world in worlds)),
            tuple(
                (type_name, len(self.vocabularies[type_name]))
                for declared in map(program.declarations.__getitem__, uncertain)
                for type_name in (declared.types[position] for position in declared.exclusive)
            ),
            frozenset(
                name for name in query if options.single_flips and not program.declarations[name].exclusive
            ),
            options.every_variable,
        )

    def _uncertain_predicates(self) -> list[str]:
        declarations, worlds = self.program.declarations, self.worlds
        used = set(worlds[0].assumptions.query).union(*(template.predicates for template in self.templates))
        for declared in (declarations[name] for name in declarations if name in used):
            if declared.where and any(world.is_uncertain(declared.where) for world in worlds):
                problem = f"{declared.where} says where {declared.name} exists, so it must be certain"
                raise declared.place.error(f"{problem}; do not query it, open it, or give it unknown atoms")
        return [
            name
            for name in declarations
            if name in used and any(world.is_uncertain(name) for world in worlds)
        ]

    def _cached(self, key: tuple[Any, ...], build: Callable[[], Any]) -> Any:
        cache = self.program.cache
        if (found := cache.get(key)) is None:
            if len(cache) > MAX_CACHED:
                cache.clear()
            found = cache[key] = build()
        return found

    def run(self) -> Network:
        for template in self.templates:
            self.add(template)
        return self.finish()

    def add(self, template: Template) -> None:
        options, vocabularies = self.options, self.vocabularies
        plan: Plan = self._cached(
            (template, self.situation, options.split_clauses),
            lambda: plan_template(
                self.program, template, self.situation, options.split_clauses, vocabularies
            ),
        )
        sizes = tuple(len(vocabularies[template.typed.types[name]]) for name in plan.symbolic)
        may_grow = template.weight or (
            options.learnable and not (options.only_listed or template.listed_only)
        )
        block: WeightBlock | None = None
        if not (plan.bound and may_grow):
            key = (template, "weights", plan.symbolic, sizes)
            block = self._cached(key, lambda: weight_block(template, plan.symbolic, sizes)[0])
        batches: list[Batch] = []
        for part in plan.parts:
            instances = block.keys if block and plan.bound else None
            room = self.room // (LITERAL_COST if part.cases is None else 1)
            joiners = [Joiner(world, template, part.types, room, instances) for world in self.worlds]
            if part.cases is None:
                batches += clause_batches(plan, part, joiners, self.auxiliaries)
            else:
                batches += [table_batch(plan, *case, joiners) for case in part.cases]
        self.counts[template] = sum(batch.rows.count for batch in batches)
        self._spend(self.counts[template], "groundings", template)
        if block is None:
            seen = [
                table([batch.rows.columns[name] for name in plan.bound], batch.rows.count)
                for batch in batches
            ]
            block, rows = weight_block(template, plan.symbolic, sizes, seen)
            for batch, start in zip(batches, np.cumsum([0, *(keys.shape[1] for keys in seen)]), strict=False):
                batch.rows.columns[WEIGHT_ROW] = rows[start : start + batch.rows.count]
        self.blocks.append(block)
        for batch in batches:
            if batch.rows.count:
                self._add_tables(batch)

    def _spend(self, size: int, unit: str, template: Template) -> None:
        require_room(size, self.room, f"`{template.text[:200]}`", unit, template.place)
        self.room -= size

    def _add_tables(self, batch: Batch) -> None:
        """One table for each distinct pair of a weight row and a selection; equal factors merge."""
        count, row = batch.rows.count, batch.rows.columns.get(WEIGHT_ROW)
        keys = [column for column in (row, batch.selection) if column is not None]
        if keys:
            index = Index(table(keys, count))
            number, first = index.group, index.first
        else:
            number, first = np.zeros(count, np.int32), np.zeros(1, np.int32)
        rows, selections = (
            np.zeros(len(first), np.int32) if c is None else c[first] for c in (row, batch.selection)
        )
        start = self.tables[-1].end if self.tables else FIRST_TABLE
        block = TableBlock(
            len(self.blocks) - 1, start, math.prod(batch.shape), rows, selections, batch.features
        )
        self._spend((block.end - start) // 4, "rows of tables", batch.template)
        self.tables.append(block)
        if batch.has_repeats and batch.slots is not None and not self.options.every_variable:
            index = Index(table([*batch.slots, number], count))
            batch.scale = np.bincount(index.group, batch.scale).astype(float)
            batch.slots, number = batch.slots.take(index.first, axis=1), number[index.first]
            batch.rows = batch.rows.take(index.first, None if batch.template.hard else ())
        if not (batch.template.hard or self.options.every_variable):
            batch.rows.columns.clear()
        self.batches.append((batch, number * block.size + block.start))

    def finish(self) -> Network:
        atoms = [atoms for world in self.worlds for atoms in world.atoms.values()]
        gates = np.arange(2 * self.auxiliaries.count, dtype=np.int32) & 1
        auxiliary = Variables(starts(np.full(self.auxiliaries.count, 2)), gates)
        variables = concatenate([*(one.variables for one in atoms), auxiliary])
        prior, allowed = np.zeros(len(variables.value)), np.ones(len(variables.value), bool)
        for one in atoms:
            for target, source in ((prior, one.prior), (allowed, one.allowed)):
                if source is not None:
                    target[variables.start[one.first_variable] :][: len(source)] = source
        weights, values = WeightMap(self.blocks, self.tables), [block.values for block in self.blocks]
        if self.options.learnable:
            random = np.random.default_rng(
                0
            ).random  # Such weights leave two entries equal only if all would.
            pairs = zip(self.blocks, values, strict=True)
            values = [v if block.template.hard else 1 + random(v.shape) for block, v in pairs]
        tables = weights.fill(values)
        graph = self._write(variables, tables)
        first = self.auxiliaries.first
        return Network(
            self.program,
            self.vocabularies,
            self.worlds,
            graph,
            weights,
            tables,
            prior,
            allowed,
            first,
            self.counts,
        )

    def _write(self, variables: Variables, tables: np.ndarray) -> FactorGraph:
        shapes = [batch.slots.shape for batch, _ in self.batches if batch.slots is not None]
        wide = [(width, count) for width, count in shapes if width > 1]
        writer = Writer.with_room(
            sum(count for _, count in shapes), sum(count for _, count in wide), sum(map(math.prod, wide))
        )
        clauses = [NO_CLAUSES, *self.auxiliaries.definitions]
        for batch, offset in self.batches:
            if batch.literals is not None:
                lengths, scale = (
                    batch.literals.lengths,
                    np.ones(len(offset)) if batch.scale is None else batch.scale,
                )
                clauses.append(
                    clauses_of(
                        lengths[lengths > 0], batch.literals.signal, offset[lengths > 0], scale[lengths > 0]
                    )
                )
                continue
            strides = np.array(
                [math.prod(batch.shape[axis + 1 :]) for axis in range(len(batch.shape))], np.int32
            )
            scale = np.empty(0) if batch.scale is None else batch.scale
            broken = write_groundings(writer, batch.slots, strides, offset, scale, variables, tables)
            if broken >= 0:
                raise broken_by_evidence(batch.template, batch.rows, broken, self.vocabularies)
        return FactorGraph(variables, *writer.finish(), concatenate(clauses))
