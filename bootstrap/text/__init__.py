"""Tokens, tags, phrases, person mentions and dates.

The names here load on first use, so that `bootstrap.text.names` and `.dates` do not pay for Numba.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bootstrap.text.annotations import GENDERS, MENTION_FORMS, PHRASE_KINDS, ROLES, TAGS, Annotations

if TYPE_CHECKING:
    from bootstrap.text.lexicon import stem
    from bootstrap.text.pipeline import WORD_CLASSES, annotate
    from bootstrap.text.tokenizer import hash_words, tokenize

__all__ = [
    "GENDERS",
    "MENTION_FORMS",
    "PHRASE_KINDS",
    "ROLES",
    "TAGS",
    "WORD_CLASSES",
    "Annotations",
    "annotate",
    "hash_words",
    "stem",
    "tokenize",
]
_MODULES = {
    "WORD_CLASSES": "pipeline",
    "annotate": "pipeline",
    "hash_words": "tokenizer",
    "stem": "lexicon",
    "tokenize": "tokenizer",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
