import json
import subprocess
import sys

import polars as pl
import pytest
from typer.testing import CliRunner

from bootstrap.cli import app
from bootstrap.corpus.seeds import Seed, SeedFact
from bootstrap.evaluation import f1_difference, judge_blocks, judge_known_facts, scores
from bootstrap.joint.labelled import LabelledBlock, read_labelled
from bootstrap.joint.model import Summary
from mln import InputError

TEXT = "Alice Marsh was born in Leeds on 3 May 1901 and died in York."


def summary(*facts):
    rows = [
        ("Alice Marsh", kind, value, normalized, 0.9, "b", TEXT.index(value), TEXT.index(value) + len(value))
        for kind, value, normalized in facts
    ]
    names = ["person", "type", "value", "normalized", "probability", "block", "start", "end"]
    found = pl.DataFrame(rows, names, orient="row")
    return Summary(found, found.select("person", "block", "probability").head(1))


RUN = summary(
    ("birth_place", "Leeds", "Leeds"),
    ("birth_place", "York", "York"),
    ("birth_date", "3 May 1901", "1901-05-03"),
)


def test_labelled_blocks():
    facts = [
        {"type": "Birth Place", "spans": [[24, 29]], "subject": ["Marsh"]},
        {"type": "death_place", "spans": [[56, 60]], "subject": ["Marsh"]},
    ]
    block = LabelledBlock(id="b", text=TEXT, facts=facts, types=["birth_place", "death_place"])
    assert scores(judge_blocks([block], RUN)) == (0.5, 0.5, 0.5)


def test_a_sheet_of_known_facts():
    known = [Seed("Alice Marsh", (SeedFact("birth_date", "1901"), SeedFact("birth_place", "Leeds")))]
    assert scores(judge_known_facts(known, RUN)) == pytest.approx((2 / 3, 1, 0.8))


def test_the_interval_is_paired():
    def run(right):
        outcomes = ["right"] * right + ["missed"] * (200 - right)
        return pl.DataFrame({"unit": range(200), "outcome": outcomes})

    assert f1_difference(run(100), run(100), 200) == (0, 0)
    low, high = f1_difference(run(100), run(110), 200)
    assert 0 < low < scores(run(110)).f1 - scores(run(100)).f1 < high


def test_a_span_outside_the_text_is_refused(tmp_path):
    (tmp_path / "gold.jsonl").write_text('\n{"text": "Hi", "facts": [{"type": "work", "spans": [[0, 9]]}]}\n')
    with pytest.raises(InputError, match=r"gold.jsonl:2: .*outside the text"):
        read_labelled(tmp_path / "gold.jsonl")


def test_the_command_compares_runs_on_a_sheet(tmp_path):
    (tmp_path / "text.jsonl").write_text(json.dumps({"id": "b", "text": TEXT}))
    (tmp_path / "known.csv").write_text("person,type,value\nAlice Marsh,birth_place,Leeds\n")
    for run, threshold in (("all", "0.5"), ("none", "1")):
        arguments = [
            "summarize",
            str(tmp_path / "text.jsonl"),
            "-o",
            str(tmp_path / run),
            "--threshold",
            threshold,
        ]
        assert CliRunner().invoke(app, arguments).exit_code == 0
    gold, new, old = (str(tmp_path / name) for name in ("known.csv", "all", "none"))
    last = CliRunner().invoke(app, ["evaluate", gold, new, "--against", old]).output.splitlines()[-1]
    assert last.split()[:8] == ["all", "facts", "1", "1.000", "1.000", "1.000", "0.000", "+1.000"]


@pytest.mark.parametrize(
    ("task", "name", "least"),
    [
        ("facts", "culotta", 0.80),
        ("facts", "knowledgenet", 0.76),
        ("facts", "redocred", 0.48),
        ("bioblocks", "bioblocks", 0.77),
    ],
)
def test_the_shipped_model_by_the_reference_scorer(shared, shipped, tmp_path, task, name, least):
    gold = shared / "data" / "gold" / f"{name}-dev.jsonl"
    result = shipped.summarize(pl.read_ndjson(gold))
    (result.facts if task == "facts" else result.blocks).write_ndjson(tmp_path / "out.jsonl")
    command = [sys.executable, shared / "tools" / "score.py", task, gold, tmp_path / "out.jsonl"]
    reference = float(subprocess.check_output(command, text=True).rpartition("=")[2])
    assert reference >= least
    assert scores(judge_blocks(read_labelled(gold), result)).f1 == pytest.approx(reference, abs=1e-3)
