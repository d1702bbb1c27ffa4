"""Answers to queries, as frames or as lines of text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mln.grounding.frames import decode_column
from mln.grounding.network import Network
from mln.inference.dispatch import METHODS, Estimate
from mln.language.constants import sort_key
from mln.queries import Query

if TYPE_CHECKING:
    import polars as pl


class Answer(NamedTuple):
    atom: str
    probability: float
    method: str
    standard_error: float


def argument_columns(network: Network, predicate: str, codes: np.ndarray, world: int = 0) -> list[pl.Series]:
    """Named as in the caller's table, or else by type."""
    listing = network.worlds[world].listing(predicate)
    types, seen, columns = listing.declaration.types, Counter(["probability", "standard_error", "method"]), []
    for name, type_name, column in zip(listing.names or types, types, codes, strict=True):
        seen[name] += 1
        unique = name if seen[name] == 1 else f"{name}_{seen[name]}"
        columns.append(decode_column(unique, column, network.vocabularies[type_name]))
    return columns


def spelt_in_order(network: Network, query: Query, codes: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The atoms as text, sorted by their constants, and the order that sorts them."""
    declared, ranks = network.program.declarations[query.predicate], []
    for type_name, column in zip(declared.types, codes, strict=True):
        distinct, inverse = np.unique(column, return_inverse=True)
        keys = network.vocabularies[type_name].keys(distinct)
        ranks.append(np.argsort(sorted(range(len(keys)), key=list(map(sort_key, keys)).__getitem__))[inverse])
    order = np.lexsort(ranks[::-1]) if ranks else np.arange(codes.shape[1])
    return query.spell(declared, codes[:, order], network.vocabularies), order


class Marginals(Mapping[str, "pl.DataFrame"]):
    """For each query, a frame of the atoms that evidence leaves open: their arguments, then ``probability``."""

    def __init__(
        self, network: Network, queries: dict[str, Query], estimate: Estimate, notes: list[str]
    ) -> None:
        self._network, self._queries, self._estimate = network, queries, estimate
        self.notes = [*notes, *estimate.notes]

    def __iter__(self) -> Iterator[str]:
        return iter(self._queries)

    def __len__(self) -> int:
        return len(self._queries)

    def __getitem__(self, query: str) -> pl.DataFrame:
        return self.frame(query)

    def frame(self, query: str, details: bool = False) -> pl.DataFrame:
        """With ``details``, also each atom's ``method`` and ``standard_error``."""
        import polars as pl

        asked = self._queries[query]
        codes, states = asked.atoms(self._network)
        columns = argument_columns(self._network, asked.predicate, codes)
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

    def __repr__(self) -> str:
        return "\n".join(f"{query}\n{frame}" for query, frame in self.items())
