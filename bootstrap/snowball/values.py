"""Whether a phrase and a known value name the same thing.

Both are given a few coarse keys, so that they meet in a join. Dates and personal names that share a
key are then compared in full.
"""

from __future__ import annotations

from collections.abc import Callable

import polars as pl

from bootstrap.text import stem
from bootstrap.text.dates import normalize_date
from bootstrap.text.names import same_person

# Words that running text often drops: "Harvard" for "Harvard University".
_GENERIC_WORDS = r"\b(?:the|of|at|university|college|school|party|inc|ltd|company|corporation|records)\b"
_YEAR = r"^(-?\d{4})"


def for_distinct(texts: pl.Series, function: Callable[[str], str | None]) -> pl.Series:
    """Apply a Python function once for each distinct text."""
    distinct = texts.drop_nulls().unique()
    results = pl.Series([function(text) for text in distinct.to_list()], dtype=pl.String)
    return texts.replace_strict(distinct, results, default=None, return_dtype=pl.String)


def folded(text: pl.Expr) -> pl.Expr:
    """Lower-case words without accents, punctuation or an opening article."""
    letters = text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\p{M}|['’]s\b|['’.]", "")
    return letters.str.replace_all(r"\W+", " ").str.strip_chars().str.replace("^(?:the|an?) ", "")


def with_forms(values: pl.DataFrame) -> pl.DataFrame:
    """Add to ``kind`` and ``value`` a ``form`` that is equal for equal values: ISO for dates."""
    is_date = pl.col("kind") == "date"
    dates = for_distinct(values.select(pl.when(is_date).then("value")).to_series(), normalize_date)
    return values.with_columns(form=pl.coalesce(dates, folded(pl.col("value"))))


def with_keys(values: pl.DataFrame) -> pl.DataFrame:
    """A row for each ``key`` of each ``kind``, ``value`` and ``form``. A key opens with its rule."""
    kind, form = pl.col("kind"), pl.col("form")
    nouns = values.filter(kind == "noun")
    heads = nouns["form"].str.replace(" (?:of|for|in|at|to) .*", "").str.extract(r"(\w+)$")
    people = values.filter(kind == "person")
    names = values.filter(~kind.is_in(["date", "noun"]))
    opening = folded(pl.col("value").str.replace(r"\s*[,(:].*", ""))
    core = opening.str.replace_all(_GENERIC_WORDS, "").str.replace_all(" +", " ").str.strip_chars()
    keyed = [
        values.filter(kind == "date").with_columns(key="date:" + form.str.extract(_YEAR)),
        nouns.with_columns(key="head:" + for_distinct(heads, stem)),
        people.with_columns(key=form.str.split(" ")).explode("key").with_columns(key="name:" + pl.col("key")),
        values.with_columns(key="text:" + form),
        names.with_columns(key="text:" + core),
    ]
    return pl.concat(keyed).filter(~pl.col("key").str.ends_with(":")).unique(maintain_order=True)


def agreeing(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs whose ``value`` and ``form`` agree with ``known_value`` and ``known_form``."""
    key, form, known = pl.col("key"), pl.col("form"), pl.col("known_form")
    pairs = pairs.filter(
        ~key.str.starts_with("date:") | form.str.starts_with(known) | known.str.starts_with(form)
    )
    is_name = key.str.starts_with("name:")
    names = pairs.filter(is_name).select("value", "known_value").unique()
    alike = names.filter(pl.Series([same_person(*pair) for pair in names.iter_rows()], dtype=pl.Boolean))
    return pl.concat(
        [pairs.filter(~is_name), pairs.filter(is_name).join(alike, on=alike.columns, how="semi")]
    )
