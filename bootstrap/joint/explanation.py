"""Why the model extracted a fact, and its evidence as a file for the ``mln`` commands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

import mln
from bootstrap.joint.model import (
    QUERY,
    THRESHOLD,
    JointModel,
    annotate_blocks,
    as_blocks,
    facts_of,
    summary_of,
)
from mln.files import PathArgument, replacing

Fact = dict[str, Any]  # a row of facts.jsonl


class Explained(NamedTuple):
    fact: Fact
    reasons: pl.DataFrame  # formula, weight, and how far it moved the fact's log_odds; the largest first


def explain(
    model: JointModel,
    blocks: pl.DataFrame | Sequence[str],
    threshold: float = THRESHOLD,
    wanted: Callable[[Fact], bool] = lambda fact: True,
) -> Iterator[Explained]:
    """Each ``wanted`` fact of the blocks, with the patterns and weights behind it."""
    blocks = as_blocks(blocks)
    # Explaining costs far more than summarising, so the blocks with nothing to explain are found first.
    found = {fact["block"] for fact in model.summarize(blocks, threshold).facts.to_dicts() if wanted(fact)}
    for block in blocks.filter(pl.col("id").is_in(list(found))).iter_slices(1):
        reading = model.read(annotate_blocks(block))
        tables, marginals = model.tables(reading), model.infer(reading)
        rows = summary_of(reading, marginals, block["id"], threshold).facts.to_dicts()
        for fact, (*arguments, _) in zip(rows, facts_of(marginals, threshold).iter_rows(), strict=True):
            if wanted(fact):
                yield Explained(fact, model.network.explain(tables, QUERY, ("Fact", *arguments)))


def write_evidence(model: JointModel, blocks: pl.DataFrame | Sequence[str], path: PathArgument) -> None:
    """Write a .db file. People, phrases and blocks are numbers, which comments at its top spell out."""
    blocks = as_blocks(blocks)
    reading = model.read(annotate_blocks(blocks))
    tables = model.tables(reading)
    phrases = reading.phrases().filter(pl.col("phrase").is_in(tables["Candidate"]["phrase"].implode()))
    key = [
        f"// {kind} {number}: {text!r}\n"
        for kind, rows in (
            ("block", enumerate(blocks["id"])),
            ("person", reading.people.select("person", "name").iter_rows()),
            ("phrase", phrases.select("phrase", "value").iter_rows()),
        )
        for number, text in rows
    ]
    with replacing(path) as draft:
        mln.write_db(model.network, tables, draft, query=QUERY)
        draft.write_text("".join(key) + draft.read_text(encoding="utf-8"), encoding="utf-8")
