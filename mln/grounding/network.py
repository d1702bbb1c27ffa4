"""The ground network: a factor graph, with the way back to atoms, formulas and weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mln.errors import InputError
from mln.grounding.circuits import DEFINITION
from mln.grounding.evidence import Vocabularies, spell_atoms
from mln.grounding.graph import FactorGraph, Potentials, add_terms, owners
from mln.grounding.weights import TableBlock, WeightBlock, count_features, fill_tables
from mln.grounding.world import World
from mln.language.program import Program, Template

FIRST_TABLE = DEFINITION + 2


@dataclass(frozen=True, eq=False)
class WeightMap:
    """Weights, one array for each block, to tables; and derivatives back again."""

    blocks: list[WeightBlock]
    tables: list[TableBlock]

    @property
    def entry_count(self) -> int:
        return self.tables[-1].end if self.tables else FIRST_TABLE

    def fill(self, weights: Sequence[np.ndarray]) -> np.ndarray:
        tables = np.zeros(self.entry_count)
        tables[DEFINITION] = -np.inf
        for block in self.tables:
            fill_tables(block, weights[block.weights], tables)
        return tables

    def add_gradient(self, counts: np.ndarray, gradients: Sequence[np.ndarray]) -> None:
        for block in self.tables:
            count_features(block, counts, gradients[block.weights])

    def templates_at(self, offsets: np.ndarray) -> list[Template | None]:
        """The formula behind each table entry; None for the definitions of auxiliary variables."""
        numbers = np.searchsorted([block.start for block in self.tables], offsets, side="right") - 1
        return [self.blocks[self.tables[n].weights].template if n >= 0 else None for n in numbers.tolist()]


@dataclass(frozen=True, eq=False)
class Network:
    """Variables are numbered by world, then by predicate; auxiliary variables come last."""

    program: Program
    vocabularies: Vocabularies
    worlds: list[World]
    graph: FactorGraph
    weights: WeightMap
    tables: np.ndarray  # under the file's weights; in training, under generic ones that show the structure
    prior: np.ndarray  # state -> log likelihood from soft evidence
    allowed: np.ndarray  # state -> whether the training data leaves it possible
    first_auxiliary: int
    counts: dict[Template, int]  # how many groundings of each formula the joins found

    def potentials(self, tables: np.ndarray | None = None) -> Potentials:
        tables, unary = self.tables if tables is None else tables, self.prior.copy()
        add_terms(self.graph.variables, self.graph.terms, tables, unary)
        return Potentials(unary, tables)

    def open_atoms(self, predicate: str, world: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The arguments of a predicate's open atoms, and the state of the graph at which each is true."""
        atoms = self.worlds[world].atoms[predicate]
        codes, states = atoms.open_atoms
        return codes, states + self.graph.variables.start[atoms.first_variable]

    def variable_names(self, variables: np.ndarray) -> list[str]:
        """Atoms as files spell them; a ``!`` group has its type's name in place of the kind."""
        names = np.array(
            [f"auxiliary {variable - self.first_auxiliary}" for variable in variables.tolist()], object
        )
        for atoms in (atoms for world in self.worlds for atoms in world.atoms.values()):
            local, declared = variables - atoms.first_variable, atoms.declaration
            inside = (local >= 0) & (local < len(atoms.variables.start) - 1)
            if inside.any():
                keys = atoms.keys.where(atoms.slots >= 0).columns[:, local[inside]]
                names[inside] = spell_atoms(declared, keys, self.vocabularies)
        return names.tolist()

    def contradiction(self, variables: np.ndarray) -> InputError:
        """The error for variables to which the hard formulas leave no world."""
        graph, inside = self.graph, np.zeros(self.graph.variable_count, bool)
        inside[variables] = True
        offsets = [graph.terms.offset[inside[graph.terms.variable]]]
        offsets += [
            part.offset[owners(part.start)[inside[part.variable]]] for part in (graph.factors, graph.clauses)
        ]
        found = self.weights.templates_at(np.unique(np.concatenate(offsets)))
        hard = list(dict.fromkeys(template for template in found if template and template.hard))
        named = variables[variables < self.first_auxiliary]
        atoms = ", ".join(self.variable_names(named[:8]) + ["..."] * (len(named) > 8))
        others = f" (with {', '.join(str(template.place) for template in hard[1:])})" * (len(hard) > 1)
        message = f"no values of {atoms} satisfy both the evidence and this hard formula{others}"
        place = hard[0].place if hard else self.program.source.place(0)
        return place.error(f"{message}; correct the evidence, or give a formula a weight")
