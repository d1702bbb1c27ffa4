"""A Markov logic engine: read a model, ground it against evidence, infer, and learn weights."""

from mln.analysis.check import CheckReport, check
from mln.analysis.explain import Explanation
from mln.analysis.scores import Scores, evaluate
from mln.errors import InputError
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
