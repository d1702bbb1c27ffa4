"""What a run leaves beside its model: each round's model, new facts and patterns, a table and a plot."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import count
from pathlib import Path

import polars as pl
import yaml

from bootstrap.joint.evidence import OwnEvidence
from bootstrap.joint.model import JointModel
from bootstrap.joint.storage import FACT_TYPES, MANIFEST, NETWORK, SETTINGS, TABLES, load_model, save_model
from bootstrap.runs.lock import LOCK
from bootstrap.snowball.rounds import Round, Run
from mln import InputError
from mln.files import replacing, write_text

ROUNDS, RECORD, PLOT = "rounds", "run.yaml", "growth.svg"
UNFINISHED = ".unfinished"  # what only a run that is continued needs; many times the size of the corpus


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.tagged, self._states = path, path / UNFINISHED / "tagged", path / UNFINISHED / ROUNDS
        names = {entry.name for entry in path.iterdir()} - {LOCK} if path.is_dir() else set()
        if path.is_file() or (names and not names & {MANIFEST, RECORD, UNFINISHED}):
            raise InputError("exists and is not a model folder; choose a new or empty folder", path)

    def refuse_to_replace(self, inputs: Iterable[Path]) -> None:
        """Stop if an input is this folder, or lies in a part of it that the run writes."""
        parts = MANIFEST, NETWORK, SETTINGS, FACT_TYPES, TABLES, ROUNDS, UNFINISHED
        written = {(self.path / part).resolve() for part in parts}
        for path in inputs:
            if path.resolve() == self.path.resolve() or written & {path.resolve(), *path.resolve().parents}:
                raise InputError(
                    f"is an input and would be overwritten; choose an output other than {self.path}", path
                )

    def finished_rounds(self, key: str) -> Iterator[tuple[Round, pl.DataFrame]]:
        """Each round that an interrupted run of the same inputs completed, with its promoted facts."""
        for number in count(1):
            path = self._states / f"{key}-{number}.parquet"
            if not (path.exists() and (self._round(number) / MANIFEST).exists()):
                return
            yield Round(*json.loads(pl.read_parquet_metadata(path)["round"])), pl.read_parquet(path)

    def load_model(self, number: int, own_evidence: OwnEvidence) -> JointModel:
        return replace(load_model(self._round(number)), own_evidence=own_evidence)

    def save_round(
        self,
        key: str,
        rounds: Sequence[Round],
        model: JointModel,
        patterns: pl.DataFrame,
        promoted: pl.DataFrame | None,
    ) -> None:
        number, folder = len(rounds), self._round(len(rounds))
        if number == 1:
            for earlier in (self._states, self.path / ROUNDS):
                shutil.rmtree(earlier, ignore_errors=True)
            (self.path / PLOT).unlink(missing_ok=True)
        self._record(rounds)
        save_model(model, folder)
        write_text(folder / "new_patterns.jsonl", patterns.write_ndjson())
        if promoted is not None:
            columns = "type", "value", pl.col("probability").round(6), "documents", "block"
            facts = promoted.select(pl.col("identity").alias("person"), *columns)
            write_text(folder / "new_facts.jsonl", facts.write_ndjson())
            state = BytesIO()  # Polars would report a full disk as an error of its own
            promoted.write_parquet(state, metadata={"round": json.dumps(rounds[-1])})
            with replacing(self._states / f"{key}-{number}.parquet") as draft:
                draft.write_bytes(state.getvalue())

    def clear_unfinished(self) -> None:
        shutil.rmtree(self.path / UNFINISHED, ignore_errors=True)
        for draft in self.path.rglob(".*.draft"):
            draft.unlink()

    def finish(self, run: Run) -> None:
        save_model(run.model, self.path)
        self._record(run.rounds, kept_round=run.kept, stopped_because=run.stopped)
        if len(run.rounds) > 1:
            _plot_growth(run, self.path / PLOT)
        self.clear_unfinished()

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
