"""What is known of a word from its spelling alone, looked up once for each distinct word of a batch."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bootstrap.text.annotations import Column
from bootstrap.text.tokenizer import DIGIT, LOWER, UPPER, Hashes, classes_of, code_points, hash_words

ASSETS = Path(__file__).parent.parent / "assets"
LEXICON_FILE = ASSETS / "tagger-lexicon.npz"
FEATURE_BITS = 14  # affixes and shapes are hashed into 2^14 rows
# The first word classes are for words outside the vocabulary, and for numbers.
SHAPE_CLASSES = ("<rare>", "<Rare>", "<number>", "<year>")


class Lexicon(NamedTuple):
    """The vocabulary. Row 0 stands for every unknown word, and the rest are sorted by key."""

    keys: NDArray[np.uint32]
    word_class: NDArray[np.int16]
    maleness: NDArray[np.int8]  # as a given name: from -100, surely female, to 100, surely male
    is_job: NDArray[np.bool_]  # names what a person is or does
    is_demonym: NDArray[np.bool_]
    class_names: tuple[str, ...]
    lemmas: dict[str, str]


class Spellings(NamedTuple):
    """A row for each distinct word."""

    lower: list[str]
    lower_hash: Hashes
    entry: Column  # row of the lexicon
    features: Column  # words x features: rows of the tagger's table of affixes and shapes
    capital: NDArray[np.bool_]  # starts with a capital
    digits: Column  # how many digits it has if it has nothing else, otherwise 0
    has_letters: NDArray[np.bool_]
    has_digits: NDArray[np.bool_]
    ends_in_stop: NDArray[np.bool_]
    size: Column
    maleness: NDArray[np.int8]
    is_job: NDArray[np.bool_]
    is_demonym: NDArray[np.bool_]
    word_class: Column


@cache
def load_lexicon() -> Lexicon:
    with np.load(LEXICON_FILE) as saved:
        class_names, forms, lemmas = (
            saved[name].tobytes().decode().split("\n") for name in ("class_names", "forms", "lemmas")
        )
        columns = {name: saved[name] for name in ("keys", "word_class", "maleness", "is_job", "is_demonym")}
    return Lexicon(**columns, class_names=tuple(class_names), lemmas=dict(zip(forms, lemmas, strict=True)))


def stem(word: str) -> str:
    """The word's usual dictionary form, in lower case.

    >>> stem("Married"), stem("children"), stem("born")
    ('marry', 'child', 'born')
    """
    lower = word.lower()
    return load_lexicon().lemmas.get(lower, lower)


def vocabulary_keys(hashes: Hashes) -> NDArray[np.uint32]:
    """Half of each hash, never 0: one unknown word in 50,000 is taken for a known one."""
    return np.maximum((hashes ^ hashes >> np.uint64(32)).astype(np.uint32), np.uint32(1))


def describe(words: list[str]) -> Spellings:
    lexicon = load_lexicon()
    joined = "\n".join([*words, ""])
    lower = joined.lower().split("\n")[:-1]
    lower_hash = hash_words(lower)
    entry = _entries(lexicon, hash_words(words))
    unknown = np.flatnonzero(entry == 0)
    entry[unknown] = _entries(lexicon, lower_hash[unknown])

    codes = code_points(joined)
    classes = classes_of(codes)
    end = np.flatnonzero(codes == ord("\n"))
    size = np.diff(end, prepend=-1) - 1
    start = end - size
    upper, small, digit = (
        np.add.reduceat(classes == kind, start, dtype=int) for kind in (UPPER, LOWER, DIGIT)
    )
    capital, digits = classes[start] == UPPER, np.where(digit == size, size, 0)

    shape = (classes[start], classes[end - 1], np.minimum(upper, 3), small > 0, np.minimum(digit, 5))
    last = [np.where(size > back, codes.take(end - 1 - back, mode="clip"), 0) for back in range(4)]
    first = [np.where(size > ahead, codes.take(start + ahead, mode="clip"), 0) for ahead in range(3)]
    script = (codes[start] >> 7, np.minimum(size, 8), capital)
    groups = (shape, script, (*last[:2], capital), last[:3], last, first)
    features = np.stack([_feature_row(seed, *group) for seed, group in enumerate(groups)], axis=1)

    word_class = np.where(entry > 0, lexicon.word_class[entry], capital)
    word_class[(digit > 0) & (upper + small == 0)] = SHAPE_CLASSES.index("<number>")
    word_class[digits == 4] = SHAPE_CLASSES.index("<year>")
    return Spellings(
        lower=lower,
        lower_hash=lower_hash,
        entry=entry,
        features=features,
        capital=capital,
        digits=digits,
        has_letters=upper + small > 0,
        has_digits=digit > 0,
        ends_in_stop=last[0] == ord("."),
        size=size.astype(np.int32),
        maleness=lexicon.maleness[entry],
        is_job=lexicon.is_job[entry],
        is_demonym=lexicon.is_demonym[entry],
        word_class=word_class.astype(np.int32),
    )


def _entries(lexicon: Lexicon, hashes: Hashes) -> Column:
    keys = vocabulary_keys(hashes)
    rows = np.searchsorted(lexicon.keys, keys)
    return np.where(lexicon.keys.take(rows, mode="clip") == keys, rows, 0).astype(np.int32)


def _feature_row(seed: int, *columns: NDArray[np.generic]) -> Column:
    """Multiplicative hashing (Knuth) of several columns into one row of the feature table."""
    value = np.full(len(columns[0]), 1_000_003 * (seed + 1), np.uint32)
    for column in columns:
        value = (value ^ column.astype(np.uint32)) * np.uint32(2654435761)
    return (value >> np.uint32(32 - FEATURE_BITS)).astype(np.int32)
