"""Profiles of people: namesakes, merged facts, biographies, the site and exports.

The names here load on first use, so that `site` and `export` do not pay for Numba.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bootstrap.profiles.records import PROFILE_FILES, Person, read_people

if TYPE_CHECKING:
    from bootstrap.profiles.building import INFERRED, build_profiles, check_inferred
    from bootstrap.profiles.corrections import Corrections, read_corrections
    from bootstrap.profiles.digesting import DIGEST_TABLES, digest
    from bootstrap.profiles.selecting import select_blocks, select_person
    from bootstrap.profiles.site import build_site, remove_site

__all__ = [
    "DIGEST_TABLES",
    "INFERRED",
    "PROFILE_FILES",
    "Corrections",
    "Person",
    "build_profiles",
    "build_site",
    "check_inferred",
    "digest",
    "read_corrections",
    "read_people",
    "remove_site",
    "select_blocks",
    "select_person",
]
_MODULES = {
    **dict.fromkeys(["INFERRED", "build_profiles", "check_inferred"], "building"),
    **dict.fromkeys(["Corrections", "read_corrections"], "corrections"),
    **dict.fromkeys(["DIGEST_TABLES", "digest"], "digesting"),
    **dict.fromkeys(["select_blocks", "select_person"], "selecting"),
    **dict.fromkeys(["build_site", "remove_site"], "site"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
