"""A Markov logic network as a layer on top of any PyTorch network."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import torch

from mln.errors import InputError
from mln.grounding.evidence import Evidence
from mln.grounding.frames import argument_columns
from mln.learning.autograd import LogProbability
from mln.learning.objective import Objective
from mln.learning.training import Learner

if TYPE_CHECKING:
    from mln.model import Model
    from mln.results import Marginals


class MarkovLogic(torch.nn.Module):
    """The objective of the training worlds, differentiable in the formulas' weights and in atoms' scores.

    A score is added to the log weight of every world in which its atom is true. Get one from
    :meth:`mln.Training.module`.
    """

    def __init__(self, learner: Learner, model_with: Callable[[np.ndarray], Model]) -> None:
        super().__init__()
        self._learner, self._model_with = learner, model_with
        shared = learner.objective
        self._objective = Objective(shared.network, shared.name, shared.world_weights, merge_alike=False)
        self._all_weights = learner.parameters.initial.copy()
        self.weights = torch.nn.Parameter(torch.from_numpy(self._all_weights[learner.parameters.free]))

    def _open_atoms(self, predicate: str) -> list[tuple[np.ndarray, np.ndarray]]:
        network = self._learner.network
        if predicate not in network.worlds[0].atoms:
            raise InputError(f"{predicate} has no variables to score; add it to the query")
        return [network.open_atoms(predicate, world) for world in range(len(network.worlds))]

    def atoms(self, predicate: str) -> pl.DataFrame:
        """The atoms that :meth:`forward` takes scores for, in order: their arguments, then ``world``."""
        worlds, codes = self._learner.network.worlds, [codes for codes, _ in self._open_atoms(predicate)]
        columns = argument_columns(
            worlds[0].column_names(predicate), np.concatenate(codes, axis=1), worlds[0].vocabularies
        )
        world = np.repeat(np.arange(len(codes)), [part.shape[1] for part in codes])
        return pl.DataFrame([*columns, pl.Series("world", world)])

    def forward(self, scores: Mapping[str, torch.Tensor] | None = None) -> torch.Tensor:
        """The log (pseudo-)likelihood, to be maximised, given one score for each row of :meth:`atoms`."""
        learner = self._learner
        unary = self.weights.new_zeros(learner.network.graph.state_count)
        for predicate, given in (scores or {}).items():
            states = torch.from_numpy(np.concatenate([states for _, states in self._open_atoms(predicate)]))
            if given.numel() != len(states):
                counts = f"{predicate} has {len(states)} atoms and {given.numel()} scores"
                raise InputError(f"{counts}; give one for each row of atoms({predicate!r})")
            unary = unary.index_add(0, states.to(unary.device), given.reshape(-1).to(unary))
        return LogProbability.apply(
            self.weights, unary, self._objective, learner.parameters, self._all_weights
        )

    def model(self) -> Model:
        """The formulas with their present weights."""
        self._all_weights[self._learner.parameters.free] = self.weights.detach().cpu().numpy()
        return self._model_with(self._all_weights)

    @torch.no_grad()
    def infer(
        self,
        evidence: Evidence,
        scores: Mapping[str, Callable[[pl.DataFrame], Any]] | None = None,
        **options: Any,
    ) -> Marginals:
        """Marginals on new evidence; each function scores a frame of its predicate's open atoms."""
        on_host = {
            name: lambda atoms, f=f: torch.as_tensor(f(atoms)).cpu().numpy()
            for name, f in (scores or {}).items()
        }
        query = self._learner.network.worlds[0].assumptions.query
        return self.model().infer(evidence, query, scores=on_host, **options)
