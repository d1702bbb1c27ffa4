"""Fact types, which are data: see ``formulas/fact_types.yaml``."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from bootstrap.settings import read_yaml
from mln.files import PathArgument

FORMULAS = Path(str(files("mln_formulas")))

PhraseKind = Literal["person", "place", "organization", "name", "date", "number", "nationality", "noun"]


class FactType(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    values: tuple[PhraseKind, ...]
    group: str = "other"
    keywords: tuple[str, ...] = ()
    infobox: tuple[str, ...] = ()
    single: bool = False
    converse: str | None = None


FactTypes = dict[str, FactType]


def read_fact_types(path: PathArgument | None = None) -> FactTypes:
    """The types in ``path``, or the shipped ones, in the file's order."""
    return read_yaml(path or FORMULAS / "fact_types.yaml", FactTypes)
