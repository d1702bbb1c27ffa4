"""Attribute model folders: CSV tables and a formula file, which run no code when loaded."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path

import polars as pl
from pydantic import BaseModel

import mln
from bootstrap.attributes.implicit import SHIPPED_ATTRIBUTES
from bootstrap.attributes.model import AttributeModel
from bootstrap.joint import storage as joint_storage
from bootstrap.settings import read_yaml
from mln.files import PathArgument, read_text, replacing

FORMAT_VERSION = 1
MANIFEST, NETWORK = "attributes.yaml", "attributes.mln"
# Each table's columns: text, then after the bar whole numbers (#) and real ones.
_TABLES = {
    "domain": "attribute value | #people",
    "patterns": "attribute pattern | #right #matches",
    "untethered": "attribute pattern | #right #matches",
    "position": "attribute | mean deviation",
    "rank": "attribute | #rank share",
    "centroids": "language attribute value word | idf weight",
    "words": "attribute value word | weight",
    "affinity": "attribute key other other_key | affinity",
    "triples": "nationality birth_place religion |",
    "order": "attribute model | precision",
}
FILES = (MANIFEST, NETWORK, *(f"{name}.csv" for name in _TABLES))


class Manifest(BaseModel):
    format_version: int


def load_attribute_model(path: PathArgument | None = None) -> AttributeModel:
    """The model in a folder, by default the shipped one.

    The folder may hold an attribute model, a joint model, or both; the shipped one stands in for either.
    """
    folder = SHIPPED_ATTRIBUTES if path is None or str(path) == "default" else Path(path)
    has_joint = (folder / joint_storage.MANIFEST).is_file()
    joint = folder if has_joint else None
    if not (folder / MANIFEST).is_file():
        if not has_joint:
            cause = f"is not a model, as it has no {MANIFEST}; name a folder made by `train-attributes`"
            raise mln.InputError(cause, folder)
        folder = SHIPPED_ATTRIBUTES
    version = read_yaml(folder / MANIFEST, Manifest).format_version
    if version > FORMAT_VERSION:
        cause = f"is an attribute model of format {version}, newer than this release's {FORMAT_VERSION}"
        raise mln.InputError(f"{cause}; upgrade biosnowball", folder)
    tables = {name: _read_table(folder / f"{name}.csv", columns) for name, columns in _TABLES.items()}
    return AttributeModel(tables, mln.Model.load(folder / NETWORK), joint_storage.load_model(joint))


def _read_table(path: Path, columns: str) -> pl.DataFrame:
    texts, numbers = (part.split() for part in columns.split("|"))
    kinds = {name.lstrip("#"): pl.Int64 if name[0] == "#" else pl.Float64 for name in numbers}
    try:
        table = pl.read_csv(read_text(path).encode(), infer_schema=False)
        return table.select(*texts, *(pl.col(name).cast(kind) for name, kind in kinds.items())).drop_nulls()
    except pl.exceptions.PolarsError:
        cause = f"is damaged; it needs the comma-separated columns {', '.join([*texts, *kinds])}"
        raise mln.InputError(cause, path) from None


def save_attribute_model(model: AttributeModel, path: PathArgument) -> None:
    """Every file is written in full before any takes the place of an earlier one."""
    contents = {MANIFEST: f"format_version: {FORMAT_VERSION}\n", NETWORK: model.network.text}
    contents |= {f"{name}.csv": model.tables[name].write_csv() for name in _TABLES}
    with ExitStack() as drafts:
        for name, text in contents.items():
            drafts.enter_context(replacing(Path(path) / name)).write_text(
                text, encoding="utf-8", newline="\n"
            )
