"""Scoring probabilities against the truth."""

from __future__ import annotations

import csv
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mln.errors import InputError
from mln.files import PathArgument, read_text
from mln.language.database import read_atom
from mln.language.source import Scanner, read_source
from mln.language.syntax import Place

CLIP = 1e-4  # Of probabilities in the log-likelihood, as in the literature; one certain error would be -inf.
OVERALL = "all"


class Scores(NamedTuple):
    atoms: int
    true: int
    average_precision: float  # NaN without a true atom
    log_likelihood: float  # mean over atoms
    precision: float  # these three at probability 0.5 or more
    recall: float
    f1: float


def score(probability: np.ndarray, truth: np.ndarray) -> Scores:
    """Average precision is the sum over distinct thresholds of precision times the gain in recall."""
    true_count, predicted = int(truth.sum()), probability >= 0.5
    thresholds, rank = np.unique(-probability, return_inverse=True)
    gained = np.bincount(rank, truth, len(thresholds))
    average = gained @ (gained.cumsum() / np.bincount(rank).cumsum()) / true_count if true_count else math.nan
    likelihood = np.clip(np.where(truth, probability, 1 - probability), CLIP, 1 - CLIP)
    hits, claims = int((predicted & truth).sum()), int(predicted.sum())
    return Scores(
        len(truth),
        true_count,
        float(average),
        float(np.log(likelihood).mean()),
        hits / claims if claims else math.nan,
        hits / true_count if true_count else math.nan,
        2 * hits / (claims + true_count) if claims + true_count else math.nan,
    )


def evaluate(result: PathArgument, *truth: PathArgument) -> dict[str, Scores]:
    """Score a result file against .db files, for each predicate and, if there are several, overall.

    Atoms that the truth does not list are false, and those with ``?`` are skipped. A result without
    probabilities, as from ``map``, is taken to deny every other listed atom of its predicates.
    """
    known: dict[tuple[str, str], bool | None] = {}
    for path in truth:
        for place, code in _code_lines(path):
            sign = code[0] if code[0] in "!?" else ""
            if "=" not in code.partition("(")[0]:
                known[read_atom(code.removeprefix(sign).removesuffix("."), place)] = (
                    None if sign == "?" else not sign
                )
    answers = dict(_answers(result))
    if not answers:
        raise InputError("holds no atom; give the output of infer or map", result)
    predicates = {name for name, _ in answers}
    if not predicates & {name for name, _ in known}:
        raise InputError(
            f"lists no atom of {', '.join(sorted(predicates))}; give the file with the answers", truth[0]
        )
    if all(probability is None for probability in answers.values()):
        answers = {atom: 0.0 for atom in known if atom[0] in predicates} | answers
    pairs = defaultdict(list)
    for atom, probability in answers.items():
        if (is_true := known.get(atom, False)) is not None:
            for name in (atom[0], *[OVERALL] * (len(predicates) > 1)):
                pairs[name].append((1.0 if probability is None else probability, is_true))
    columns = {
        name: np.array(pairs[name]).T for name in sorted(pairs, key=lambda name: (name == OVERALL, name))
    }
    return {name: score(probability, is_true > 0) for name, (probability, is_true) in columns.items()}


def _code_lines(path: PathArgument) -> Iterator[tuple[Place, str]]:
    source, scanner = read_source(read_text(path), str(path)), Scanner()
    for index, line in enumerate(source.lines):
        if code := scanner.code(line).strip():
            yield source.place(index), code


def _answers(path: PathArgument) -> Iterator[tuple[tuple[str, str], float | None]]:
    for place, atom, number in _records(path):
        try:
            probability = None if number is None else float(number)
        except (TypeError, ValueError):
            probability = math.nan
        if probability is not None and not 0 <= probability <= 1:
            raise place.error(f"{number!r} is not a probability; give a number from 0 to 1")
        yield read_atom(str(atom), place), probability


def _records(path: PathArgument) -> Iterator[tuple[Place, object, str | None]]:
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".jsonl"):
        for place, code in _code_lines(path):
            atom, *rest = [code] if code.endswith(")") else code.rsplit(maxsplit=1)
            yield place, atom, rest[0] if rest else None
        return
    lines = [
        (number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip(" ,;")
    ]
    texts = [line for _, line in lines]
    delimiter = ";" if texts and ";" in texts[0] else ","
    rows = csv.DictReader(texts, delimiter=delimiter) if suffix == ".csv" else map(json.loads, texts)
    for number, _ in lines[suffix == ".csv" :]:
        place = Place(str(path), number, 1)
        try:
            row = {str(key).strip().lower(): value for key, value in next(rows).items()}
            record = place, row["atom"], row.get("probability")
        except (ValueError, KeyError, AttributeError, StopIteration, RecursionError, csv.Error):
            raise place.error(
                "this is not a record with an `atom`; give the output of infer or map"
            ) from None
        yield record
