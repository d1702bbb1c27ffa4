"""The record of a run: each round's counts, and when to stop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bootstrap.joint.model import JointModel
from bootstrap.joint.settings import Loop


class Round(NamedTuple):
    number: int
    training_blocks: int
    stated_facts: int  # the facts observed in those blocks
    patterns: int  # that L1 kept
    new_patterns: int
    facts: int | None = None  # extracted from the corpus
    bio_blocks: int | None = None
    promoted: int | None = None
    consistency: float | None = None
    dev_precision: float | None = None
    dev_recall: float | None = None
    dev_f1: float | None = None

    def __str__(self) -> str:
        parts = [
            f"learned from {self.stated_facts:,} facts in {self.training_blocks:,} blocks",
            f"kept {self.patterns:,} patterns ({self.new_patterns:,} new)",
        ]
        if self.facts is not None:
            parts += [
                f"found {self.facts:,} facts and {self.bio_blocks:,} biography blocks",
                f"promoted {self.promoted:,}",
            ]
        if self.consistency is not None:
            parts.append(f"consistency {self.consistency:.3f}")
        if self.dev_f1 is not None:
            parts.append(f"dev precision {self.dev_precision:.3f}, F1 {self.dev_f1:.3f}")
        return f"Round {self.number}: {'; '.join(parts)}"


class Run(NamedTuple):
    model: JointModel  # that of the kept round
    rounds: list[Round]
    kept: int
    stopped: str  # why


def reason_to_stop(rounds: Sequence[Round], rules: Loop) -> str | None:
    last = rounds[-1]
    if last.facts is None:
        return "there is one fit, and no loop"
    if drift := _drift(rounds, rules):
        return drift
    if not last.promoted and last.number > 1:
        return "no new fact was good enough to promote"
    if not last.new_patterns and last.number > 1:
        return "no new pattern was selected"
    return f"it reached the round limit of {rules.rounds}" if last.number >= rules.rounds else None


def best_round(rounds: Sequence[Round], rules: Loop) -> Round:
    """The best on the dev file; without one, the last that did not drift."""
    if rounds[-1].dev_f1 is not None:
        return max(rounds, key=lambda each: each.dev_f1 or 0)
    return rounds[-2] if _drift(rounds, rules) else rounds[-1]


def _drift(rounds: Sequence[Round], rules: Loop) -> str | None:
    has_dev = rounds[-1].dev_f1 is not None
    measures = [each.dev_f1 if has_dev else each.consistency for each in rounds]
    best, last = max(filter(None, measures), default=0), measures[-1]
    if last is None or last >= best - rules.tolerance:
        return None
    measure = "F1 on the dev file" if has_dev else "consistency"
    return f"{measure} fell from {best:.3f} to {last:.3f}, a sign of drift"
