"""The options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from mln.errors import InputError


def _option(*names: str, metavar: str | None = None, help: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=metavar in ("N", "X", "NAME"))


Input = Annotated[str, _option("-i", "--input", "--model", metavar="MODEL", help="The .mln file.")]
Evidence = Annotated[
    list[str] | None, _option("-e", "--evidence", metavar="DB", help="Evidence; a.db,b.db is one world.")
]
Worlds = Annotated[
    list[str],
    _option(
        "-t",
        "--training",
        "--train",
        metavar="DB",
        help="A training world; repeat for more. a.db,b.db is one world.",
    ),
]
Query = Annotated[
    list[str], _option("-q", "--query", metavar="QUERY", help="Predicates, partly ground atoms or formulas.")
]
Predicates = Annotated[
    list[str], _option("-q", "--query", metavar="PREDS", help="The predicates to predict.")
]
Result = Annotated[
    Path | None,
    _option(
        "-r",
        "--result",
        "--results",
        metavar="FILE",
        help="Where to write; text, .csv or .jsonl. Default: standard output.",
    ),
]
Open = Annotated[
    list[str] | None, _option("--open", metavar="PREDS", help="Their unlisted atoms are unknown.")
]
Closed = Annotated[
    list[str] | None, _option("--closed", metavar="PREDS", help="Their unlisted atoms are false.")
]
Latent = Annotated[
    list[str] | None,
    _option("--latent", "--open", metavar="PREDS", help="Their unlisted atoms are summed out."),
]
AlreadyClosed = Annotated[list[str] | None, Option("--closed", hidden=True)]
Candidates = Annotated[
    bool, _option("--candidates", help="Only the listed atoms of the query predicates exist.")
]
Split = Annotated[
    bool, _option("--split-clauses", help="Share a weight among its formula's clauses, as Alchemy does.")
]
Method = Annotated[str, _option("--method", metavar="NAME", help="auto, exact, gibbs, mcsat or bp.")]
Samples = Annotated[
    int, _option("--samples", metavar="N", help="How many to draw, where an answer is not exact.")
]
Seed = Annotated[int, _option("--seed", metavar="N", help="The same seed repeats a run exactly.")]
TimeLimit = Annotated[
    float, _option("--time-limit", metavar="X", help="Seconds that the integer solver may take.")
]
Objective = Annotated[str, _option("--objective", metavar="NAME", help="pseudo-likelihood or likelihood.")]
NoUnits = Annotated[
    bool, _option("--no-unit-clauses", help="Do not add a unit formula for each query predicate.")
]
Separate = Annotated[
    bool, _option("--separate-worlds", help="Make each file of a.db,b.db a world of its own.")
]


def files_of(lists: list[str] | None) -> list[str]:
    """Paths from comma-separated lists; a file whose own name holds a comma stays whole."""
    pieces = ([text] if Path(text).exists() else text.split(",") for text in lists or [])
    return [path.strip() for paths in pieces for path in paths if path.strip()]


def worlds_of(lists: list[str], separate: bool) -> list[list[str]]:
    return [[path] for path in files_of(lists)] if separate else [files_of([text]) for text in lists]


def numbers_of(text: str, option: str) -> list[float]:
    try:
        return [float(piece) for piece in text.split(",")]
    except ValueError:
        raise InputError(f"{text} is not a list of numbers; write it as 0.1,0.5,2", option) from None
