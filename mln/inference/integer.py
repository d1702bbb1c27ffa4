"""The best world of a wide component, by integer programming with HiGHS.

Cutting-plane inference (Riedel 2008): a factor enters the program only once a solution pays for it.
Most never do, and every program on the way bounds the optimum. The rounds use the linear relaxation,
warm-started, for as long as it turns up factors, and branch only if it then is fractional.
"""

from __future__ import annotations

import time
from typing import NamedTuple

import highspy
import numpy as np

from mln.grounding.graph import indices, owners, starts
from mln.inference.pieces import Impossible, Piece
from mln.inference.rows import Rows, cell_counts, factor_rows
from mln.inference.scopes import Scopes

TOLERANCE = 1e-6  # HiGHS's own for integers and gaps.
MAX_TERMS = 10_000_000  # A larger program takes gigabytes, and is not solved in minutes.
ROUNDINGS = 4  # Random roundings of a fractional solution, to meet the factors that branching will need.
MAX_ROUNDED_ROUNDS = 5  # After so many, the relaxation is unlikely to turn integral.
LEAST_PATIENCE = 10.0  # Seconds. Without any possible world there is no answer, whatever the limit.
Status = highspy.HighsModelStatus


class Attempt(NamedTuple):
    state: np.ndarray  # the best world seen; it may break hard formulas if no other was
    bound: float  # no world has a higher log weight; -inf if there is none
    optimal: bool


class Program:
    """A two-state variable has one column, x for its second state and 1 - x for its first."""

    def __init__(self, scopes: Scopes) -> None:
        self.scopes, (_, self.high) = scopes, scopes.extremes()
        start, owner = scopes.variables.start, owners(scopes.variables.start)
        sizes = np.diff(start)
        self.is_flipped = (sizes == 2)[owner] & (np.arange(len(owner)) == start[owner])
        self.column, self.width = starts(~self.is_flipped)[:-1], int((~self.is_flipped).sum())
        self.is_added, self.cells = np.zeros(len(self.high), bool), cell_counts(scopes)

        self.highs = highspy.Highs()
        for option, setting in {"output_flag": False, "mip_rel_gap": 0.0, "mip_abs_gap": TOLERANCE}.items():
            self.highs.setOptionValue(option, setting)
        is_ruled_out = scopes.unary == -np.inf
        unary = np.where(is_ruled_out, 0.0, scopes.unary)
        self.ceiling = float(self.high.sum() + unary[self.is_flipped].sum())  # log weight = this - cost
        self._add_columns(np.bincount(self.column, np.where(self.is_flipped, unary, -unary)))
        states, nothing = np.flatnonzero((sizes != 2)[owner]), (indices(), indices())
        ones = np.ones((sizes != 2).sum())
        self._add(Rows(ones, ones, (starts(sizes != 2)[owner[states]], states), nothing, 0.0, np.empty(0)))
        states = np.flatnonzero(is_ruled_out)
        zeros = np.zeros(len(states))
        self._add(Rows(zeros, zeros, (np.arange(len(states)), states), nothing, 0.0, np.empty(0)))

    def _add_columns(self, cost: np.ndarray) -> None:
        count, is_finite = len(cost), cost < np.inf
        cost, high = np.where(is_finite, cost, 0.0), is_finite.astype(float)
        self.highs.addCols(count, cost, np.zeros(count), high, 0, indices(), indices(), np.empty(0))

    def _add(self, rows: Rows) -> None:
        if not (count := len(rows.low)):
            return
        (row, state), (extra_row, extra) = rows.states, rows.extras
        constant = np.bincount(row, self.is_flipped[state], count)
        column = np.concatenate([self.column[state], self.highs.getNumCol() + extra])
        coefficient = np.concatenate([1.0 - 2 * self.is_flipped[state], np.full(len(extra), rows.sign)])
        cells, cell = np.unique(
            np.concatenate([row, extra_row]).astype(np.int64) << 32 | column, return_inverse=True
        )
        start = starts(np.bincount(cells >> 32, minlength=count))[:-1]
        matrix = start, (cells & 0xFFFFFFFF).astype(np.int32), np.bincount(cell, coefficient).astype(float)
        self._add_columns(rows.cost)
        self.highs.addRows(count, rows.low - constant, rows.high - constant, len(cells), *matrix)

    def paid_in(self, state: np.ndarray) -> np.ndarray:
        """Which factors outside the program a world pays for."""
        return (self.scopes.factor_weights(state) < self.high) & ~self.is_added

    def admit(self, is_new: np.ndarray) -> bool:
        """Add factors, unless the program would grow too large."""
        if self.cells[self.is_added | is_new].sum() > MAX_TERMS:
            return False
        self.is_added |= is_new
        for rows in factor_rows(self.scopes, np.flatnonzero(is_new), self.high):
            self._add(rows)
        return True

    def require_integers(self) -> None:
        self.highs.changeColsIntegrality(
            self.width, np.arange(self.width, dtype=np.int32), np.ones(self.width, np.uint8)
        )

    def run(self, seconds: float, is_integer: bool) -> tuple[Status, float, np.ndarray | None]:
        """The status, a bound on the log weight, and each state's x_s if there is a solution."""
        # HiGHS times a relaxation from its first run, and branching from this one.
        self.highs.setOptionValue("time_limit", seconds + (0 if is_integer else self.highs.getRunTime()))
        self.highs.run()
        status, info = self.highs.getModelStatus(), self.highs.getInfo()
        least = info.objective_function_value if status == Status.kOptimal else -np.inf
        if is_integer and status == Status.kTimeLimit:
            least = info.mip_dual_bound
        if info.primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
            return status, self.ceiling - least, None
        x = np.array(self.highs.getSolution().col_value[: self.width])[self.column]
        return status, self.ceiling - least, np.where(self.is_flipped, 1 - x, x)


def solve(scopes: Scopes, seconds: float) -> Attempt:
    deadline, program, random = time.monotonic() + seconds, Program(scopes), np.random.default_rng(0)
    best = scopes.best_states(scopes.unary)
    value, bound = scopes.log_weight(best), float(scopes.unary[best].sum() + program.high.sum())
    is_new, is_integer, relaxed_rounds = program.paid_in(best), False, 0
    while bound > value + TOLERANCE and time.monotonic() < deadline and program.admit(is_new):
        status, new_bound, x = program.run(max(0.0, deadline - time.monotonic()), is_integer)
        if status == Status.kInfeasible:
            return Attempt(best, -np.inf, True)
        bound = min(bound, new_bound)
        if x is None:
            break
        state = scopes.best_states(x)
        if (new_value := scopes.log_weight(state)) > value:
            best, value = state, new_value
        if status != Status.kOptimal:
            break
        if (is_new := program.paid_in(state)).any():
            continue
        if is_integer or np.abs(x - x.round()).max() <= TOLERANCE:
            return Attempt(best, value, True)
        for _ in range(ROUNDINGS):
            is_new |= program.paid_in(scopes.best_states(x.round(6) / random.exponential(size=len(x))))
        relaxed_rounds += 1
        if is_integer := not is_new.any() or relaxed_rounds > MAX_ROUNDED_ROUNDS:
            program.require_integers()
    return Attempt(best, max(bound, value), bound <= value + TOLERANCE)


def possible_world(piece: Piece, state: np.ndarray, seconds: float) -> np.ndarray:
    """``state``, with each component that breaks a hard formula replaced by a world that does not."""
    deadline, state, scopes = time.monotonic() + max(seconds, LEAST_PATIENCE), state.copy(), piece.scopes
    unary, tables = (np.where(weights == -np.inf, weights, 0.0) for weights in (scopes.unary, scopes.tables))
    hard = Piece.whole(scopes._replace(unary=unary, tables=tables), piece.component_of)
    for part in hard.split(scopes.log_weights(state, piece.component_of) == -np.inf):
        attempt = solve(part.scopes, deadline - time.monotonic())
        if part.scopes.log_weight(attempt.state) == -np.inf:
            raise Impossible(piece.members[part.members], attempt.optimal)
        state[part.members] = part.states[attempt.state]
    return state
