"""Python's tables (Polars and pandas frames, lists of tuples) to codes, and codes back to frames."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from mln.grounding.relation import Index, translate
from mln.grounding.vocabulary import Vocabulary
from mln.language.constants import Key, plain
from mln.language.program import Domain
from mln.language.syntax import Declaration, Place

if TYPE_CHECKING:
    import polars as pl

MANY_CATEGORIES = 5000  # In one column; fewer are quicker to look up than their Enum is to compare.

Table = tuple[np.ndarray, np.ndarray | None, tuple[str, ...] | None]  # codes, values, column names


def read_table(declared: Declaration, given: Any, vocabularies: Mapping[str, Vocabulary]) -> Table:
    place = Place(f"table {declared.name}")
    library = type(given).__module__.partition(".")[0]
    if library in ("polars", "pandas"):
        codes, values, names = _read_frame(declared, _series_of(given, library), vocabularies, place)
    elif isinstance(given, Iterable) and not isinstance(given, Mapping):
        codes, values, names = _read_tuples(declared, given, vocabularies, place)
    else:
        raise place.error(f"a {type(given).__name__} is not a table; give a frame or a list of tuples")
    if values is not None:
        is_numeric = declared.kind == "numeric"
        wrong = ~np.isfinite(values) if is_numeric else (values < 0) | (values > 1)
        if wrong.any():
            advice = (
                "give a finite number" if is_numeric else "give true, false, null or a number from 0 to 1"
            )
            raise place._replace(line=int(wrong.argmax()) + 1).error(
                f"{values[wrong][0]} is no value; {advice}"
            )
    return codes, values, names


def _layout(declared: Declaration) -> str:
    last = {"numeric": ", then `value`", "predicate": ", then optionally `truth`", "function": ""}
    return f"give the arguments ({', '.join(declared.types)}) in order{last[declared.kind]}"


def _series_of(frame: Any, library: str) -> list[pl.Series]:
    import polars as pl

    if library == "polars":
        frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
        return [frame] if isinstance(frame, pl.Series) else frame.get_columns()
    # Column by column, since converting a whole pandas frame needs pyarrow.
    return [
        pl.Series(str(name), column.to_numpy())
        if isinstance(column.dtype, np.dtype) and column.dtype != object
        else pl.Series(str(name), column.astype(object).where(column.notna(), None).tolist(), strict=False)
        for name, column in (frame.to_frame() if frame.ndim == 1 else frame).items()
    ]


def _read_frame(
    declared: Declaration, columns: list[pl.Series], vocabularies: Mapping[str, Vocabulary], place: Place
) -> Table:
    import polars as pl

    arity, values = len(declared.types), None
    last = columns[-1].name.strip().lower() if len(columns) == arity + 1 else None
    if last is not None and last == {"numeric": "value", "predicate": "truth"}.get(declared.kind):
        if not (columns[-1].dtype.is_numeric() or columns[-1].dtype in (pl.Boolean, pl.Null)):
            raise place.error(f"the column `{last}` holds {columns[-1].dtype}; give Booleans or numbers")
        values = np.array(columns[-1].cast(pl.Float64).to_numpy())
    elif columns and (len(columns) != arity or declared.kind == "numeric"):
        raise place.error(
            f"its columns are {', '.join(column.name for column in columns)}; {_layout(declared)}"
        )
    codes = np.empty((arity, len(columns[0]) if columns else 0), np.int32)
    for target, column, type_name in zip(codes, columns, declared.types, strict=False):
        if column.has_nulls():
            row = column.is_null().arg_true()[0] + 1
            raise place._replace(line=row).error(f"the column `{column.name}` is null; fill or drop the row")
        _encode_column(column, vocabularies[type_name], target, place)
    return codes, values, tuple(column.name for column in columns[:arity]) or None


def _encode_column(column: pl.Series, vocabulary: Vocabulary, target: np.ndarray, place: Place) -> None:
    """Constants are looked up once for each distinct value, and never row by row.

    Asking an Enum column for its dtype costs time in all its categories, so a value tells the type.
    """
    import polars as pl

    if vocabulary.example is None or not len(vocabulary.example):
        vocabulary.example = column
    if not len(column):
        return
    example = column[0]
    is_integer = type(example) is int
    if not is_integer and not isinstance(example, str):
        raise place.error(f"the column `{column.name}` holds {column.dtype}; cast it to integers or strings")
    physical = column if is_integer else column.to_physical()
    if physical.dtype == pl.String:
        physical = column.cast(pl.Enum(column.unique(maintain_order=True))).to_physical()
    numbers = physical.to_numpy()
    narrow = numbers.astype(np.int32, copy=False)
    if is_integer and numbers.dtype != np.int32 and (narrow != numbers).any():
        narrow = np.unique(numbers, return_inverse=True)[1].astype(np.int32)
    index = Index(np.ascontiguousarray(narrow)[None])
    if is_integer:
        codes = vocabulary.encode_integers(numbers[index.first].astype(np.int64))
    else:
        known = _category_codes(column, vocabulary.domain) if index.count > MANY_CATEGORIES else None
        codes = np.full(index.count, -1, np.int32) if known is None else known[numbers[index.first]]
        new = index.first[codes < 0].astype(np.uint32)
        codes[codes < 0] = vocabulary.encode(column[new].to_list(), from_python=True)
    translate(index.group, codes, out=target)


def _category_codes(column: pl.Series, domain: Domain) -> np.ndarray | None:
    """The model's code, or -1, for each category of an Enum. Batches that share the Enum share the work."""
    import polars as pl

    if not domain.codes or not isinstance(dtype := column.dtype, pl.Enum):
        return None
    remembered = domain.last_enum
    if remembered is None or not remembered[0].equals(dtype.categories):
        codes = [domain.codes.get(key, -1) for key in dtype.categories.to_list()]
        remembered = domain.last_enum = dtype.categories, np.array(codes, np.int32)
    return remembered[1]


def _read_tuples(
    declared: Declaration, given: Iterable[Any], vocabularies: Mapping[str, Vocabulary], place: Place
) -> Table:
    arity, is_numeric = len(declared.types), declared.kind == "numeric"
    lengths = {"numeric": (arity + 1,), "predicate": (arity, arity + 1), "function": (arity,)}[declared.kind]
    rows = [tuple(row) if isinstance(row, tuple | list | np.ndarray) else (row,) for row in given]
    for number, row in enumerate(rows, 1):
        has_constants = all(
            isinstance(key, str | Integral) and not isinstance(key, bool) for key in row[:arity]
        )
        has_value = all(value is None or isinstance(value, Real | np.bool_) for value in row[arity:])
        if len(row) not in lengths or not has_constants or not has_value:
            raise place._replace(line=number).error(f"{row!r} does not fit; {_layout(declared)}")
    codes = np.empty((arity, len(rows)), np.int32)
    for position, type_name in enumerate(declared.types):
        keys = [key_of(row[position]) for row in rows]
        distinct = list(dict.fromkeys(keys))
        found = dict(zip(distinct, vocabularies[type_name].encode(distinct, from_python=True), strict=True))
        codes[position] = [found[key] for key in keys]
    if not is_numeric and all(len(row) == arity for row in rows):
        return codes, None, None
    return codes, np.array([row[arity] if len(row) > arity else 1 for row in rows], float), None


def key_of(value: Any) -> Key:
    return str(value) if isinstance(value, str) else int(value)


def argument_columns(
    names: list[tuple[str, str]], codes: np.ndarray, vocabularies: Mapping[str, Vocabulary]
) -> list[pl.Series]:
    """Atoms' arguments, given each one's name and type. A name that is taken gets a number."""
    seen, columns = Counter(["probability", "standard_error", "method", "world"]), []
    for (name, type_name), column in zip(names, codes, strict=True):
        seen[name] += 1
        columns.append(
            _decode(name if seen[name] == 1 else f"{name}_{seen[name]}", column, vocabularies[type_name])
        )
    return columns


def _decode(name: str, codes: np.ndarray, vocabulary: Vocabulary) -> pl.Series:
    """The constants as a column, in the caller's dtype wherever that can hold them."""
    import polars as pl

    index, dtype = None, pl.Null() if vocabulary.example is None else vocabulary.example.dtype
    if vocabulary.is_integer and (dtype == pl.Null or dtype.is_integer()):
        column = pl.Series(name, vocabulary.integers(codes))
    else:
        index = Index(np.ascontiguousarray(codes)[None])
        column = pl.Series(name, [str(plain(key)) for key in vocabulary.keys(index.distinct[0])], pl.String)
    if dtype != pl.Null:
        cast = column.cast(dtype, strict=False)
        column = column if cast.has_nulls() else cast
    return column if index is None else column.gather(index.group)
