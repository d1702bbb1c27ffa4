"""Runs of the loop, scored round by round on sets that the loop never sees."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from bootstrap.corpus.seeds import Seed
from bootstrap.evaluation import scores
from bootstrap.joint.model import JointModel
from bootstrap.joint.storage import load_model
from bootstrap.runs.workers import Workers
from bootstrap.snowball import run_snowball
from bootstrap.snowball.plots import figure
from bootstrap.snowball.run_folder import ROUNDS
from experiments.paper.common import PAGES, PROSE_SETS, Data, Row

PEOPLE = 25
CORPUS_SHARE = 16  # the loop runs over one document in this many
BATCH_BLOCKS = 4000


def corpus_sample(data: Data) -> pl.DataFrame:
    sources = data.corpus["source"].unique()
    drawn = [source for source in sources if zlib.crc32(source.encode()) % CORPUS_SHARE == 0]
    return data.corpus.filter(pl.col("source").is_in(drawn))


def follow(data: Data, model: JointModel, seeds: Sequence[Seed]) -> Iterator[Row]:
    """A row for each round, up to the limit. After the round that the run keeps, that model stands."""
    with TemporaryDirectory() as folder:
        run = run_snowball(
            model, seeds, folder, corpus_sample(data).iter_slices(BATCH_BLOCKS), workers=Workers(1)
        )
        for number in range(1, model.settings.loop.rounds + 1):
            learned = load_model(Path(folder) / ROUNDS / str(min(number, run.kept)))
            facts, bio = (
                [data.judge(learned, name) for name in PROSE_SETS],
                data.judge(learned, "bioblocks-dev"),
            )
            precision, _, f1 = np.mean([scores(outcomes) for outcomes in facts], axis=0)
            yield {
                "Round": number,
                "Good facts": len(pl.concat(facts).filter(outcome="right")),
                "Fact precision": precision,
                "Fact F1": f1,
                "Good bio-blocks": len(bio.filter(outcome="right")),
                "Bio precision": scores(bio).precision,
            }


def plot_rounds(name: str, rows: Sequence[Row], line: str, *columns: str) -> None:
    """A panel for each column, with the mean over the draws and a band from the least to the greatest."""
    with figure(PAGES / f"{name}.svg", len(columns)) as axes:
        for axis, column in zip(axes, columns, strict=True):
            for (label,), group in pl.DataFrame(rows).group_by(line, maintain_order=True):
                rounds = group.group_by("Round", maintain_order=True).agg(
                    mean=pl.mean(column), low=pl.min(column), high=pl.max(column)
                )
                axis.plot(rounds["Round"], rounds["mean"], marker="o", label=label)
                axis.fill_between(rounds["Round"], rounds["low"], rounds["high"], alpha=0.15)
                axis.set(title=column, xlabel="round", xticks=rounds["Round"])
        axes[0].legend()
