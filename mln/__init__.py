"""A Markov logic engine: read a model, ground it against evidence, infer, and learn weights."""

from mln.errors import InputError
from mln.grounding.evidence import Evidence
from mln.language.syntax import Declaration
from mln.learning.report import FitReport
from mln.model import Fit, Model, Training
from mln.results import Marginals

__all__ = ["Declaration", "Evidence", "Fit", "FitReport", "InputError", "Marginals", "Model", "Training"]
