"""Fact types, which are data: see ``formulas/fact_types.yaml``."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from bootstrap.settings import read_yaml
from mln import InputError
from mln.files import PathArgument

FORMULAS = Path(str(files("mln_formulas")))
NO_FACT = "none"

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
    fact_types = read_yaml(path or FORMULAS / "fact_types.yaml", FactTypes)
    if not fact_types or NO_FACT in fact_types:
        raise InputError(
            f"needs at least one fact type, and none called {NO_FACT!r}; correct the entries", path
        )
    for name, fact_type in fact_types.items():
        if fact_type.converse not in (None, *fact_types):
            raise InputError(
                f"the converse of {name}, {fact_type.converse}, is no type; add or remove it", path
            )
    return fact_types
