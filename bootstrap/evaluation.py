"""Precision, recall and F1 of a summary, against labelled blocks or a sheet of known facts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bootstrap.corpus.seeds import Seed, SeedFact
from bootstrap.corpus.sheets import column_key
from bootstrap.joint.labelled import LabelledBlock, LabelledFact, Span
from bootstrap.joint.model import THRESHOLD, JointModel, Summary
from bootstrap.text.dates import normalize_date
from bootstrap.text.names import family_name, fold, name_key, same_person

Row = dict[str, Any]

BIO = "bio block"  # stands where a fact's type would
SLACK = 40  # a value may be this many characters longer than the labelled span that it overlaps
RESAMPLES = 2000
_OUTCOMES = {"unit": pl.Int64, "type": pl.String, "outcome": pl.String, "probability": pl.Float64}


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def evaluate_model(model: JointModel, gold: Sequence[LabelledBlock]) -> pl.DataFrame:
    """Summarise the labelled blocks, and judge the result."""
    columns = {name: [getattr(block, name) for block in gold] for name in ("id", "text", "person")}
    return judge_blocks(gold, model.summarize(pl.DataFrame(columns, dict.fromkeys(columns, pl.String))))


def judge_blocks(gold: Sequence[LabelledBlock], summary: Summary) -> pl.DataFrame:
    """A row for each fact that is ``right``, ``wrong`` or ``missed``; ``unit`` numbers the gold blocks."""
    facts, chosen = (_grouped(rows, "block") for rows in summary)
    outcomes: list[tuple[int, str, str, float | None]] = []
    for unit, block in enumerate(gold):
        if block.facts is not None:
            outcomes += [(unit, *outcome) for outcome in _judge_facts(block, facts[block.id])]
        if block.bio is not None and block.person:
            said = [row["probability"] for row in chosen[block.id] if _same_name(row["person"], block.person)]
            if said or block.bio:
                outcome = "wrong" if not block.bio else "right" if said else "missed"
                outcomes.append((unit, BIO, outcome, max(said, default=None)))
    return pl.DataFrame(outcomes, _OUTCOMES, orient="row")


def judge_known_facts(gold: Sequence[Seed], summary: Summary) -> pl.DataFrame:
    """The same for a sheet; ``unit`` numbers its people, each judged on the types listed for them."""
    found: defaultdict[str, list[Row]] = defaultdict(list)
    for name, rows in _grouped(summary.facts, "person").items():
        found[fold(family_name(name))] += rows
    outcomes: list[tuple[int, str, str, float | None]] = []
    for unit, seed in enumerate(gold):
        rows = [row for row in found[fold(family_name(seed.person))] if _in_full(row["person"], seed.person)]
        true = [fact for fact in seed.facts if fact.correct]
        for fact in true:
            said = [row["probability"] for row in rows if _same_value(row, fact, fact.aliases)]
            outcomes.append((unit, fact.type, "right" if said else "missed", max(said, default=None)))
        wrong = {
            (row["type"], _words(row["normalized"] or row["value"])): row["probability"]
            for row in rows
            if any(f.type == row["type"] and (f.correct or _same_value(row, f, ())) for f in seed.facts)
            and not any(_same_value(row, fact, fact.aliases + fact.within) for fact in true)
        }
        outcomes += [(unit, kind, "wrong", probability) for (kind, _), probability in wrong.items()]
    return pl.DataFrame(outcomes, _OUTCOMES, orient="row")


def scores(outcomes: pl.DataFrame) -> Scores:
    right, wrong, missed = _tally(outcomes, 1 + (outcomes.select(pl.max("unit")).item() or 0)).sum(axis=0)
    return Scores(
        right / max(right + wrong, 1), right / max(right + missed, 1), float(_f1(right, wrong, missed))
    )


def f1_difference(
    first: pl.DataFrame, second: pl.DataFrame, units: int, seed: int = 0
) -> tuple[float, float]:
    """The 95% interval of the second F1 less the first, by a paired bootstrap over the units."""
    random, tallies = np.random.default_rng(seed), np.stack([_tally(first, units), _tally(second, units)])
    totals = np.stack([tallies[:, random.integers(units, size=units)].sum(axis=1) for _ in range(RESAMPLES)])
    f1 = _f1(*totals.T)
    low, high = np.quantile(f1[1] - f1[0], [0.025, 0.975])
    return float(low), float(high)


def _tally(outcomes: pl.DataFrame, units: int) -> np.ndarray:
    columns = [outcomes.filter(outcome=name)["unit"].to_numpy() for name in ("right", "wrong", "missed")]
    return np.stack([np.bincount(column, minlength=units) for column in columns], axis=1)


def _f1(right: np.ndarray, wrong: np.ndarray, missed: np.ndarray) -> np.ndarray:
    return 2 * right / np.maximum(2 * right + wrong + missed, 1)


def _grouped(rows: pl.DataFrame, key: str) -> defaultdict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows.filter(pl.col("probability") >= THRESHOLD).iter_rows(named=True):
        groups[row[key]].append(row)
    return groups


def _judge_facts(block: LabelledBlock, rows: list[Row]) -> Iterator[tuple[str, str, float | None]]:
    facts = block.facts or ()
    rows = [row | {"type": column_key(row["type"])} for row in rows]
    guesses = [
        row
        for row in rows
        if (block.types is None or row["type"] in block.types)
        and (block.person is None or _same_name(row["person"], block.person))
        and (block.judged is None or _overlaps(row, block.judged))
    ]
    for fact in facts:
        if not fact.optional:
            said = [row["probability"] for row in guesses if _matches(row, fact, block.text)]
            yield fact.type, "right" if said else "missed", max(said, default=None)
    wrong = {
        (row["type"], _words(row["person"]), _words(row["value"])): row["probability"]
        for row in sorted(guesses, key=lambda row: row["probability"])
        if not any(_matches(row, fact, block.text) for fact in facts)
    }
    yield from ((kind, "wrong", probability) for (kind, _, _), probability in wrong.items())


def _matches(row: Row, fact: LabelledFact, text: str) -> bool:
    return (
        row["type"] == fact.type
        and any(
            _overlaps(row, [(start, end)])
            and len(row["value"]) <= end - start + SLACK
            and bool(_words(row["value"]) & _words(text[start:end]))
            for start, end in fact.spans
        )
        and (fact.subject is None or any(_same_name(row["person"], name) for name in fact.subject))
    )


def _overlaps(row: Row, spans: Iterable[Span]) -> bool:
    return any(row["start"] < end and start < row["end"] for start, end in spans)


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", fold(re.sub("['’]", " ", text))))


def _same_name(guess: str, gold: str) -> bool:
    """Whether the guess is a part of the gold name, or that name with up to three more words."""
    guessed, known = _words(guess), _words(gold)
    return bool(guessed and known) and (guessed <= known or (known <= guessed and len(guessed - known) <= 3))


def _in_full(guess: str, gold: str) -> bool:
    """Across a whole corpus, a family name alone does not tell who is meant."""
    return name_key(guess) == name_key(gold) or (" " in name_key(guess) and same_person(guess, gold))


def _same_value(row: Row, fact: SeedFact, others: tuple[str, ...]) -> bool:
    if row["type"] != fact.type:
        return False
    if row["normalized"] and row["normalized"] == normalize_date(row["value"]):
        # A date is right at the precision that both give.
        return all(a == b for a, b in zip(_parts(row["normalized"]), _parts(fact.value), strict=False))
    return any(_same_name(row["value"], value) for value in (fact.value, *others))


def _parts(date: str) -> list[str]:
    return re.split(r"(?<=\d)-", date)
