"""A Markov logic engine."""

from mln.errors import InputError

__all__ = ["InputError"]
