"""Evidence predicates that users add: a table in a sheet, or a function in a Python file."""

from __future__ import annotations

import runpy
from collections.abc import Callable, Iterable
from inspect import isfunction
from pathlib import Path

import polars as pl

from bootstrap.corpus.documents import Skipped, documents
from bootstrap.corpus.sheets import LINE, read_sheet
from bootstrap.joint.evidence import OwnEvidence, comparable
from bootstrap.joint.reading import Reading
from mln import InputError
from mln.files import PathArgument


def read_own_evidence(paths: Iterable[PathArgument]) -> OwnEvidence:
    """``Prize.csv`` gives the predicate Prize; a ``.py`` file is run, and each function gives one."""
    sources: dict[str, pl.DataFrame | Callable[[Reading], pl.DataFrame]] = {}
    for path in map(Path, paths):
        if path.suffix.lower() == ".py":
            sources |= {name: value for name, value in runpy.run_path(str(path)).items() if isfunction(value)}
        else:
            sources[path.stem] = read_table(path)
    return sources


def read_table(path: PathArgument) -> pl.DataFrame:
    """A header, then a row for each true atom. A column named ``value`` holds a function's numbers."""
    frames = [
        frame
        for document in documents([path], Skipped())
        for frame in read_sheet(document, any, "column names")
    ]
    table = pl.concat(frames).with_columns(comparable(pl.exclude(LINE)))
    numbers = pl.col("^value$").cast(pl.Float64, strict=False).fill_nan(None)
    typed = table.select(pl.exclude("value"), numbers)
    if not (faulty := typed.filter(pl.any_horizontal(pl.all().is_null()))).is_empty():
        cause = "a cell is empty, or the value is not a number such as 0.5; correct this row"
        raise InputError(cause, path, faulty[LINE][0])
    return typed.drop(LINE)
