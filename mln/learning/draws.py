"""Expected counts from sampled worlds, for a part too wide to sum over."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mln.compiled import in_threads
from mln.grounding.graph import Potentials, count_terms
from mln.grounding.network import Network
from mln.grounding.subgraph import Subgraph
from mln.inference.dispatch import Settings, naming_contradictions
from mln.inference.pieces import Piece
from mln.inference.sampling import Sampler
from mln.inference.scopes import Scopes

CHAINS, DRAWS = 4, 16  # Draws of each chain, for one estimate.
SETTLING, SPACING = 20, 3  # Sweeps before the first draw, and between draws.


class SampledPart:
    """Every estimate starts its chains at the training data: contrastive divergence (Hinton 2002), run long.

    Chains kept between steps would be unbiased in the limit, but one that a bad step tips into a
    frozen phase, such as all atoms true, stays there and misleads every later step.
    """

    def __init__(
        self,
        network: Network,
        copy: Subgraph,
        member: np.ndarray,
        component_of: np.ndarray,
        coefficients: np.ndarray,
    ) -> None:
        self.network, self.copy, self.member, self.component_of = network, copy, member, component_of
        self.coefficient = coefficients[component_of]  # variable -> what its log Z counts for
        self.random = np.random.default_rng(0)

    def draws(self, whole: Potentials) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
        """For each sampled world, times the coefficients: its log weight, and the derivatives of that
        in the network's unary potentials and in the tables."""
        copy, scopes = self.copy, Scopes.of(self.copy.graph, self.copy.potentials(whole))
        piece = Piece(scopes, self.component_of, self.member, copy.states)
        sampler = Sampler(piece, True, Settings().time_limit)

        observed = scopes.best_states(np.where(scopes.unary > -np.inf, self.network.allowed[copy.states], -1))

        def run(random: np.random.Generator) -> list[np.ndarray]:
            chain, worlds = sampler.begin(random, observed), []
            for sweeps in (SETTLING, *[SPACING] * (DRAWS - 1)):
                sampler.run(chain, random, np.ones(sweeps))
                worlds.append(chain.state.copy())
            return worlds

        with naming_contradictions(self.network):
            piece.require_states()
            runs = in_threads(run, self.random.spawn(CHAINS))
        scales = scopes.factors.scale * self.coefficient[scopes.anchors()]
        for state in (state for worlds in runs for state in worlds):
            counts, mass = scopes.counts(state, scales), np.zeros(len(scopes.unary))
            value = self.coefficient @ scopes.unary[state] + counts[counts != 0] @ scopes.tables[counts != 0]
            mass[state] = self.coefficient
            count_terms(copy.graph.variables, copy.graph.terms, mass, counts)
            yield float(value), np.bincount(copy.states, mass, len(whole.unary)), counts

    def add_means(self, whole: Potentials, mass: np.ndarray, counts: np.ndarray) -> float:
        """Add the derivatives of log Z. Its value is unknown, so the mean log weight stands in."""
        total, share = 0.0, 1 / (CHAINS * DRAWS)
        for value, own_mass, own_counts in self.draws(whole):
            total += share * value
            mass += share * own_mass
            counts += share * own_counts
        return total
