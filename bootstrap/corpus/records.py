"""Blocks that arrive ready cut, a record each: JSON Lines, CSV, .xlsx and Parquet."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from bootstrap.corpus import limits
from bootstrap.corpus.documents import Document, Unreadable
from bootstrap.corpus.lines import json_object, json_runs
from bootstrap.corpus.sheets import LINE, column_key, read_sheet
from mln import InputError

LINKS = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "target": pl.String}))
_TEXT = pl.String()
BLOCK_SCHEMA = pl.Schema(
    {"id": _TEXT, "text": _TEXT, "source": _TEXT, "person": _TEXT, "links": LINKS, "title": _TEXT}
)
RECORD_FORMATS = ("jsonl", "csv", "xlsx", "parquet")

_PARQUET_ROWS = 5000
_LINKS_ADVICE = "give a list of objects with start, end and target, or leave `links` out"


def read_records(document: Document) -> Iterator[pl.DataFrame]:
    """Frames of ``BLOCK_SCHEMA``. A record with no id is named after its file and line."""
    if document.format == "jsonl":
        frames = _json_lines(document)
    elif document.format == "parquet":
        frames = _parquet(document)
    else:
        frames = read_sheet(document, lambda keys: "text" in keys, "a column named text")
    for frame in frames:
        yield _as_blocks(frame, document)


def _json_lines(document: Document) -> Iterator[pl.DataFrame]:
    spelt: dict[str, str] = {}  # each field's name in this file
    for first, run in json_runs(document):
        lines = (
            pl.DataFrame({"json": run.split("\n" if "\n" in run else "\r")}, {"json": pl.String})
            .with_row_index(LINE, first)
            .filter(pl.col("json").str.contains(r"\S"))
        )
        if lines.is_empty():
            continue
        spelt = spelt or _field_names(lines[LINE][0], lines["json"][0], document)
        schema = {spelt[key]: kind for key, kind in BLOCK_SCHEMA.items()}
        frame = _parse_json(run, schema)
        if frame is None or frame.height != lines.height or not _all_strings(frame[spelt["text"]]):
            frame = _parse_json_by_line(lines, document)
        else:
            frame.columns = BLOCK_SCHEMA.names()
        yield frame.with_columns(lines[LINE])


def _all_strings(texts: pl.Series) -> bool:
    """Polars gives null for a missing field, and the JSON of a list or an object."""
    return not texts.has_nulls() and not texts.str.contains(r'^[\[{]+"').any()


def _field_names(number: int, line: str, document: Document) -> dict[str, str]:
    record = json_object(line, document.place, number)
    try:
        _require_text(record, document, number)
    except InputError as error:  # a file of something else, such as seeds or settings
        raise Unreadable(*error.args) from None
    return {key: key for key in BLOCK_SCHEMA} | {column_key(name): name for name in record}


def _require_text(record: dict[str, object], document: Document, number: int) -> None:
    if "text" not in map(column_key, record):
        cause = f"the record has no `text` (it has {list(record)[:8]}); put each block's text in that field"
        raise InputError(cause, document.place, number)


def _parse_json(run: str, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
    try:
        return pl.read_ndjson(io.BytesIO(run.encode()), schema=schema)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None


def _parse_json_by_line(lines: pl.DataFrame, document: Document) -> pl.DataFrame:
    """Name the line that Polars refused, or read what only Python writes, such as NaN."""
    records = []
    for number, line in lines.iter_rows():
        record = json_object(line, document.place, number)
        _require_text(record, document, number)
        fields = {column_key(name): value for name, value in record.items()}
        if isinstance(fields["text"], list | dict):
            raise InputError("`text` is not a string; write a record for each block", document.place, number)
        records.append(json.dumps({key: fields.get(key) for key in BLOCK_SCHEMA}))
        if fields.get("links") is not None and _parse_json(records[-1], BLOCK_SCHEMA) is None:
            raise InputError(f"`links` cannot be read; {_LINKS_ADVICE}", document.place, number)
    frame = _parse_json("\n".join(records), BLOCK_SCHEMA)
    if frame is None:
        raise InputError("a field from here on is not text; correct it", document.place, lines[LINE][0])
    return frame


def _parquet(document: Document) -> Iterator[pl.DataFrame]:
    # Parquet is read from its end, so only a plain file on disk can be streamed.
    path = Path(document.place)
    on_disk = path.suffix.lower() in (".parquet", ".pq") and path.is_file()
    source = path.resolve() if on_disk else document.read(limits.TABLE_BYTES)
    try:
        table = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        spelt = {column_key(name): name for name in table.collect_schema()}
        if "text" not in spelt:
            raise Unreadable("has no column named text; rename the column of texts", document.place)
        table = table.select(pl.col(spelt[key]).alias(key) for key in BLOCK_SCHEMA if key in spelt)
        yield from table.with_row_index(LINE, 1).collect_batches(chunk_size=_PARQUET_ROWS)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = f"is not readable Parquet ({str(error).splitlines()[0]}); write it again"
        raise InputError(cause, document.place) from None


def _as_blocks(frame: pl.DataFrame, document: Document) -> pl.DataFrame:
    def refuse(wrong: pl.Expr, cause: str) -> None:
        if (numbers := frame.filter(wrong)[LINE]).len():
            raise InputError(cause, document.place, numbers[0])

    frame = frame.with_columns(_column(frame, key, document) for key in BLOCK_SCHEMA)
    frame = frame.filter(pl.col("text").str.contains(r"\S"))
    length = pl.col("text").str.len_chars()
    refuse(
        length > limits.BLOCK_CHARACTERS,
        f"the text is longer than the limit of {limits.BLOCK_CHARACTERS:,} characters; split it",
    )
    if frame["links"].null_count() < frame.height:
        start, end = (pl.element().struct.field(name) for name in ("start", "end"))
        links = pl.col("links").list
        refuse(
            links.eval(start.is_between(0, end).fill_null(False).not_()).list.any()
            | (links.eval(end).list.max() > length),
            "a link lies outside the text; give its start and end in characters, counted from 0",
        )
    labels = pl.col("id", "source", "person", "title")
    return (
        frame.with_columns(pl.when(labels.str.contains(r"\S")).then(labels))
        .with_columns(pl.col("id").fill_null(pl.lit(f"{document.name}:") + pl.col(LINE).cast(pl.String)))
        .select(BLOCK_SCHEMA.names())
    )


def _column(frame: pl.DataFrame, key: str, document: Document) -> pl.Series | pl.Expr:
    if key not in frame.columns or frame[key].null_count() == frame.height:
        return pl.lit(None, BLOCK_SCHEMA[key]).alias(key)
    column = frame[key]
    try:
        if key == "links" and column.dtype == pl.String:
            return column.str.json_decode(LINKS)
        if column.dtype.is_float():  # whole ids become floats in a table with a gap
            return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return column.cast(BLOCK_SCHEMA[key])
    except pl.exceptions.PolarsError:
        advice = _LINKS_ADVICE if key == "links" else "store it as text"
        raise InputError(f"the column `{key}` cannot be read; {advice}", document.place) from None
