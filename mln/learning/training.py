"""Fitting weights: one grounding of the training worlds, then any number of fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.evidence import Evidence
from mln.grounding.ground import Options, ground, read_worlds
from mln.grounding.network import Network
from mln.grounding.weights import WeightBlock
from mln.grounding.world import Assumptions
from mln.language.program import Program
from mln.language.reader import read_program
from mln.language.source import Source
from mln.language.syntax import Atom, Variable, leaves
from mln.language.writer import Editor, instance_lines, missing_unit_formulas
from mln.learning.objective import OBJECTIVES, Objective
from mln.learning.parameters import Parameters
from mln.learning.report import ADDED_LINE, FitReport, formula_reports

# Without a penalty, weights past this are tested for running away; e^-4 is still a fiftieth.
SUSPECT_WEIGHT = 4.0
MAX_SUSPECTS = 20
MAX_ITERATIONS = 1000
TOLERANCE = 1e-7


class Penalty(NamedTuple):
    l1: float
    l2: float
    anchored: bool = False  # centred on the file's weights, not on zero


class Learner:
    def __init__(
        self,
        program: Program,
        worlds: Sequence[Evidence],
        assumptions: Assumptions,
        options: Options,
        objective: str,
        unit_clauses: bool,
        world_weights: Sequence[float] | None,
    ) -> None:
        if objective not in OBJECTIVES:
            raise InputError(f"there is no objective {objective!r}; choose {' or '.join(OBJECTIVES)}")
        if not worlds:
            raise InputError("there is no training world; give at least one")
        world_weights = [1.0] * len(worlds) if world_weights is None else world_weights
        if len(world_weights) != len(worlds) or not all(0 <= weight < math.inf for weight in world_weights):
            raise InputError("the world weights do not fit; give one number, 0 or more, for each world")
        if unit_clauses and (units := missing_unit_formulas(program, assumptions.query)):
            lines, origins = program.source.lines, program.source.origins
            added = [(program.name, ADDED_LINE)] * (len(units) + 1)
            program = read_program(Source([*lines, "", *units], origins + added), program.name)
        options = replace(options, learnable=True, single_flips=objective == "pseudo-likelihood")
        self.network = ground(program, read_worlds(program, worlds, assumptions), options)
        self.split_clauses = options.split_clauses
        self._require_observations()
        self.name, self.objective = objective, Objective(self.network, objective, world_weights)
        self.parameters = Parameters(self.objective, options.only_listed)

    def _require_observations(self) -> None:
        worlds = self.network.worlds
        query = worlds[0].assumptions.query
        if (
            not any(len(world.listing(name).atoms) for world in worlds for name in query)
            or self.network.allowed.all()
        ):
            message = f"the training data says nothing of {', '.join(query)}; list their true atoms"
            raise InputError(message, self.network.program.name)

    def unfitted(self, anchored: bool) -> np.ndarray:
        """All weights, with the learnable ones at the centre of the penalty."""
        parameters = self.parameters
        return (
            parameters.initial.copy() if anchored else np.where(parameters.learnable, 0.0, parameters.initial)
        )

    def fit(
        self,
        penalty: Penalty,
        max_iterations: int = MAX_ITERATIONS,
        tolerance: float = TOLERANCE,
        start: np.ndarray | None = None,
        progress: Callable[[str], None] = lambda detail: None,
        seed: int = 0,
    ) -> tuple[np.ndarray, FitReport]:
        """All weights at the optimum, starting from ``start`` or else from the file's."""
        l1, l2, anchored = penalty
        import torch

        from mln.learning.autograd import LogProbability
        from mln.learning.optimiser import minimise

        if not (0 <= l1 < math.inf and 0 <= l2 < math.inf):
            raise InputError("a penalty is negative or not finite; give l1 and l2 as numbers, 0 or more")
        parameters, weights = self.parameters, self.unfitted(anchored)
        centre = torch.from_numpy(weights[parameters.free])

        def loss(shift: torch.Tensor) -> torch.Tensor:
            return -LogProbability.apply(centre + shift, None, self.objective, parameters, weights)

        first = torch.from_numpy((parameters.initial if start is None else start)[parameters.free]) - centre
        curvature = torch.from_numpy(parameters.curvature[parameters.free])
        if self.objective.sampled:
            from mln.learning.sampled import SampledFit

            fit = SampledFit(self.objective, parameters, weights, l1, l2)
            minimum = fit.run(first.numpy(), max_iterations, seed, progress)
            if not (l1 or l2):
                self._require_finite(
                    lambda far: fit.rise(minimum.point.numpy(), far.numpy()), minimum.point, 0.0
                )
        else:
            minimum = minimise(
                loss, first, curvature, l1, l2, max_iterations, tolerance,
                lambda iteration, value: progress(f"iteration {iteration}, objective {-value:.6g}"),
            )  # fmt: skip
            if not (l1 or l2):
                self._require_finite(loss, minimum.point, minimum.value)
        weights[parameters.free] = (centre + minimum.point).numpy()
        formulas = formula_reports(self.network, parameters, weights)
        value = minimum.penalty - minimum.value
        return weights, FitReport(
            self.name, value, minimum.penalty, minimum.iterations, minimum.converged, formulas
        )

    def _require_finite(self, loss: Callable[[Any], Any], point: Any, value: float) -> None:
        """Refuse weights that would do no worse if they were much larger, alone or together."""
        suspects = [
            int(at)
            for at in point.abs().argsort(descending=True)[:MAX_SUSPECTS]
            if abs(point[at]) > SUSPECT_WEIGHT
        ]
        for positions in [*([at] for at in suspects), suspects, slice(None)] if suspects else ():
            farther = point.clone()
            farther[positions] *= 3
            if float(loss(farther)) <= value:
                at = self.parameters.free[positions[0] if isinstance(positions, list) else suspects[0]]
                template = self.parameters.blocks[
                    self.parameters.cuts.searchsorted(at, side="right") - 1
                ].template
                problem = f"the weight of `{template.text}` has no finite optimum in this data"
                raise template.place.error(
                    f"{problem}; add a penalty (--l1 or --l2), or make the formula hard"
                )

    def source(self, weights: np.ndarray) -> Source:
        """The model's text with these weights."""
        network, parameters = self.network, self.parameters
        editor = Editor(network.program)
        learnable = parameters.split(parameters.learnable)
        for block, values, mask in zip(parameters.blocks, parameters.split(weights), learnable, strict=True):
            if not (block.template.hard or block.template.fixed):
                _write_block(editor, network, block, values.ravel(), mask.ravel())
        for type_name in _query_domains(network):
            vocabulary = network.vocabularies[type_name]
            editor.declare(type_name, vocabulary.keys(range(len(vocabulary))))
        return editor.source()


def _write_block(
    editor: Editor, network: Network, block: WeightBlock, values: np.ndarray, learnable: np.ndarray
) -> None:
    template, statement, instances = block.template, block.template.statement, block.template.instances
    if not template.listed_only:
        editor.reweigh(template, 0.0 if template.parameters else values[0])
    if not template.parameters:
        return
    unwritten = np.where(learnable, values, 0.0)
    for index, cell in zip(instances.lines.tolist(), block.cells.tolist(), strict=True):
        if unwritten[cell] or (template.listed_only and learnable[cell]):
            editor.set_weight(index, unwritten[cell])
            unwritten[cell] = 0
        elif learnable[cell]:
            editor.remove(index)
    cells = np.flatnonzero(unwritten)
    codes, types = block.codes(cells), template.typed.types
    spellings = [network.vocabularies[types[name]].spellings(codes[name]) for name in template.parameters]
    order = sorted(range(len(cells)), key=list(zip(*spellings, strict=True)).__getitem__)
    lines = instance_lines(template, spellings, unwritten[cells].tolist())
    editor.insert(
        max([statement.last, *instances.lines[-1:].tolist()]), [lines[position] for position in order]
    )


def _query_domains(network: Network) -> list[str]:
    """The types that new evidence may not supply: kinds, and the + arguments of query atoms."""
    program, query = network.program, network.worlds[0].assumptions.query
    declared = [program.declarations[name] for name in network.worlds[0].atoms]
    types = [one.types[position] for one in declared for position in one.exclusive]
    for template in program.templates:
        for atom in leaves(template.typed.formula):
            if isinstance(atom, Atom) and atom.predicate in query:
                names = [term.name for term in atom.arguments if isinstance(term, Variable)]
                types += [template.typed.types[name] for name in names if name in template.parameters]
    return list(dict.fromkeys(types))
