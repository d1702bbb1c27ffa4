"""What a fit did."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mln.grounding.network import Network
from mln.learning.parameters import Parameters

ADDED_LINE = 0  # The line number of a unit formula that learning added.


class FormulaReport(NamedTuple):
    line: int | None
    text: str
    support: int  # groundings that the objective depends on; 0 if the formula never fires
    weight_count: int  # one, or a + formula's instances that the data touches
    nonzero: int
    weight: float  # the one of largest size; inf for a hard formula


@dataclass(frozen=True)
class FitReport:
    objective: str
    value: float  # of the objective, before the penalty; NaN where its gradient was sampled
    penalty: float
    iterations: int
    converged: bool
    formulas: list[FormulaReport]

    @property
    def weight_count(self) -> int:
        return sum(formula.weight_count for formula in self.formulas)

    @property
    def nonzero(self) -> int:
        return sum(formula.nonzero for formula in self.formulas)

    def __str__(self) -> str:
        lines = [f"{'line':>6} {'support':>11} {'non-zero':>17} {'weight':>10}  formula"]
        for line, text, support, count, nonzero, weight in self.formulas:
            shown = "hard" if weight == np.inf else f"{weight:.4g}"
            supported = f"{support:,}" if support or weight == np.inf else "unsupported"
            lines.append(
                f"{line or 'added':>6} {supported:>11} {f'{nonzero:,} of {count:,}':>17} {shown:>10}  {text}"
            )
        ending = "converged" if self.converged else "not converged"
        zeros = f"{self.weight_count - self.nonzero:,} of {self.weight_count:,} weights are zero"
        value = "by sampled gradients" if np.isnan(self.value) else f"{self.value:.6g}"
        summary = f"{self.objective} {value}, penalty {self.penalty:.6g}"
        return "\n".join([*lines, f"{summary}; {ending} after {self.iterations} iterations; {zeros}"])


def formula_reports(network: Network, parameters: Parameters, weights: np.ndarray) -> list[FormulaReport]:
    reports = []
    for block, values, curvature in zip(
        parameters.blocks, *map(parameters.split, (weights, parameters.curvature)), strict=True
    ):
        template = block.template
        support = network.counts[template] if curvature.any() else 0
        if template.hard:
            reports.append(FormulaReport(template.place.line, template.text, support, 0, 0, np.inf))
            continue
        count = int(((curvature > 0) | (values != 0)).sum()) if template.parameters else 1
        largest = float(values.flat[np.abs(values).argmax()]) if values.size else 0.0
        nonzero = int(np.count_nonzero(values))
        reports.append(FormulaReport(template.place.line, template.text, support, count, nonzero, largest))
    return reports
