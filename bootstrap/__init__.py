"""BioSnowball: facts and biographies from text.

>>> import bootstrap
>>> facts = bootstrap.load_model().summarize(["Ada Lovelace was born in London."]).facts
>>> facts.select("person", "type", "value").rows()
[('Ada Lovelace', 'birth_place', 'London')]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bootstrap.joint.explanation import explain, write_evidence
    from bootstrap.joint.model import JointModel, Summary
    from bootstrap.joint.storage import load_model, save_model
    from bootstrap.snowball import run_snowball
    from bootstrap.summarizing import summarize_files

__all__ = [
    "JointModel",
    "Summary",
    "explain",
    "load_model",
    "run_snowball",
    "save_model",
    "summarize_files",
    "write_evidence",
]
_MODULES = ("joint.model", "joint.storage", "joint.explanation", "summarizing", "snowball")


def __getattr__(name: str) -> object:
    """Import on first use, so that the command line starts quickly."""
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"bootstrap.{module}"), name, None):
                return found
    raise AttributeError(f"module 'bootstrap' has no attribute {name!r}")
