"""The table that ``evaluate`` prints."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from bootstrap.corpus.documents import Skipped, documents
from bootstrap.corpus.lines import json_object, lines
from bootstrap.corpus.seeds import read_seeds
from bootstrap.evaluation import BIO, f1_difference, judge_blocks, judge_known_facts, scores
from bootstrap.fact_types import read_fact_types
from bootstrap.joint.labelled import read_labelled
from bootstrap.joint.storage import FACT_TYPES, model_folder
from bootstrap.summarizing import read_summary
from mln import InputError


def report(gold: Path, folder: Path, against: Path | None, model: Path | None, seed: int) -> str:
    summaries = [read_summary(run) for run in (folder, against) if run]
    if _holds_blocks(gold):
        blocks = read_labelled(gold)
        for run, summary in zip((folder, against), summaries, strict=False):
            if not {block.id for block in blocks} & set(summary.blocks["block"]):
                raise InputError(f"has no block of {gold}; run `summarize` on that file first", run)
        runs, units = [judge_blocks(blocks, summary) for summary in summaries], len(blocks)
    else:
        fact_types = read_fact_types(model_folder(model) / FACT_TYPES)
        people = read_seeds(gold, fact_types)
        runs = [
            judge_known_facts(people, run).filter(pl.col("type").is_in(list(fact_types))) for run in summaries
        ]
        units = len(people)

    kinds = sorted(set(pl.concat(runs)["type"]))
    rows = {kind: pl.col("type") == kind for kind in kinds}
    if set(kinds) - {BIO}:
        rows["all facts"] = pl.col("type") != BIO
    table = [f"{'':14} {'gold':>6} {'precision':>9} {'recall':>7} {'F1':>6}"]
    table[0] += f" {'against':>8} {'change':>7}  95% interval" * bool(against)
    for name, chosen in rows.items():
        outcomes, *earlier = (run.filter(chosen) for run in runs)
        precision, recall, f1 = scores(outcomes)
        line = (
            f"{name:14} {(outcomes['outcome'] != 'wrong').sum():6} {precision:9.3f} {recall:7.3f} {f1:6.3f}"
        )
        if earlier:
            before, (low, high) = scores(earlier[0]).f1, f1_difference(earlier[0], outcomes, units, seed)
            line += f" {before:8.3f} {f1 - before:+7.3f}  {low:+.3f} to {high:+.3f}"
        table.append(line)
    return "\n".join(table)


def _holds_blocks(gold: Path) -> bool:
    """Labelled blocks have a text at the top of each record; known facts do not."""
    for document in documents([gold], Skipped()):
        if document.format == "jsonl":
            for number, line in enumerate(lines(document), 1):
                if line.strip():
                    return "text" in json_object(line, document.place, number)
    return False
