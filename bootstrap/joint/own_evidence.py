"""Evidence predicates that users add: a table in a CSV file, or a function in a Python file."""

from __future__ import annotations

import runpy
from collections.abc import Callable, Iterable
from inspect import isfunction
from pathlib import Path

import polars as pl

from bootstrap.joint.evidence import OwnEvidence
from bootstrap.joint.reading import Reading
from mln import InputError
from mln.files import PathArgument, read_text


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
    """A header, then a row for each true atom. A last column named ``value`` holds a function's numbers."""
    try:
        table = pl.read_csv(read_text(path).encode(), infer_schema=False)
        return table.drop_nulls().with_columns(pl.col("^value$").cast(pl.Float64))
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{cause}; give a header, then a row for each true atom", path) from error
