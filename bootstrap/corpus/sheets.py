"""CSV and .xlsx sheets, with the header found wherever it stands and however it is spelt."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import polars as pl

from bootstrap.corpus import limits
from bootstrap.corpus.documents import DAMAGE, Document, Unreadable
from bootstrap.corpus.lines import lines
from mln import InputError

LINE = "#line"  # the column of line numbers; no header can normalise to this
_HEADER_SEARCH = 30  # rows of titles and notes that may stand above the header
_BATCH_ROWS = 2000
_CELL_NAME = re.compile(rb'\sr=["\']([A-Za-z]+)(\d+)["\']')

IsHeader = Callable[[list[str]], bool]


def column_key(label: str) -> str:
    """ " Birth Date " and "birthDate" are both "birth_date"."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", label).lower()).strip("_")


def read_sheet(document: Document, is_header: IsHeader, wanted: str) -> Iterator[pl.DataFrame]:
    """The rows under the header as text columns named by ``column_key``, with ``LINE``.

    Blank cells are null, and blank rows and repeats of the header are left out. ``wanted`` describes
    the header for the message that it is missing.
    """
    found = False
    for frame in (_xlsx if document.format == "xlsx" else _csv)(document, is_header):
        found = True
        cells = pl.exclude(LINE)
        yield frame.with_columns(pl.when(cells.str.contains(r"\S")).then(cells)).filter(
            pl.any_horizontal(cells.is_not_null())
        )
    if not found:
        raise Unreadable(f"has no header row with {wanted}; add or correct the header", document.place, 1)


def _csv(document: Document, is_header: IsHeader) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    rest = lines(document)
    top = list(islice(rest, _HEADER_SEARCH))
    headers = [
        (index, -len(row), delimiter, row)
        for index, line in enumerate(top)
        for delimiter in ",;\t|"
        if is_header(_keys(row := next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])))
    ]
    if not headers:
        return
    index, _, delimiter, header = min(headers)
    spaced = f"{delimiter} " in top[index]
    reader = csv.reader(
        chain(top[index + 1 :], rest), delimiter=delimiter, strict=True, skipinitialspace=spaced
    )
    width = len(header)
    rows: list[list[str]] = []
    numbers: list[int] = []
    number = index + 2
    try:
        for row in reader:
            if len(row) != width:
                if any(map(str.strip, row[width:])):
                    cause = f"has {len(row)} cells under {width} headers; quote cells that hold {delimiter!r}"
                    raise InputError(cause, document.place, number)
                row = (row + [""] * width)[:width]
            rows.append(row)
            numbers.append(number)
            number = index + 2 + reader.line_num
            if len(rows) == _BATCH_ROWS:
                yield _named(_grid(rows, width), header, numbers, document)
                rows, numbers = [], []
    except csv.Error as error:
        cause = f'broken quoting ({error}); close the quote, and write a quote inside a cell as ""'
        raise InputError(cause, document.place, number) from None
    yield _named(_grid(rows, width), header, numbers, document)


def _grid(rows: list[list[str]], width: int) -> pl.DataFrame:
    columns = list(zip(*rows, strict=True)) or [()] * width
    return pl.DataFrame([pl.Series(str(index), cells, pl.String) for index, cells in enumerate(columns)])


def _xlsx(document: Document, is_header: IsHeader) -> Iterator[pl.DataFrame]:
    import fastexcel

    data = document.read(limits.TABLE_BYTES)
    unreadable = Unreadable(
        "is not a readable .xlsx workbook; save it again, without a password", document.place
    )
    try:
        _check_workbook(data, document.place)
    except InputError:
        raise
    except (*DAMAGE, RuntimeError):
        raise unreadable from None
    try:
        workbook = fastexcel.read_excel(data)
        for name in workbook.sheet_names:
            grid = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for index, row in enumerate(grid.head(_HEADER_SEARCH).rows()):
                header = [cell or "" for cell in row]
                if is_header(_keys(header)):
                    yield _named(grid[index + 1 :], header, range(index + 2, grid.height + 1), document)
                    break
    except fastexcel.FastExcelError:
        raise unreadable from None


def _check_workbook(data: bytes, place: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        allowed = min(limits.TABLE_BYTES, max(limits.EXPANSION_BYTES, limits.EXPANSION_RATIO * len(data)))
        if sum(part.file_size for part in parts.infolist()) > allowed:
            raise InputError(f"expands to more than {allowed >> 20} MB; save it as CSV", place)
        for part in parts.infolist():
            if cells := _CELL_NAME.findall(parts.read(part)):
                columns, rows = zip(*cells, strict=True)
                width = max(_column_number(letters) for letters in set(columns))
                if width * max(map(float, rows)) > limits.SHEET_CELLS:
                    cause = (
                        f"spans more than {limits.SHEET_CELLS:,} cells; delete stray cells or save it as CSV"
                    )
                    raise InputError(cause, place)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters[:8].upper())))


def _keys(header: list[str]) -> list[str]:
    return [column_key(label[:200]) for label in header]


def _named(grid: pl.DataFrame, header: list[str], numbers: Iterable[int], document: Document) -> pl.DataFrame:
    keys = _keys(header)
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise InputError(f"has two columns named {twice!r}; rename or remove one", document.place)
    columns = list(zip(grid.columns, keys, header, strict=True))
    is_repeat = pl.all_horizontal(
        pl.col(old).str.contains(rf"(?i)^\s*{pl.escape_regex(label.strip())}\s*$").fill_null(False)
        for old, key, label in columns
        if key
    )
    return (
        grid.with_columns(pl.Series(LINE, numbers, pl.Int64))
        .filter(~is_repeat)
        .select(LINE, *(pl.col(old).alias(key) for old, key, _ in columns if key))
    )
