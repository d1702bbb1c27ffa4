"""Numbering the constants that evidence brings."""

from __future__ import annotations

import unicodedata
from itertools import repeat
from typing import Any, cast

import numpy as np

from mln.language.constants import NEEDLESS_QUOTES, Key, spell
from mln.language.program import Domain


class Vocabulary:
    """The constants of one type: the model's, with their codes unchanged, then the evidence's."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.added: list[Key] = []
        self.example: Any = None  # the caller's first column of this type, whose dtype results take
        self._texts: dict[str, int] = {}
        self._integers, self._integer_codes = domain.integers

    def __len__(self) -> int:
        return len(self.domain.codes) + len(self.added)

    def code(self, key: Key) -> int:
        """The code of a constant, or -1."""
        if isinstance(key, int):
            return int(self.find_integers(np.array([key]))[0])
        return self.domain.codes.get(key, self._texts.get(key, -1))

    def find(self, key: Key) -> int:
        """As :meth:`code`, from Python: ``A`` may be a file's ``"A"``, and files compose accents."""
        if isinstance(key, int):
            return self.code(key)
        composed = unicodedata.normalize("NFC", key)
        return next(
            (code for code in map(self.code, (key, composed, NEEDLESS_QUOTES + composed)) if code >= 0), -1
        )

    def mixed_integer(self) -> str | None:
        """An integer that evidence also gave as text, which would silently match nothing."""
        texts = (text for text in self._texts if text.isascii() and text.isdigit() and len(text) < 19)
        return (
            next((text for text in texts if self.code(int(text)) >= 0), None) if len(self._integers) else None
        )

    def encode(self, keys: list[Key], from_python: bool = False) -> np.ndarray:
        """The codes of distinct constants, new ones added. From Python, ``A`` may be a file's ``"A"``."""
        codes = np.fromiter(map(self.domain.codes.get, keys, repeat(-1)), np.int32, len(keys))
        missing = np.flatnonzero(codes < 0).tolist()
        if integers := [position for position in missing if isinstance(keys[position], int)]:
            codes[integers] = self.encode_integers(np.array([keys[position] for position in integers]))
            missing = np.flatnonzero(codes < 0).tolist()
        texts, count, found = self._texts, len(self), []
        for key in cast(list[str], [keys[position] for position in missing]):
            code = texts.get(key, -1)
            if code < 0 and from_python and not (key[:1].islower() and key.isascii()):
                code = self.find(key)
            if code < 0:
                code = texts[key] = count
                count += 1
                self.added.append(key)
            found.append(code)
        codes[missing] = found
        return codes

    def find_integers(self, values: np.ndarray) -> np.ndarray:
        if not len(self._integers):
            return np.full(len(values), -1, np.int32)
        position = self._integers.searchsorted(values)
        is_known = self._integers.take(position, mode="clip") == values
        return np.where(is_known, self._integer_codes.take(position, mode="clip"), np.int32(-1))

    def encode_integers(self, values: np.ndarray) -> np.ndarray:
        """The codes of distinct integers, new ones added."""
        codes = self.find_integers(values)
        is_new = codes < 0
        if is_new.any():
            new = values[is_new]
            codes[is_new] = np.arange(len(self), len(self) + len(new))
            self.added += new.tolist()
            integers = np.concatenate([self._integers, new])
            order = integers.argsort(kind="stable")
            self._integers = integers[order]
            self._integer_codes = np.concatenate([self._integer_codes, codes[is_new]])[order]
        return codes

    @property
    def is_integer(self) -> bool:
        return len(self._integers) == len(self)

    def integers(self, codes: np.ndarray) -> np.ndarray:
        """The values of constants of a type that :attr:`is_integer`."""
        values = np.empty(len(self), np.int64)
        values[self._integer_codes] = self._integers
        return values.take(codes)

    def keys(self, codes: Any) -> list[Key]:
        known, count = self.domain.keys, len(self.domain.keys)
        return [
            known[code] if code < count else self.added[code - count] for code in np.asarray(codes).tolist()
        ]

    def spellings(self, codes: np.ndarray) -> list[str]:
        distinct, inverse = np.unique(codes, return_inverse=True)
        return np.array([spell(key) for key in self.keys(distinct)], object)[inverse].tolist()
