"""Model folders: plain files that can be read and edited, and that run no code when loaded."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path

import polars as pl
import yaml
from pydantic import BaseModel

import mln
from bootstrap.fact_types import read_fact_types
from bootstrap.joint.model import JointModel
from bootstrap.joint.own_evidence import read_table
from bootstrap.joint.scorer import Scorer
from bootstrap.joint.settings import Settings
from bootstrap.settings import read_yaml
from mln.files import PathArgument, replacing

FORMAT_VERSION = 1
SHIPPED_MODEL = Path(__file__).resolve().parents[1] / "assets" / "model"

MANIFEST, NETWORK, SETTINGS, FACT_TYPES = "manifest.yaml", "model.mln", "settings.yaml", "fact_types.yaml"
SCORER, TABLES = "scorer.npz", "evidence"


class Versioned(BaseModel):
    """All that a later format is sure to share with this one."""

    format_version: int


class Manifest(Versioned):
    scorer: bool = False
    tables: list[str] = []


def model_folder(path: PathArgument | None) -> Path:
    """``None`` and ``"default"`` mean the shipped model."""
    return SHIPPED_MODEL if path is None or str(path) == "default" else Path(path)


def load_model(path: PathArgument | None = None) -> JointModel:
    folder = model_folder(path)
    if not (folder / MANIFEST).is_file():
        raise mln.InputError(
            f"is not a model, as it has no {MANIFEST}; name a folder made by `train`", folder
        )
    if (version := read_yaml(folder / MANIFEST, Versioned).format_version) > FORMAT_VERSION:
        raise mln.InputError(
            f"has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade biosnowball",
            folder,
        )
    manifest = read_yaml(folder / MANIFEST, Manifest)
    return JointModel(
        network=mln.Model.load(folder / NETWORK),
        fact_types=read_fact_types(folder / FACT_TYPES),
        settings=read_yaml(folder / SETTINGS, Settings),
        scorer=Scorer.load(folder / SCORER) if manifest.scorer else None,
        own_evidence={name: read_table(folder / TABLES / f"{name}.csv") for name in manifest.tables},
    )


def save_model(model: JointModel, path: PathArgument) -> None:
    """Every file is written in full before any takes the place of an earlier one."""
    folder = Path(path)
    tables = {name: table for name, table in model.own_evidence.items() if isinstance(table, pl.DataFrame)}
    manifest = Manifest(format_version=FORMAT_VERSION, scorer=model.scorer is not None, tables=sorted(tables))
    records = {
        MANIFEST: manifest.model_dump(),
        SETTINGS: model.settings.model_dump(),
        FACT_TYPES: {name: fact_type.model_dump(mode="json") for name, fact_type in model.fact_types.items()},
    }
    with ExitStack() as drafts:

        def draft(name: str) -> Path:
            return drafts.enter_context(replacing(folder / name))

        for name, record in records.items():
            flow = None if name == FACT_TYPES else False
            text = yaml.safe_dump(record, sort_keys=False, allow_unicode=True, default_flow_style=flow)
            draft(name).write_text(text, encoding="utf-8")
        draft(NETWORK).write_text(model.network.text, encoding="utf-8")
        if model.scorer:
            model.scorer.save(draft(SCORER))
        for name, table in tables.items():
            table.write_csv(draft(f"{TABLES}/{name}.csv"))
