"""Reading for one name only."""

from __future__ import annotations

import numpy as np
import polars as pl

from bootstrap.joint.reading import Reading
from bootstrap.text.names import family_name, parse_name, same_person
from mln import InputError

_MARKS = r"[\p{M}'’‘ʼʻ`\u00ad\u200b]"


def select_blocks(batch: pl.DataFrame, person: str) -> pl.DataFrame:
    """The blocks that hold the person's family name in any case and accents, or that are given for them."""
    family = parse_name(person).family
    if not family:
        raise InputError(f"--person {person!r} is not a name; give one, such as 'Ada Lovelace'")
    written = pl.select(_plain(pl.lit(family_name(person)))).item()
    named = _plain(pl.col("text")).str.contains_any([family, written], ascii_case_insensitive=True)
    if "person" not in batch.columns:
        return batch.filter(named)
    theirs = [name for name in batch["person"].drop_nulls().unique() if same_person(name, person)]
    return batch.filter(pl.coalesce(pl.col("person").is_in(theirs), named))


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.replace_all(_MARKS, "").str.to_lowercase()


def select_person(reading: Reading, person: str) -> Reading:
    """The reading for those of its people whose names can be variants of ``person``."""
    names = reading.text.people.name
    fitting = {name for name in set(names) if same_person(name, person)}
    return reading.only(np.array([name in fitting for name in names], np.bool_))
