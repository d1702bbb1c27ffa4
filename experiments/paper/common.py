"""What the experiments share: their data, their measures, and the tables on their pages."""

from __future__ import annotations

import random
import re
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from bootstrap.corpus import read_blocks
from bootstrap.corpus.seeds import Seed, read_seeds
from bootstrap.corpus.wikipedia import seeds_from_articles
from bootstrap.evaluation import judge_blocks
from bootstrap.fact_types import FORMULAS, read_fact_types
from bootstrap.joint.labelled import LabelledBlock, read_labelled
from bootstrap.joint.model import JointModel, summary_of
from bootstrap.joint.settings import Settings
from bootstrap.joint.training import train
from bootstrap.snowball import seed_examples
from bootstrap.text import Annotations, annotate
from mln.console import note
from mln.files import read_text, write_text

PAGES = Path(__file__).resolve().parents[2] / "docs" / "experiments"
DRAWS = (0, 1, 2)
PROSE_SETS = ("culotta-dev", "knowledgenet-dev")

Row = dict[str, Any]


@dataclass(frozen=True)
class Data:
    folder: Path
    seeds_file: Path | None
    _gold: dict[str, tuple[list[LabelledBlock], Annotations]] = field(default_factory=dict)

    @cached_property
    def seeds(self) -> list[Seed]:
        if self.seeds_file:
            return read_seeds(self.seeds_file, read_fact_types())
        return list(
            seeds_from_articles(sorted(self.folder.glob("wikipedia/*-train.tar.xz")), read_fact_types())
        )

    def draw_seeds(self, people: int, draw: int) -> list[Seed]:
        return random.Random(draw).sample(self.seeds, people)

    @cached_property
    def corpus(self) -> pl.DataFrame:
        return pl.concat(read_blocks([self.folder / "corpus"]))

    @cached_property
    def known_people(self) -> list[Seed]:
        """The table of known facts: people with no blocks."""
        return read_seeds(self.folder / "knowledge/people.jsonl.gz", read_fact_types())

    def judge(self, model: JointModel, *gold_sets: str) -> pl.DataFrame:
        """The outcomes on some gold sets, each of which is tagged only once."""
        outcomes = []
        for name in gold_sets:
            if name not in self._gold:
                gold = read_labelled(self.folder / f"gold/{name}.jsonl")
                self._gold[name] = (
                    gold,
                    annotate([each.text for each in gold], [each.person for each in gold]),
                )
            gold, text = self._gold[name]
            reading, ids = model.read(text), pl.Series([each.id for each in gold])
            outcomes.append(judge_blocks(gold, summary_of(reading, model.infer(reading), ids)))
        return pl.concat(outcomes)


def run(experiment: Callable[[Data], None]) -> None:
    parser = ArgumentParser(description=experiment.__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"), help="the data folder")
    parser.add_argument(
        "--seeds", type=Path, help="the train articles' seeds, if `biosnowball seeds` has made them"
    )
    arguments = parser.parse_args()
    experiment(Data(arguments.data, arguments.seeds))
    note(f"{time.process_time():.0f} s of CPU time")


def untrained(draw: int, formulas: str = "biosnowball", **sections: Row) -> JointModel:
    settings = Settings.model_validate({"seed": draw, **sections})
    return JointModel.untrained(FORMULAS / f"{formulas}.mln", settings=settings)


def fit(model: JointModel, seeds: Sequence[Seed]) -> JointModel:
    return train(model, seed_examples(model, seeds))


def averaged(rows: Sequence[Row], *keys: str) -> list[Row]:
    """For each value of the keys, every other column as its mean and standard deviation over the draws."""

    def summary(values: pl.Series) -> str:
        spread = "{:.3f} ± {:.3f}" if values.dtype.is_float() else "{:,.0f} ± {:,.0f}"
        return spread.format(values.mean(), values.std())

    groups = pl.DataFrame(rows).partition_by(*keys, as_dict=True, include_key=False)
    return [
        dict(zip(keys, key, strict=True)) | {column.name: summary(column) for column in group}
        for key, group in groups.items()
    ]


def publish(page: str, name: str, rows: Sequence[Row]) -> None:
    """Print a Markdown table, and put it in place of the one under ``<!-- name -->`` on the page."""
    cells = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in cells)
    print(table)
    path, mark = PAGES / f"{page}.md", f"<!-- {name} -->\n"
    write_text(path, re.sub(rf"{re.escape(mark)}(\|.*\n)*", lambda _: mark + table, read_text(path)))
