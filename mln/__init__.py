"""A Markov logic engine: read a model, ground it against evidence, infer, and learn weights.

Names load on first use, so that importing ``mln.files`` or ``mln.errors`` does not wait for Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mln.errors import InputError

if TYPE_CHECKING:
    from mln.analysis.check import CheckReport, check
    from mln.analysis.explain import Explanation
    from mln.analysis.scores import Scores, evaluate
    from mln.fitting import Fit, Training
    from mln.grounding.evidence import Evidence
    from mln.language.syntax import Declaration
    from mln.learning.report import FitReport
    from mln.model import Model, write_db
    from mln.queries import Reading
    from mln.results import Marginals, MostProbable

__all__ = [
    "CheckReport",
    "Declaration",
    "Evidence",
    "Explanation",
    "Fit",
    "FitReport",
    "InputError",
    "Marginals",
    "Model",
    "MostProbable",
    "Reading",
    "Scores",
    "Training",
    "check",
    "evaluate",
    "write_db",
]
_MODULES = {
    "CheckReport": "analysis.check",
    "Declaration": "language.syntax",
    "Evidence": "grounding.evidence",
    "Explanation": "analysis.explain",
    "Fit": "fitting",
    "FitReport": "learning.report",
    "Marginals": "results",
    "Model": "model",
    "MostProbable": "results",
    "Reading": "queries",
    "Scores": "analysis.scores",
    "Training": "fitting",
    "check": "analysis.check",
    "evaluate": "analysis.scores",
    "write_db": "model",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
