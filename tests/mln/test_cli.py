"""The `mln` command, as scripts call it."""

import csv
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

MODEL = "Rich(person)\nHappy(person)\n1 Rich(x) => Happy(x)\n-0.5 Happy(x)\n"
TRAINING = "Rich(A)\nRich(B)\nRich(C)\n!Rich(D)\n!Rich(E)\n!Rich(F)\nHappy(A)\nHappy(B)\nHappy(D)\n"
INFER = "infer -i m.mln -e e.db -q Happy"


@pytest.fixture(autouse=True)
def inputs(files):
    files(m_mln=MODEL, e_db="Rich(Bob)\n!Rich(Anna)\n", t_db=TRAINING, u_db=TRAINING)


def test_result_formats(run):
    assert run(INFER).out == "Happy(Anna) 0.377541\nHappy(Bob) 0.622459\n"
    for name in ("r.txt", "r.csv", "r.jsonl"):
        assert run(INFER, "-r", name).out == ""
        Path("truth.db").write_text("Happy(Bob)")
        assert run("evaluate", name, "truth.db").out.splitlines()[1].split()[:5] == [
            "Happy",
            "2",
            "1",
            "1.0000",
            "-0.4741",
        ]
    record = {
        "atom": "Happy(Anna)",
        "probability": approx(0.377541, abs=1e-6),
        "method": "exact",
        "standard_error": 0,
    }
    assert json.loads(Path("r.jsonl").read_text().splitlines()[0]) == record
    assert next(csv.reader(Path("r.csv").read_text().splitlines())) == list(record)


def test_map(run):
    result = run("map -i m.mln -e e.db -q Happy")
    assert (result.out, "proven optimal" in result.err) == ("Happy(Bob)\n", True)


def test_notes(run, files):
    files(m_mln=MODEL + "1 Rich(x) <=> Happy(x)", e_db="!Happy(Eve)\n?Happy(Bob)")
    notes = run(INFER).err
    assert "summed out, as the evidence never mentions them: Rich" in notes
    assert "`Rich(x) <=> Happy(x)` (m.mln:5)" in notes
    assert run(INFER + " --closed Rich --split-clauses").err == ""


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (
            f"{INFER} -p -maxSteps 200 -seed 3 -ow Rich",
            f"{INFER} --method gibbs --samples 200 --seed 3 --open Rich",
        ),
        (f"{INFER} -m -maxSteps 10", "map -i m.mln -e e.db -q Happy"),
        (f"{INFER} -a", "map -i m.mln -e e.db -q Happy --all-atoms"),
        (
            "infer -i m.mln -e t.db -q Happy -queryEvidence -cw Rich",
            "infer -i m.mln -e t.db -q Happy --candidates",
        ),
    ],
)
def test_alchemy_inference_flags(run, theirs, ours):
    assert run(theirs).out == run(ours).out != ""


def test_alchemy_learning_flags(run):
    theirs = run(
        "learn -d -i m.mln -t t.db,u.db -ne Happy -multipleDatabases"
        " -noAddUnitClauses -priorStdDev 2 -o a.mln"
    )
    run(
        "learn -i m.mln -t t.db -t u.db -q Happy --objective likelihood --no-unit-clauses"
        " --l1 0 --l2 0.25 -o b.mln"
    )
    assert Path("a.mln").read_text() == Path("b.mln").read_text() != MODEL
    assert theirs.err.startswith("the default penalty here is --l1 0.5")


def test_learn_then_explain(run):
    report = run("learn -i m.mln -t t.db -q Happy --l1 0 -o out.mln").err
    assert "converged after" in report
    first, _, *rows = run("explain -i out.mln -e e.db -q Happy Happy(Bob)").out.splitlines()
    assert first == "Happy(Bob) 0.666667"
    assert [float(row.split()[1]) for row in rows] == approx([math.log(4), -math.log(2)], abs=1e-4)
    assert rows[0].endswith("Rich(Bob) => Happy(Bob)")


def test_cv(run):
    header, *rows = run("cv -i m.mln -t t.db -t u.db -q Happy --l1 0.01,100").out.splitlines()
    assert header.split()[:3] == ["l1", "l2", "non-zero"]
    assert [row.split()[:4] for row in rows] == [["0.01", "0", "2", "0.6111"], ["100", "0", "0", "0.5000"]]


def test_check_lists_every_error(run, files):
    files(m_mln=MODEL + "1 Hapy(x)\n1 Rich(x, y)\n1 Rich(x) ^\n", e_db="Rich(A)\nRich(\nPoor(A)")
    result = run("check m.mln -e e.db")
    places = [line.split(": ")[0] for line in result.err.splitlines()]
    assert (result.status, places) == (1, ["m.mln:5:3", "m.mln:6:3", "m.mln:7:12", "e.db:2:5", "e.db:3:1"])


def test_check_warns_of_idle_and_misleading_formulas(run, files):
    declarations = "Can(t)\nLink(t, t)\nKind(t, kind!) where Can\n"
    formulas = "Kind(x, A) ^ Kind(x, B)\nLink(x, x) => Kind(x, A)\n"
    formulas += "Kind(x, k) ^ Link(x, y) => Kind(y, k)\nKind(x, +k)\n"
    files(m_mln=declarations + formulas, e_db="Can(P)\nCan(Q)\nLink(P, Q)\nLink(P, R)")
    result = run("check m.mln -e e.db -q Kind")
    warnings = [line for line in result.out.splitlines() if "warning:" in line]
    assert [line[:7] for line in warnings] == ["m.mln:4", "m.mln:5", "m.mln:6"]
    assert "Link(P, R) => Kind(R, A)" in warnings[2]
    assert result.status == 0
    assert "inference will be exact" in result.out
    assert "m.mln:6:1: warning" in run("check m.mln").out


def test_check_predicts_without_grounding_a_blow_up(run, files):
    files(m_mln="n = {1,...,40}\nP(n)\nP(x) ^ P(y)", big_mln="n = {1,...,9000}\nP(n)\nP(x) ^ P(y) => P(z)")
    assert "1,600 groundings; inference will not be exact" in run("check m.mln -q P").out
    result = run("check big.mln -q P")
    assert (result.status, "big.mln:3:1" in result.err, "about 729,000,000,000" in result.out) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{INFER} -lazy", "there is no option -lazy; drop it"),
        (f"{INFER} -r e.db", "e.db: is an input"),
        (f"{INFER} --method magic", "there is no method"),
        (f"{INFER} --open Rich --closed Rich", "both open and closed"),
        ("infer -i none.mln -q Happy", "none.mln: cannot be read"),
        ("infer -i m.mln -q happy", "query: happy is not declared; did you mean Happy?"),
        ("infer -i m.mln -q Happy", "no atom of Happy exists"),
        ("infer -i m.mln -e e.db -q Happy(Bobb)", "no atom of Happy(Bobb) exists"),
        ("explain -i m.mln -e e.db -q Happy Rich(Bob)", "Rich is evidence"),
        ("evaluate e.db t.db", "e.db:2:1: !Rich(Anna) is not a ground atom"),
        ("cv -i m.mln -t t.db -q Happy", "two worlds or more"),
    ],
)
def test_mistakes_get_one_message(run, line, message):
    result = run(line)
    assert (result.status, result.out) == (1, "")
    assert message in result.err.splitlines()[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
def test_a_grounding_past_the_memory_cap_is_refused(files):
    files(m_mln="n = {1,...,400}\nP(n)\n1 P(x) ^ P(y) => P(z)")
    script = f'ulimit -v 4000000 -t 30; exec "{sys.executable}" -m mln infer -i m.mln -q P'
    result = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert result.stderr.startswith("m.mln:3:1: `P(x) ^ P(y) => P(z)` needs 64,000,000 groundings")
