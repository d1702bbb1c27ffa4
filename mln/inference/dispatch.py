"""Choosing a method for each component of a ground network.

Each method is imported when first needed, so a model that elimination solves compiles nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.grounding.graph import Factors
from mln.grounding.network import Network
from mln.inference.exact import LARGEST_CLIQUE, Elimination
from mln.inference.pieces import Impossible, Piece
from mln.inference.scopes import Scopes

METHODS = ("auto", "exact", "gibbs", "mcsat", "bp")
AUTO_CLIQUE = 1 << 22
ENTRIES_PER_STATE = 2048  # Up to this, eliminating a component is no slower than sampling it.
SPARE_ENTRIES = 1 << 26  # For the cheapest components beyond that: about a second in all.
SPARE_MAP_ENTRIES = 1 << 22  # Fewer, since HiGHS is exact too.
MAX_SAMPLES = 10**8


class Settings(NamedTuple):
    method: str = "auto"
    samples: int = 1000  # sweeps of all chains together; for bp, the most passes
    seed: int = 0
    time_limit: float = 30.0  # seconds that HiGHS may take

    def check(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"there is no method {self.method!r}; choose from {', '.join(METHODS)}")
        if not 1 <= self.samples <= MAX_SAMPLES:
            raise InputError(f"{self.samples} samples cannot be drawn; ask for 1 to {MAX_SAMPLES:,}")
        if self.seed < 0:
            raise InputError("the seed is negative; give 0 or more")
        if not self.time_limit >= 0:
            raise InputError(f"the time limit is {self.time_limit}; give a number of seconds, 0 or more")


class Estimate(NamedTuple):
    probability: np.ndarray  # state -> marginal probability
    standard_error: np.ndarray  # state -> 0 where exact, NaN where a method has no estimate of it
    method: np.ndarray  # variable -> position in METHODS of the method that answered
    notes: list[str]  # what the user should know of this answer


class Solution(NamedTuple):
    state: np.ndarray  # variable -> its state
    cost: (
        float  # over the ground formulas that evidence leaves open, their best weight less their present one
    )
    gap: float  # no world costs less than cost - gap
    optimal: bool
    notes: list[str]


@contextmanager
def naming_contradictions(network: Network) -> Iterator[None]:
    try:
        yield
    except Impossible as error:
        if error.proven:
            raise network.contradiction(error.variables) from None
        problem = f"no values of {_tied(network, error.variables)} were found that satisfy the hard formulas"
        advice = "raise the time limit, or give a formula a weight"
        raise InputError(f"{problem}; {advice}", network.program.name) from None


def _tied(network: Network, variables: np.ndarray) -> str:
    return f"the {len(variables):,} variables tied to {network.variable_names(variables[:1])[0]}"


def narrow(elimination: Elimination, spare: float) -> None:
    """Leave to other methods the components that would take elimination longer."""
    sizes = np.diff(elimination.graph.variables.start)
    excess = elimination.plan.cost - ENTRIES_PER_STATE * np.bincount(elimination.plan.component_of, sizes)
    costly = np.flatnonzero(excess > 0)
    costly = costly[excess[costly].argsort(kind="stable")]
    elimination.is_cheap[costly[excess[costly].cumsum() > spare]] = False


def marginals(network: Network, settings: Settings, with_auxiliaries: bool = False) -> Estimate:
    """Auxiliary variables' probabilities mean something only ``with_auxiliaries``, which mixes slower."""
    settings.check()
    graph, potentials = network.graph, network.potentials()
    largest = {"auto": AUTO_CLIQUE, "exact": LARGEST_CLIQUE}.get(settings.method, 0)
    elimination = Elimination(graph, len(network.tables), largest)
    if settings.method == "auto":
        narrow(elimination, SPARE_ENTRIES)
    component_of, is_wide = elimination.component_of, ~elimination.is_cheap
    if settings.method == "exact" and is_wide.any():
        problem = _tied(network, np.flatnonzero(component_of == is_wide.argmax()))
        advice = "use the method auto, which samples them"
        raise InputError(f"{problem} are too entangled for exact inference; {advice}", network.program.name)
    probability = np.zeros(graph.state_count)
    if not is_wide.all():
        values, probability, _ = elimination.run(potentials)
        if np.isneginf(values).any():
            raise network.contradiction(np.flatnonzero(component_of == values.argmin()))
    method = np.full(graph.variable_count, METHODS.index("exact"), np.int8)
    estimate = Estimate(probability, np.zeros(graph.state_count), method, [])
    if is_wide.any():
        with naming_contradictions(network):
            piece = Piece.whole(Scopes.of(graph, potentials), component_of).only(is_wide)
            piece.require_states()
            if piece.members[-1] >= network.first_auxiliary and not with_auxiliaries:
                from mln.inference.gates import without_small_circuits

                first_gate = int(piece.members.searchsorted(network.first_auxiliary))
                piece = piece._replace(scopes=without_small_circuits(piece.scopes, first_gate))
            (_propagate if settings.method == "bp" else _sample)(network, piece, settings, estimate)
    return estimate


def _propagate(network: Network, piece: Piece, settings: Settings, estimate: Estimate) -> None:
    from mln.inference.propagation import TOLERANCE, propagate

    probability, change = propagate(piece.scopes, settings.samples)
    world = piece.scopes.best_states(probability)
    if piece.scopes.log_weight(world) == -np.inf:  # Messages do not notice every contradiction.
        from mln.inference.sampling import Sampler

        Sampler(piece, False, settings.time_limit).begin(np.random.default_rng(settings.seed), world)
    estimate.probability[piece.states], estimate.standard_error[piece.states] = probability, np.nan
    estimate.method[piece.members] = METHODS.index("bp")
    if change > TOLERANCE:
        problem = f"belief propagation still moved by {change:.2g} after {settings.samples:,} passes"
        estimate.notes.append(f"warning: {problem}; use the method auto")
    else:
        estimate.notes.append("belief propagation converged; where formulas form loops, its error is unknown")


def _sample(network: Network, piece: Piece, settings: Settings, estimate: Estimate) -> None:
    """``auto`` runs Gibbs where every factor is mild; MC-SAT elsewhere, and where Gibbs' chains disagree."""
    from mln.inference.sampling import Sampler, is_stiff

    is_auto, start = settings.method == "auto", network.graph.variables.start
    needs_slices = np.full(piece.component_of.max() + 1, settings.method == "mcsat")
    if is_auto:
        needs_slices = is_stiff(piece)
    is_doubted = np.zeros(network.graph.variable_count, bool)
    for name, slices in (("gibbs", False), ("mcsat", True)):
        if not (needs_slices == slices).any():
            continue
        part = piece.only(needs_slices == slices)
        sample = Sampler(part, slices, settings.time_limit).marginals(settings.samples, settings.seed)
        estimate.probability[part.states] = sample.probability
        estimate.standard_error[part.states] = sample.standard_error
        estimate.method[part.members], is_doubted[part.members] = METHODS.index(name), sample.disagrees
        needs_slices[piece.component_of[is_doubted[piece.members]]] |= is_auto

    atoms = piece.members[piece.members < network.first_auxiliary]
    errors = np.maximum.reduceat(estimate.standard_error, start[:-1])
    names = " and ".join(METHODS[number] for number in np.unique(estimate.method[atoms]))
    largest = f"the largest standard error is {errors[atoms].max():.2g}"
    estimate.notes.append(f"sampled {len(atoms):,} variables by {names}; {largest}")
    if len(doubted := atoms[is_doubted[atoms]]):
        (worst,) = network.variable_names(doubted[[errors[doubted].argmax()]])
        problem = f"the chains disagree on {len(doubted):,} variables, most on {worst}"
        advice = "use the method mcsat" if settings.method == "gibbs" else "draw more samples"
        estimate.notes.append(f"warning: {problem}, so those probabilities are rough; {advice}")


def most_probable(network: Network, settings: Settings) -> Solution:
    """Elimination where it is cheap, then HiGHS within the time limit, then local search."""
    from mln.inference.decoding import decode

    settings.check()
    graph, potentials = network.graph, network.potentials()
    elimination = Elimination(graph, len(network.tables))
    narrow(elimination, SPARE_MAP_ENTRIES)
    whole = Piece.whole(Scopes.of(graph, potentials), elimination.component_of)
    state, gap, unproven = decode(elimination, potentials), 0.0, 0
    with naming_contradictions(network):
        is_broken = elimination.is_cheap & (whole.scopes.log_weights(state, whole.component_of) == -np.inf)
        if is_broken.any():
            raise Impossible(np.flatnonzero(whole.component_of == is_broken.argmax()))
        if not elimination.is_cheap.all():
            from mln.inference.optimum import best_worlds

            wide = whole.only(~elimination.is_cheap)
            wide.require_states()
            found, gaps = best_worlds(wide, settings.time_limit, settings.seed)
            state[wide.members] = wide.states[found]
            gap, unproven = float(gaps.sum()), int(np.count_nonzero(gaps[wide.component_of]))
    cost = max(0.0, _ceiling(network, whole.scopes) - whole.scopes.log_weight(state))
    note = f"cost {cost:,.2f}, proven optimal"
    if unproven:
        share = f"at most {gap:,.2f} above the optimum ({gap / cost:.2%} of the cost)"
        advice = (
            f"a time limit above {settings.time_limit:g} s may settle the {unproven:,} variables in doubt"
        )
        note = f"cost {cost:,.2f}, not proven optimal: {share}; {advice}"
    return Solution(state, cost, gap, not unproven, [note])


def _ceiling(network: Network, scopes: Scopes) -> float:
    """The log weight of a world in which every ground formula, and all soft evidence, had its way.

    Formulas that evidence reduces to the same literal count as one, with their weights summed, as in
    Alchemy and Tuffy, so that costs compare with theirs.
    """
    (variable, offset, stride, scale), (start, value) = network.graph.terms, network.graph.variables
    is_literal = np.diff(start)[variable] == 2
    false, true = (offset + stride * value[start[variable] + digit * is_literal] for digit in (0, 1))
    truth = network.weights.fill([np.ones_like(block.values) for block in network.weights.blocks])
    literal = 2 * variable + (truth[true] > truth[false])
    sums = (np.bincount(literal, np.where(is_literal, scale * scopes.tables[at], 0)) for at in (false, true))
    singles = Factors(np.arange(len(scale) + 1, dtype=np.int32), variable, stride, offset, scale)
    others = scopes._replace(factors=singles, first_clause=len(scale)).extremes()[1][~is_literal]
    prior = network.prior[scopes.best_states(network.prior)]
    return float(sum(part.sum() for part in (np.maximum(*sums), others, prior, scopes.extremes()[1])))
