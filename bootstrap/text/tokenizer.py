"""Texts to tokens, in one compiled pass over their code points.

Tokens follow the Penn Treebank as spaCy does: hyphens and clitics ("'s", "n't") are tokens of their own,
while abbreviations, initials, numbers and numeric dates stay whole.
"""

from __future__ import annotations

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bootstrap.text.annotations import Column
from bootstrap.text.wordlists import ABBREVIATIONS, LOWER_CASE_ABBREVIATIONS, SENTENCE_OPENERS

Codes = NDArray[np.uint32]
Hashes = NDArray[np.uint64]

# Classes of character. Those from MARK up continue a word.
UNSEEN, SPACE, SYMBOL, LONG_DASH, MARK, DIGIT, UPPER, LOWER = range(8)
# What comes before a token.
TOUCHING, SPACED, PARAGRAPH = range(3)

_STOP, _COMMA, _APOSTROPHE, _HYPHEN, _SLASH, _AMPERSAND, _NEWLINE, _BLANK, _N, _T = b".,'-/&\n nt"
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_LOOKAHEAD = 12  # blanks after each block, so that no rule reads into the next one or past the end
_INVISIBLE = 0xAD  # every invisible character inside a word becomes a soft hyphen, and is then dropped
_PLAIN_FORMS = dict.fromkeys("‘’‚‛ʼ′`´", "'") | dict.fromkeys("“”„‟«»″", '"') | dict.fromkeys("‐‑‒–—―−", "-")

# Filled as characters turn up: classifying all of Unicode would take a second.
_CLASS = np.zeros(sys.maxunicode + 1, np.uint8)
_PLAIN = np.zeros(sys.maxunicode + 1, np.uint32)


class Tokenized(NamedTuple):
    block_tokens: Column
    start: Column
    end: Column
    word: Column
    gap: Column  # TOUCHING, SPACED or PARAGRAPH; a long dash counts as spaced on both sides
    words: list[str]


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def classes_of(codes: Codes) -> NDArray[np.uint8]:
    classes = _CLASS.take(codes)
    if classes.all():
        return classes
    for code in np.unique(codes[classes == UNSEEN]).tolist():
        _PLAIN[code], _CLASS[code] = _classify(chr(code))
    return _CLASS.take(codes)


def _classify(character: str) -> tuple[int, int]:
    category = unicodedata.category(character)
    if character in _PLAIN_FORMS:
        return ord(_PLAIN_FORMS[character]), LONG_DASH if character in "–—―" else SYMBOL
    if category == "Cf":
        return _INVISIBLE, MARK
    if category[0] == "Z" or category in ("Cc", "Cs"):
        return _NEWLINE if character == "\n" else _BLANK, SPACE
    by_category = {"Lu": UPPER, "Lt": UPPER, "Ll": LOWER, "Lo": LOWER, "Lm": LOWER, "Nd": DIGIT}
    return ord(character), MARK if category[0] == "M" else by_category.get(category, SYMBOL)


def hash_words(words: Iterable[str]) -> Hashes:
    """The 64-bit FNV-1a hash of each word's code points. Words hold no line break."""
    return _hash_lines(code_points("\n".join([*words, ""])))


def tokenize(texts: Sequence[str]) -> Tokenized:
    """Split a batch of texts, in time linear in its length."""
    padding = " " * _LOOKAHEAD
    codes = code_points(padding.join([*texts, ""]))
    classes = classes_of(codes)
    limits = np.cumsum([0, *(len(text) + _LOOKAHEAD for text in texts)])
    plain = _PLAIN.take(codes)
    block_tokens, columns, spellings = _scan(plain, classes, limits, _KEEPS_STOP, _OPENERS, _CLITICS)
    start, end, word, gap = columns[:, : block_tokens[-1]].copy()
    spelt = spellings.tobytes().decode("utf-32-le")
    normal = unicodedata.normalize("NFC", spelt.replace(chr(_INVISIBLE), ""))
    words = normal.split("\n")[:-1]
    if normal != spelt:
        index = {spelling: at for at, spelling in enumerate(dict.fromkeys(words))}
        word, words = np.array([index[spelling] for spelling in words], np.int32)[word], list(index)
    return Tokenized(block_tokens, start, end, word, gap, words)


@njit(cache=True, nogil=True)
def _hash_lines(codes: Codes) -> Hashes:
    hashes = np.empty(len(codes), np.uint64)
    count, value = 0, _FNV_START
    for code in codes:
        if code == _NEWLINE:
            hashes[count] = value
            count, value = count + 1, _FNV_START
        else:
            value = (value ^ np.uint64(code)) * _FNV_PRIME
    return hashes[:count]


@njit(cache=True, nogil=True, inline="always")
def _run_end(classes: NDArray[np.uint8], at: int) -> int:
    while classes[at] >= MARK:
        at += 1
    return at


@njit(cache=True, nogil=True)
def _listed(codes: Codes, start: int, end: int, listed: NDArray[np.int64]) -> bool:
    """Whether a short ASCII word is in a list made by `_pack`."""
    if end - start > 9:
        return False
    packed = 0
    for at in range(start, end):
        packed = packed << 7 | min(codes[at], 127)
    low, high = 0, len(listed) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if listed[middle] < packed else (low, middle)
    return listed[low] == packed


def _pack(words: Iterable[str]) -> NDArray[np.int64]:
    return np.sort([sum(ord(letter) << 7 * at for at, letter in enumerate(word[::-1])) for word in words])


_KEEPS_STOP = _pack(LOWER_CASE_ABBREVIATIONS | {word.title() for word in ABBREVIATIONS})
_OPENERS = _pack(word.title() for word in SENTENCE_OPENERS)
_CLITICS = _pack(["s", "S", "re", "ve", "ll", "d", "m"])


@njit(cache=True, nogil=True)
def _numeric_date_end(codes: Codes, classes: NDArray[np.uint8], start: int, at: int) -> int:
    """The end of a date such as 1990-01-02 or 2/1/1990 whose first number ends at ``at``, else ``at``."""
    if classes[start] != DIGIT or classes[at + 1] != DIGIT:
        return at
    second = _run_end(classes, at + 1)
    if second - at > 3 or codes[second] != codes[at] or classes[second + 1] != DIGIT:
        return at
    third = _run_end(classes, second + 1)
    sizes = (at - start, third - second - 1)
    return third if max(sizes) == 4 and min(sizes) <= 2 else at


@njit(cache=True, nogil=True)
def _word_end(
    codes: Codes,
    classes: NDArray[np.uint8],
    start: int,
    at: int,
    keeps_stop: NDArray[np.int64],
    openers: NDArray[np.int64],
    clitics: NDArray[np.int64],
) -> int:
    """Where the word ends whose first run of letters and digits is ``start:at``."""
    piece = start
    while classes[at + 1] > MARK:
        mark, before, after = codes[at], classes[at - 1], classes[at + 1]
        if classes[at] == SPACE:
            break
        following = _run_end(classes, at + 1)
        if mark in (_HYPHEN, _SLASH):
            return _numeric_date_end(codes, classes, start, at)
        if mark == _APOSTROPHE:
            if codes[at - 1] == _N and codes[at + 1] == _T and following == at + 2:
                return at - 1 if at - 1 > start else following
            joined = not _listed(codes, at + 1, following, clitics)
        elif before == DIGIT and after == DIGIT:
            joined = mark == _STOP or (mark == _COMMA and following - at == 4)
        elif mark == _STOP:  # U.S., Ph.D., B.Sc., example.com
            dotted = at - piece <= 2 and following - at <= 3 and after == UPPER
            joined = before != DIGIT and (dotted or after == LOWER)
        else:
            joined = mark == _AMPERSAND and before == UPPER and after == UPPER
        if not joined:
            break
        piece, at = at + 1, following
    if codes[at] != _STOP or codes[at + 1] == _STOP or classes[at - 1] == DIGIT:
        return at
    if piece > start:
        return at + 1 if at - piece <= 2 and codes[piece - 1] == _STOP else at
    if at - start == 1 and classes[start] == UPPER:
        following = _run_end(classes, at + 2)
        opens = codes[following] != _STOP and _listed(codes, at + 2, following, openers)
        return at if opens or classes[at + 1] == classes[at + 2] == classes[at + 3] == SPACE else at + 1
    return at + 1 if _listed(codes, start, at, keeps_stop) else at


@njit(cache=True, nogil=True)
def _scan(
    codes: Codes,
    classes: NDArray[np.uint8],
    limits: NDArray[np.int64],
    keeps_stop: NDArray[np.int64],
    openers: NDArray[np.int64],
    clitics: NDArray[np.int64],
) -> tuple[Column, Column, Codes]:
    """Token offsets by block, the rows start, end, word and gap, and the distinct spellings, one a line."""
    block_tokens = np.zeros(len(limits), np.int32)
    columns = np.empty((4, len(codes)), np.int32)
    spellings = np.empty(2 * len(codes), np.uint32)
    hashes = np.empty(len(codes), np.uint64)
    slots = np.zeros(len(codes) + 1, np.int32)  # open addressing: a word's index + 1, or 0
    tokens = words = spelt = 0
    for block in range(len(limits) - 1):
        at, gap, newlines = limits[block], PARAGRAPH, 0
        while at < limits[block + 1]:
            kind, end = classes[at], at + 1
            if kind in (SPACE, MARK):
                newlines += codes[at] == _NEWLINE
                gap = PARAGRAPH if newlines > 1 else max(gap, SPACED if kind == SPACE else TOUCHING)
                at = end
                continue
            if kind > MARK:
                end = _run_end(classes, at)
                if classes[end] != SPACE:
                    end = _word_end(codes, classes, at, end, keeps_stop, openers, clitics)
            elif codes[at] == _APOSTROPHE and gap == TOUCHING:
                if _listed(codes, end, _run_end(classes, end), clitics):
                    end = _run_end(classes, end)
            elif codes[at] == _STOP or codes[at] == _HYPHEN:
                while codes[end] == codes[at]:
                    end += 1
            value = _FNV_START
            for inside in range(at, end):
                value = (value ^ np.uint64(codes[inside])) * _FNV_PRIME
            slot = np.int64(value % np.uint64(len(slots)))
            while slots[slot] and hashes[slots[slot] - 1] != value:
                slot = (slot + 1) % len(slots)
            if not slots[slot]:
                hashes[words] = value
                words += 1
                slots[slot] = words
                for inside in range(at, end):
                    spellings[spelt + inside - at] = codes[inside]
                spelt += end - at + 1
                spellings[spelt - 1] = _NEWLINE
            after = SPACED if kind == LONG_DASH else TOUCHING
            columns[0, tokens], columns[1, tokens] = at - limits[block], end - limits[block]
            columns[2, tokens], columns[3, tokens] = slots[slot] - 1, max(gap, after)
            tokens, at, gap, newlines = tokens + 1, end, after, 0
        block_tokens[block + 1] = tokens
    return block_tokens, columns, spellings[:spelt]
