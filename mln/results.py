"""Answers to queries, as frames or as lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mln.grounding.frames import argument_columns
from mln.grounding.network import Network
from mln.inference.dispatch import METHODS, Estimate, Solution
from mln.language.constants import sort_key
from mln.queries import Query

if TYPE_CHECKING:
    import polars as pl


class Answer(NamedTuple):
    atom: str
    probability: float
    method: str
    standard_error: float


def spelt_in_order(network: Network, query: Query, codes: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The atoms as text, sorted by their constants, and the order that sorts them."""
    declared, ranks = network.program.declarations[query.predicate], []
    for type_name, column in zip(declared.types, codes, strict=True):
        distinct, inverse = np.unique(column, return_inverse=True)
        keys = network.vocabularies[type_name].keys(distinct)
        ranks.append(np.argsort(sorted(range(len(keys)), key=list(map(sort_key, keys)).__getitem__))[inverse])
    order = np.lexsort(ranks[::-1]) if ranks else np.arange(codes.shape[1])
    return query.spell(declared, codes[:, order], network.vocabularies), order


class _Answers(Mapping[str, "pl.DataFrame"]):
    def __init__(self, network: Network, queries: dict[str, Query], notes: list[str]) -> None:
        self._network, self._queries = network, queries
        self.notes = notes  # what the user should know of this answer

    def __iter__(self) -> Iterator[str]:
        return iter(self._queries)

    def __len__(self) -> int:
        return len(self._queries)

    def __repr__(self) -> str:
        return "\n".join(f"{query}\n{frame}" for query, frame in self.items())

    @property
    def is_settled(self) -> bool:
        """Whether the evidence gives the truth of some atom of the queries."""
        world = self._network.worlds[0]
        return any(
            len(query.matches(self._network, world.listing(query.predicate).atoms.columns))
            for query in self._queries.values()
        )


class Marginals(_Answers):
    """For each query, a frame of its open atoms: their arguments, then ``probability``."""

    def __init__(
        self, network: Network, queries: dict[str, Query], estimate: Estimate, notes: list[str]
    ) -> None:
        super().__init__(network, queries, [*notes, *estimate.notes])
        self._estimate = estimate

    def __getitem__(self, query: str) -> pl.DataFrame:
        return self.frame(query)

    def frame(self, query: str, details: bool = False) -> pl.DataFrame:
        """With ``details``, also each atom's ``method`` and ``standard_error``."""
        import polars as pl

        asked = self._queries[query]
        codes, states = asked.atoms(self._network)
        columns = argument_columns(
            self._network.worlds[0].column_names(asked.predicate), codes, self._network.vocabularies
        )
        columns.append(pl.Series("probability", self._estimate.probability[states]))
        if details:
            columns.append(pl.Series("method", METHODS, pl.Enum(METHODS)).gather(self._methods(states)))
            columns.append(
                pl.Series("standard_error", self._estimate.standard_error[states], nan_to_null=True)
            )
        return pl.DataFrame(columns)

    def _methods(self, states: np.ndarray) -> np.ndarray:
        return self._estimate.method[
            self._network.graph.variables.start.searchsorted(states, side="right") - 1
        ]

    def answers(self) -> list[Answer]:
        """Every atom as files spell it, query by query, sorted by its constants."""
        answers: dict[str, Answer] = {}
        for query in self._queries.values():
            codes, states = query.atoms(self._network)
            atoms, order = spelt_in_order(self._network, query, codes)
            states = states[order]
            methods = [METHODS[number] for number in self._methods(states).tolist()]
            probability, error = (column[states].tolist() for column in self._estimate[:2])
            answers.update(zip(atoms, map(Answer, atoms, probability, methods, error), strict=True))
        return list(answers.values())

    def probabilities(self) -> dict[str, float]:
        """``{"Smokes(Bob)": 0.31, ...}``"""
        return {answer.atom: answer.probability for answer in self.answers()}


class MostProbable(_Answers):
    """The most probable world: for each query, a frame of the open atoms that are true in it."""

    def __init__(
        self, network: Network, queries: dict[str, Query], solution: Solution, notes: list[str]
    ) -> None:
        super().__init__(network, queries, [*notes, *solution.notes])
        self._is_true = np.zeros(network.graph.state_count, bool)
        self._is_true[solution.state] = True
        self.cost, self.gap, self.optimal = solution.cost, solution.gap, solution.optimal

    def __getitem__(self, query: str) -> pl.DataFrame:
        import polars as pl

        asked, network = self._queries[query], self._network
        codes, states = asked.atoms(network)
        names, is_true = network.worlds[0].column_names(asked.predicate), self._is_true[states]
        columns = argument_columns(names, codes[:, is_true], network.vocabularies)
        return pl.DataFrame(columns, height=None if columns else int(is_true.sum()))

    def truths(self) -> dict[str, bool]:
        """``{"Smokes(Bob)": False, ...}``, for every open atom."""
        truths: dict[str, bool] = {}
        for query in self._queries.values():
            codes, states = query.atoms(self._network)
            atoms, order = spelt_in_order(self._network, query, codes)
            truths.update(zip(atoms, self._is_true[states[order]].tolist(), strict=True))
        return truths
