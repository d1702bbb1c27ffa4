import polars as pl
import pytest

from bootstrap.corpus import read_blocks
from bootstrap.fact_types import read_fact_types


@pytest.fixture(scope="session")
def fact_types():
    return read_fact_types()


@pytest.fixture
def save(tmp_path):
    """Write a file under the test's folder, and return its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def save_workbook(tmp_path):
    def write(name, rows):
        import xlsxwriter

        with xlsxwriter.Workbook(tmp_path / name, {"default_date_format": "d mmm yyyy"}) as workbook:
            sheet = workbook.add_worksheet()
            for index, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(index, 0, row)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def read():
    """All the blocks of some inputs, as one frame."""
    return lambda *inputs, **options: pl.concat(read_blocks(inputs, **options))
