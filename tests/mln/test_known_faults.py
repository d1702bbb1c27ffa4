"""Faults that people met in other engines."""

import math
import os
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from pytest import approx

from mln import InputError, Model

TEN = "item = {1,...,10}\nP(item)\nP(x)\n"


def true_atoms(count):
    return "".join(f"P({number + 1})\n" for number in range(count))


def weights(fit):
    return [formula.weight for formula in fit.report.formulas]


@pytest.mark.parametrize(
    ("weight", "answer"), [(0, 0.5), (1, 0.731059), (-1, 0.268941), (3, 0.952574), (10, 0.999955)]
)
def test_one_atom(infer, weight, answer):
    assert infer(f"A\n{weight} A", "", "A") == approx({"A": answer}, abs=1e-6)


@pytest.mark.parametrize("form", ["{}.", "1000 {}"])
def test_hard_and_nearly_hard_clauses(infer, form):
    assert infer("A\nB\n" + form.format("A v B"), "", "A,B") == approx({"A": 2 / 3, "B": 2 / 3})
    assert infer("A\nB\n" + form.format("A => B"), "", "A,B") == approx({"A": 1 / 3, "B": 2 / 3})


def test_formula_query(infer):
    assert infer("A\nB\nA v B.", "", "A ^ B") == approx({"A ^ B": 1 / 3})


def test_soft_evidence(infer):
    assert infer(f"A\nB\n{math.log(3)} A => B", "0.8 A", "A,B") == approx(
        {"A": 0.727273, "B": 0.681818}, abs=1e-6
    )


def test_evidence_that_breaks_a_hard_formula(infer):
    with pytest.raises(InputError, match=r"m.mln:3:1: .*A\(K\) => B\(K\)"):
        infer("A(t)\nB(t)\nA(x) => B(x).", "A(K)\n!B(K)", "A,B")


def test_hard_formulas_that_leave_no_world(infer):
    with pytest.raises(InputError, match=r"m.mln:3:1: no values of A, B .*m.mln:4"):
        infer("A\nB\nA <=> B.\nA <=> !B.", "", "A,B")


def test_thousands_of_features_on_one_atom(infer):
    lines = [f"{1 if number < 1001 else -1} Has(F{number}) => C" for number in range(2000)]
    evidence = "\n".join(f"Has(F{number})" for number in range(2000))
    assert infer("\n".join(["C", "Has(feature)", *lines]), evidence, "C") == approx({"C": 0.880797}, abs=1e-6)


def test_comment_after_a_declaration(infer):
    assert infer("A(t) // e.g. A(x) | [B]... {}\n1 A(K)", "", "A") == infer("A(t)\n1 A(K)", "", "A")


def test_one_variable_in_two_types(infer):
    with pytest.raises(InputError, match=r"m.mln:3:13: the variable x stands for both a cat and a dog"):
        infer("A(cat)\nB(dog)\n1 A(x) => B(x)", "", "A")


def test_atom_given_twice_and_misspelt_predicate(infer):
    with pytest.raises(InputError, match=r"e.db:3:1: Smokes\(A\) is given differently at e.db:1"):
        infer("Smokes(t)", "Smokes(A)\nSmokes(B)\n?Smokes(A)", "Smokes")
    with pytest.raises(InputError, match=r"e.db:1:1: Smoke is not declared; did you mean Smokes\?"):
        infer("Smokes(t)", "Smoke(A)", "Smokes")


@pytest.mark.parametrize("objective", ["pseudo-likelihood", "likelihood"])
def test_l1_path(learn, objective):
    found = [weights(learn(TEN, true_atoms(8), "P", l1=l1, objective=objective))[0] for l1 in (0, 0.5, 3)]
    assert found[:2] == approx([math.log(4), math.log(3)], abs=1e-6)
    assert found[2] == 0


def test_no_finite_optimum(learn):
    with pytest.raises(InputError, match=r"m.mln:3:1: .* no finite optimum"):
        learn(TEN, true_atoms(10), "P", l1=0)


def test_unknown_atoms_teach_nothing(learn):
    data = true_atoms(3) + "".join(f"?P({number})\n" for number in range(5, 11))
    assert weights(learn(TEN, data, "P", l1=0)) == approx([math.log(3)], abs=1e-6)


def test_fixed_weight_stays(learn):
    fit = learn(TEN + "Q(item)\n1.2345678912. Q(x) => P(x)\n", true_atoms(8) + "Q(1)\nQ(9)", "P", l1=1, l2=1)
    assert weights(fit)[1] == 1.2345678912
    assert "\n1.2345678912. Q(x) => P(x)\n" in fit.model.text


def test_formula_that_never_fires(learn):
    fit = learn(TEN + "Q(item)\n2 Q(x) => P(x)\n", true_atoms(8), "P", l1=0)
    assert weights(fit) == [approx(math.log(4)), 0]
    assert [formula.support for formula in fit.report.formulas] == [10, 0]
    assert "unsupported" in str(fit.report)


def test_order_and_hash_seed_change_nothing(files):
    folder = Path(__file__).parent / "cases/smokers-iff"
    declarations, formulas = (folder / "model.mln").read_text().split("\n\n")
    formulas, evidence = formulas.splitlines(), (folder / "evidence.db").read_text().splitlines()
    outputs = []
    for seed in range(2):
        files(m_mln="\n".join([declarations, *formulas]), e_db="\n".join(evidence))
        command = [sys.executable, "-m", "mln", "infer", "-i", "m.mln", "-e", "e.db", "-q", "Smokes,Cancer"]
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        outputs.append(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)
        random.Random(seed).shuffle(formulas)
        random.Random(seed).shuffle(evidence)
    assert outputs[0] == outputs[1] != b""


@pytest.mark.parametrize(
    ("formula", "count"), [("1 R(x, y, z) => Q(x)", 1), ("1e-6 R(x, y, z) v Q(x)", (2000**2 - 1) / 1e6)]
)
def test_work_follows_the_true_atoms(formula, count):
    model = Model.parse("".join(f"{t} = {{1,...,2000}}\n" for t in "abc") + f"R(a, b, c)\nQ(a)\n{formula}")
    evidence = {"R": [(number, number, number) for number in range(1, 11)]}
    model.infer(evidence, "Q")  # Loads the kernels.
    tracemalloc.start()
    found = model.infer(evidence, "Q").probabilities()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["Q(1)"] == approx(1 / (1 + math.exp(-count)), abs=1e-10)
    assert peak < 50e6


def test_failed_learning_leaves_the_input_whole(files, run):
    files(m_mln=TEN, t_db=true_atoms(10), old_mln="earlier")
    assert run("learn -i m.mln -t t.db -q P --l1 0 -o m.mln").status == 1
    assert run("learn -i m.mln -t t.db -q P --l1 0 -o old.mln").status == 1
    assert (Path("m.mln").read_text(), Path("old.mln").read_text()) == (TEN, "earlier")
