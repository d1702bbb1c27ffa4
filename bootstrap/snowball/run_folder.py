"""What a run leaves beside its model: each round's model, new facts and patterns, a table and a plot."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import yaml

from bootstrap.joint.model import JointModel
from bootstrap.joint.storage import FACT_TYPES, MANIFEST, NETWORK, SETTINGS, TABLES, save_model
from bootstrap.snowball.rounds import Round, Run
from mln import InputError
from mln.files import replacing, write_text

ROUNDS, TAGGED, RECORD, PLOT = "rounds", "tagged", "run.yaml", "growth.svg"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        is_ours = (path / MANIFEST).exists() or (path / RECORD).exists()
        if path.exists() and not is_ours and (path.is_file() or any(path.iterdir())):
            raise InputError("exists and is not a model folder; choose a new or empty folder", path)

    def refuse_to_replace(self, inputs: Iterable[Path]) -> None:
        """Stop if an input is this folder, or lies in a part of it that the run writes."""
        parts = MANIFEST, NETWORK, SETTINGS, FACT_TYPES, TABLES, ROUNDS, TAGGED
        written = {(self.path / part).resolve() for part in parts}
        for path in inputs:
            if path.resolve() == self.path.resolve() or written & {path.resolve(), *path.resolve().parents}:
                raise InputError(
                    f"is an input and would be overwritten; choose an output other than {self.path}", path
                )

    @contextmanager
    def tagged_corpus(self) -> Iterator[Path]:
        """A folder for the tagged batches, which are many times the size of the text, for this run only."""
        is_new = not self.path.exists()
        try:
            yield self.path / TAGGED
        finally:
            shutil.rmtree(self.path / TAGGED, ignore_errors=True)
            if is_new and self.path.exists() and not any(self.path.iterdir()):
                self.path.rmdir()

    def save_model(self, number: int, model: JointModel) -> Path:
        if number == 1:
            self._record([])
            shutil.rmtree(self.path / ROUNDS, ignore_errors=True)
            (self.path / PLOT).unlink(missing_ok=True)
        save_model(model, self._round(number))
        return self._round(number)

    def save_round(
        self, rounds: Sequence[Round], patterns: pl.DataFrame, promoted: pl.DataFrame | None
    ) -> None:
        folder = self._round(rounds[-1].number)
        with replacing(folder / "new_patterns.jsonl") as draft:
            patterns.write_ndjson(draft)
        if promoted is not None:
            columns = "type", "value", pl.col("probability").round(6), "documents", "block"
            with replacing(folder / "new_facts.jsonl") as draft:
                promoted.select(pl.col("identity").alias("person"), *columns).write_ndjson(draft)
        self._record(rounds)

    def finish(self, run: Run) -> None:
        save_model(run.model, self.path)
        self._record(run.rounds, kept_round=run.kept, stopped_because=run.stopped)
        if len(run.rounds) > 1:
            _plot_growth(run, self.path / PLOT)

    def _round(self, number: int) -> Path:
        return self.path / ROUNDS / str(number)

    def _record(self, rounds: Sequence[Round], **outcome: object) -> None:
        rows = [
            {name: round(value, 4) for name, value in each._asdict().items() if value is not None}
            for each in rounds
        ]
        write_text(self.path / RECORD, yaml.safe_dump({**outcome, "rounds": rows}, sort_keys=False))


def _plot_growth(run: Run, path: Path) -> None:
    from bootstrap.snowball.plots import figure

    table = pl.DataFrame(run.rounds, Round._fields, orient="row")
    panels = {
        "Growth": {"facts": "facts", "bio_blocks": "biography blocks", "patterns": "patterns"},
        "Precision": {"consistency": "consistency", "dev_precision": "dev precision", "dev_f1": "dev F1"},
    }
    with figure(path, len(panels)) as axes:
        for axis, (title, lines) in zip(axes, panels.items(), strict=True):
            for column, label in lines.items():
                if table[column].count():
                    axis.plot(table["number"], table[column], marker="o", label=label)
            axis.axvline(run.kept, color="grey", linestyle=":", label="kept")
            axis.set(title=title, xlabel="round", xticks=table["number"])
            axis.legend()
