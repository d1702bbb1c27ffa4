"""The data of the attribute experiments, and the paper's measures."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from bootstrap.attributes.articles import Article, read_articles
from bootstrap.attributes.domains import LISTED, SLOT
from bootstrap.attributes.observations import judge
from bootstrap.attributes.training import people_table, truth_of
from bootstrap.text.names import name_key

DATA = Path("../shared/data")


def gold(data: Path, split: str) -> list[Article]:
    return list(read_articles([data / "gold" / f"attributes-{split}.jsonl.gz"]))


def stated(data: Path, split: str) -> pl.DataFrame:
    """The attributes whose true value is in the text."""
    with gzip.open(data / "gold" / f"attributes-{split}.jsonl.gz") as lines:
        rows = [(at, name) for at, line in enumerate(lines) for name in json.loads(line)["stated"]]
    return pl.DataFrame(rows, {"article": pl.Int32, "attribute": pl.String}, orient="row")


def gazetteer_lists(data: Path, seeds: Sequence[Article]) -> dict[str, list[str]]:
    """The gazetteers' nationalities and occupations that the seed articles use."""
    texts = pl.Series([article.text for article in seeds]).str.to_lowercase()
    files = {"nationality": ["nationalities"], "occupation": ["occupations", "obsolete-occupations"]}
    lists = {}
    for attribute, names in files.items():
        entries = [entry for name in names for entry in _entries(data / "gazetteers" / f"{name}.json")]
        found = texts.str.extract_many([f" {entry.lower()} " for entry in entries], overlapping=True)
        used = set(found.explode().drop_nulls())
        lists[attribute] = [entry for entry in entries if f" {entry.lower()} " in used]
    return lists


def _entries(path: Path) -> list[str]:
    record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return next(value for value in record.values() if isinstance(value, list))


def background(data: Path, knowledge: pl.DataFrame, seeds: Sequence[Article]) -> Iterator[Article]:
    """The opening paragraphs about other train people, labelled by the knowledge table."""
    taken = {name_key(article.person or "") for article in seeds}
    unique = knowledge.filter(pl.col("row").n_unique().over("name") == 1, pl.col("attribute").is_in(LISTED))
    # The source lists many philosophers and theologians as physicians.
    values: dict[str, dict[str, list[str]]] = {}
    for _, name, attribute, value in unique.filter(pl.col("value") != "physician").iter_rows():
        values.setdefault(name, {}).setdefault(attribute, []).append(value)
    with gzip.open(data / "corpus" / "wikipedia-mentions.jsonl.gz") as file:
        pages = pl.read_ndjson(file.read()).group_by("source", maintain_order=True).agg("text")
    for title, paragraphs in pages.iter_rows():
        if (name := name_key(title)) in values and name not in taken and "(" not in title:
            yield Article("\n\n".join(paragraphs), title, attributes=values[name])


def gold_truth(articles: Sequence[Article]) -> pl.DataFrame:
    return truth_of(people_table(articles))


def measures(answers: pl.DataFrame, truth: pl.DataFrame, in_text: pl.DataFrame) -> pl.DataFrame:
    """By attribute: precision, pseudo-recall, F, and accuracy where the truth is stated (section 4)."""
    slots = truth.select(SLOT).unique().join(in_text.with_columns(stated=True), on=SLOT, how="left")
    right = pl.col("right")
    return (
        slots.join(judge(answers, truth), on=SLOT, how="left")
        .group_by("attribute")
        .agg(
            precision=right.mean().fill_null(0),
            recall=right.sum() / pl.len(),
            f=2 * right.sum() / (pl.len() + right.count()),
            accuracy=(right & pl.col("stated")).sum() / pl.col("stated").sum(),
        )
        .sort("attribute")
    )
