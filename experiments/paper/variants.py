"""Variants of the model, trained once on the same seeds and scored on the same dev sets."""

from __future__ import annotations

import time
from collections.abc import Mapping

import polars as pl

from bootstrap.evaluation import scores
from bootstrap.snowball.patterns import selected_patterns
from experiments.paper.common import DRAWS, PROSE_SETS, Data, Row, averaged, fit, untrained

PEOPLE, BLOCKS = 100, 300  # the paper trains on 300 blocks


def compare(data: Data, variants: Mapping[str, Row]) -> list[Row]:
    """A row for each variant, which is given as the arguments of `untrained`."""
    rows = []
    for draw in DRAWS:
        seeds = data.draw_seeds(PEOPLE, draw)
        for name, variant in variants.items():
            supervision = {"most_blocks": BLOCKS} | variant.get("supervision", {})
            started = time.process_time()
            model = fit(untrained(draw, **variant | {"supervision": supervision}), seeds)
            seconds = round(time.process_time() - started)
            facts = data.judge(model, *PROSE_SETS)
            overall = scores(facts)
            rows.append(
                {
                    "Model": name,
                    "Bio F1": scores(data.judge(model, "bioblocks-dev")).f1,
                    "Birth F1": scores(facts.filter(pl.col("type").str.starts_with("birth"))).f1,
                    "Death F1": scores(facts.filter(pl.col("type").str.starts_with("death"))).f1,
                    "Fact precision": overall.precision,
                    "Fact recall": overall.recall,
                    "Fact F1": overall.f1,
                    "Patterns": selected_patterns(model)["pattern"].n_unique(),
                    "CPU s": seconds,
                }
            )
    return averaged(rows, "Model")
