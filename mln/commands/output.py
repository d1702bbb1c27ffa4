"""Results as text, CSV and JSON Lines, and tables for the terminal."""

from __future__ import annotations

import csv
import io
import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from mln.files import write_text

SMALL = 1e-3  # Below this, six decimals would tie atoms that a ranking must tell apart.


def spell_probability(probability: float) -> str:
    return f"{probability:.12f}" if 0 < probability < SMALL else f"{probability:.6f}"


def write_records(
    path: Path | None, fields: Sequence[str], records: Sequence[Sequence[object]], lines: list[str]
) -> None:
    """The records to a .csv or .jsonl file; the lines to any other file, or to standard output."""
    suffix = path.suffix.lower() if path else ""
    rows = ([None if value != value else value for value in record] for record in records)
    if suffix == ".csv":
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows([fields, *rows])
        text = buffer.getvalue()
    else:
        if suffix == ".jsonl":
            lines = [json.dumps(dict(zip(fields, row, strict=True)), ensure_ascii=False) for row in rows]
        text = "\n".join([*lines, ""])
    if path is None:
        sys.stdout.write(text)
    else:
        write_text(path, text)


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Columns of text to the left and of numbers to the right."""

    def spell(value: object) -> str:
        if isinstance(value, float):
            return "-" if math.isnan(value) else f"{value:.4f}"
        return str(value)

    cells = [list(header), *([spell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [str.ljust if isinstance(value, str) else str.rjust for value in (rows[0] if rows else header)]
    lines = (
        "  ".join(align(cell, width) for align, cell, width in zip(aligns, row, widths, strict=True))
        for row in cells
    )
    return "\n".join(line.rstrip() for line in lines)
