"""What each piece of syntax means, and what bad input is told."""

import contextlib
import math
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from mln import InputError, Model
from mln.language.constants import read_constant, spell

PEOPLE = "person = {Anna, Bob}\nP(person)\nQ(person)\nR(person, person)\n"
STEPS = "step = {1,...,4}\nP(step)\nQ(step)\n"


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (
            "1 !P(x) ^ Q(x) v R(x,x) => P(Bob) <=> Q(Bob)",
            "1 ((((!P(x)) ^ Q(x)) v R(x,x)) => P(Bob)) <=> Q(Bob)",
        ),
        ("1 P(x) ^ exist y R(x,y) v Q(y)", "1 P(x) ^ (R(x,Anna) v Q(Anna) v R(x,Bob) v Q(Bob))"),
        ("1 P(x) => Forall y, z R(y,z)", "1 P(x) => R(Anna,Anna) ^ R(Anna,Bob) ^ R(Bob,Anna) ^ R(Bob,Bob)"),
        ("1 FORALL x, y R(x,y) ^ P(x)", "1 R(x,y) ^ P(x)"),
        ("1 P(x) ^ (EXIST x Q(x))", "1 P(x) ^ (Q(Anna) v Q(Bob))"),
        ("1 P(x) ^ // why\n  Q(x)\n\n  => /* so */ R(x,x)\n v P(Bob)", "1 P(x) ^ Q(x) => R(x,x) v P(Bob)"),
        ("1 *P(x) ^ Q(x)\n1 P(x) ^ Q(x)", "2 P(x) ^ Q(x)\n1 !P(x) ^ Q(x)"),
        ("1 x != y ^ R(x,y)", "1 R(Anna,Bob)\n1 R(Bob,Anna)"),
        ("1 y = x ^ P(x)", "1 P(x)"),
        ("1 P(v) v Q(v)\n+.5e1 R(x',x-y)", "1 P(x) v Q(x)\n5 R(x,y)"),
        ("1.5. P(x)\n-1(Q(x))\n2!R(x,y)", "1.5 P(x)\n-1 Q(x)\n-2 R(x,y)"),
        ("1 P(+x)\n0.5 P(Bob)\n0.25 P( Bob ) // again", "1 P(Anna)\n1.75 P(Bob)"),
        ("0 P(+x)\n1 P(Bob)\n ^ Q(Bob)", "1 P(Bob) ^ Q(Bob)"),
        ("0 R(+x,x)\n1 R(Anna,Bob)\n2 R(Bob,Bob)", "1 R(Anna,Bob)\n2 R(Bob,Bob)"),
        ("/* 1 P(x)\n2 P(x) */ 3 Q(x)", "3 Q(x)"),
        ("P(x) v Q(x)", ""),
    ],
)
def test_two_spellings_of_one_model(infer, written, meant):
    assert infer(PEOPLE + written, "", "P,Q,R") == approx(infer(PEOPLE + meant, "", "P,Q,R"))


@pytest.mark.parametrize(
    ("formula", "counts"),
    [
        ("Q(i) => P(i+1)", [0, 1, 1, 0]),
        ("Q(i) => P(i-1)", [1, 0, 1, 0]),
        ("P(i) ^ Q(2 * i)", [1, 1, 0, 0]),
        ("P(i) v Q(i + 1)", [0, 1, 0, 0]),
        ("i % 2 = 0 ^ P(i)", [0, 1, 0, 1]),
        ("Q(j) ^ j < i => P(i)", [0, 1, 2, 2]),
        ("Q(j) ^ i + j >= 6 ^ P(i)", [0, 1, 1, 2]),
        ("P(4 / (i - 1)) ^ Q(i)", [1, 0, 0, 1]),
        ("(0 - i) / 3 = -1 ^ P(i)", [0, 0, 1, 1]),
        ("P(i) ^ EXIST j (j > i ^ Q(j - 1) ^ j < 4)", [1, 1, 0, 0]),
    ],
)
def test_arithmetic(infer, formula, counts):
    found = infer(f"{STEPS}1 {formula}", "Q(1)\nQ(2)\nQ(4)", "P")
    assert list(found.values()) == approx(list(map(sigmoid, counts)))


def test_functions(infer):
    model = "person mother(person)\nP(person)\nQ(person)\n"
    model += "1 Q(x) => P(mother(mother(x)))\n2 mother(x) = Eve ^ P(x)"
    found = infer(model, "Eve = mother(Ann)\nAnn = mother(Bob)\nQ(Bob)\nQ(Ann)", "P")
    assert found == approx({"P(Ann)": sigmoid(2), "P(Bob)": 0.5, "P(Eve)": sigmoid(1)})


def test_numeric_function(infer):
    found = infer(PEOPLE + "real Score(person)\n2 (P(x)) * Score(x)", "-0.25 = Score(Anna)", "P")
    assert found == approx({"P(Anna)": sigmoid(-0.5), "P(Bob)": 0.5})


def test_several_exclusive_arguments(infer):
    found = infer("row = {1, 2}\ncolumn = {A, B}\nAt(row!, column!)\n1 At(r, B)", "!At(2, A)", "At")
    total = 1 + 2 * math.e
    assert found == approx({"At(1,A)": 1 / total, "At(1,B)": math.e / total, "At(2,B)": math.e / total})


def test_quoted_constants_are_their_own(infer):
    found = infer('P(t)\n1 P("A")\n2 P(A)\n3 P("a, \\"b\\" // c")\n4 P("1")\n5 P(1)', "", "P")
    spellings = ['"A"', "A", '"a, \\"b\\" // c"', '"1"', "1"]
    assert found == approx({f"P({one})": sigmoid(weight) for weight, one in enumerate(spellings, 1)})


@given(st.one_of(st.integers(-(10**17), 10**17), st.text().filter(lambda text: not text.startswith("\0"))))
def test_any_constant_survives_a_file(key):
    assert read_constant(spell(key)) == key
    assert Model.parse("P(t)").with_domain("t", [key]).constants("t") == [key]


def test_open_and_closed_worlds(infer):
    model = PEOPLE + "1 Q(x) => P(x)"
    summed_out = (2 * math.e) / (3 * math.e + 1)
    assert infer(model, "", "P")["P(Bob)"] == approx(summed_out)
    assert infer(model, "Q(Anna)", "P", open="Q")["P(Bob)"] == approx(summed_out)
    assert infer(model, "?Q(Bob)", "P") == approx({"P(Anna)": 0.5, "P(Bob)": summed_out})
    assert infer(model, "Q(Anna)", "P")["P(Bob)"] == 0.5
    assert infer(model, "", "P", closed="Q")["P(Bob)"] == 0.5
    assert infer(model.replace("Q(person)", "*Q(person)"), "", "P")["P(Bob)"] == 0.5
    assert infer(model, "Q(Anna)\n!P(Anna)", "P", candidates=True) == approx({"P(Anna)": sigmoid(1)})


def test_partly_ground_and_formula_queries(infer):
    model, p = PEOPLE + "1 R(x,y)", sigmoid(1)
    assert list(infer(model, "", "R(x,Bob),R(y,y)")) == ["R(Anna,Bob)", "R(Bob,Bob)", "R(Anna,Anna)"]
    found = infer(model, "R(Anna,Anna)", "EXIST y R(x,y), FORALL x,y R(x,y)")
    assert found == approx(
        {"EXIST y R(Anna,y)": 1, "EXIST y R(Bob,y)": 1 - (1 - p) ** 2, "FORALL x,y R(x,y)": p**3}
    )


def test_long_disjunctions_stay_linear_and_exact(infer):
    found = infer(
        "item = {1,...,3000}\nP(item)\nQ(item)\n-8 P(x)\nEXIST x (P(x) ^ Q(x)).", "", "P(1)", method="exact"
    )
    each = sigmoid(-8) / 2
    assert found["P(1)"] == approx((sigmoid(-8) - each * (1 - each) ** 2999) / (1 - (1 - each) ** 3000))


def test_lines_that_differ_in_constants_fold(infer):
    lines = [f'{n / 10} Has(d, "w{n % 20}") ^ Has(d, "all") => Is(d, {"AB"[n % 2]})' for n in range(30)]
    model = "Has(doc, word)\nIs(doc, class!)\n" + "\n".join(lines)
    assert len(Model.parse(model).formulas) == 1
    found = infer(model, 'Has(D,"all")\nHas(D,"w3")\nHas(D,"w4")\nHas(D,"new")', "Is")
    assert found["Is(D,A)"] == approx(sigmoid(0.4 + 2.4 - 0.3 - 2.3))


def test_include(files, infer):
    files(head_mln=PEOPLE, more_db="Q(Bob)", loop_mln='#include "m.mln"')
    assert infer('#include "head.mln"\n1 Q(x) => P(x)', '#include "more.db"', "P")["P(Bob)"] == approx(
        sigmoid(1)
    )
    with pytest.raises(InputError, match=r"loop.mln:1:1: m.mln includes itself"):
        infer('#include "loop.mln"', "", "P")


CLEAN = ('Likes(person, thing)\nP(person)\n-1.5 Likes(x, "café") => P(x)\n', 'Likes(Zoë, "café")\n')


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace('"café"', "“café”").replace("-", "−"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("é", "e\u0301").replace("ë", "e\u0308"),
        lambda text: "\n \n" + text.replace("(", " ( ").replace("\n", "\t\n\n").rstrip(),
    ],
)
def test_files_as_people_save_them(infer, saved):
    expected = approx({"P(Zoë)": sigmoid(-1.5)})
    assert infer(saved(CLEAN[0]), CLEAN[1], "P") == expected
    assert infer(CLEAN[0], saved(CLEAN[1]), "P") == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 P(x) => Q(x) => P(x)", "5:16: a => b => c is ambiguous"),
        ("1 P(x) & Q(x)", r"5:8: unexpected '&'; write \^"),
        ("1 P(x) ^ (Q(x)", "5:15: the formula lacks a closing bracket"),
        ("1,5 P(x)", "5:2: .*decimal point"),
        ("1 P(x, y)", "5:3: P takes 1 argument"),
        ("1 P(x).", "5:1: a hard formula has no weight"),
        ("1 P(x) ^ y = z", "5:10: the variable y has no type"),
        ("1 EXIST y P(x)", "5:9: y is not a variable"),
        ("1 P(x) ^ x < 3", "5:1: x is a person, such as Anna"),
        ('1 P("bob")\n1 Q(bob)', '6:1: the variable bob is spelt like the constant "bob"'),
        ('1 P("\\q")', "5:5: .*escape"),
        ("S(person) where R", "5:1: R does not fit"),
        ("S(person) where Qq", "5:1: Qq is not declared; did you mean Q"),
        ("P(person!)", "5:1: P is already declared at m.mln:2"),
        ("t = {a}", "5:6: a is not a constant"),
        ("t = {1,...,99999999999}", "5:8: more than 10,000,000 values"),
        ("/* open", "5:1: this comment is never closed"),
        ('#include "f.cpp"', "5:1: included code is never run"),
        ("1e999 P(x)", "5:1: this weight is too large"),
        ("1 " + "(" * 5000 + "P(x)" + ")" * 5000, "5:1: nested more than 100 deep"),
        ("1 " + "P(x) <=> " * 40 + "P(x)", "5:3: more than 12 <=>"),
        ("1 " + "*P(x) ^ " * 40 + "P(x)", "5:1: more than 10 stars"),
        (
            "n = {1,...,100000}\nN(n)\n1 N(a) ^ N(b) => N(c)",
            r"7:1: `N\(a\) .*` needs 1,000,000,000,000,000 groundings",
        ),
        (
            "n = {1,...,100000}\nN(n, n)\n1 N(a, b)",
            "6:1: N, which is summed out .* needs 10,000,000,000 atoms",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_bad_models(infer, line, message):
    with pytest.raises(InputError, match="^m.mln:" + message):
        infer(PEOPLE + line, "", "P")


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ("P(anna)", "1:1: anna is not a constant"),
        ("P(Anna Smith)", "1:2: .*double quotes"),
        ("P(Anna, Bob)", "1:1: P takes 1 argument"),
        ("1.5 P(Anna)", "1:1: 1.5 is not a probability"),
        ("S(Anna)", "1:1: S is a numeric function"),
        ("A = f(Bob)\nB = f(Bob)", r"2:1: B = f\(Bob\) clashes with A = f\(Bob\) at e.db:1"),
        ("Q(Bob)\nK(Bob, X)\nK(Bob, Y)", "3:1: .*`!` allows only one"),
        ("Q(Bob)\n!K(Bob, X)\n!K(Bob, Y)", "2:1: .*are all false"),
        ("Q(Bob)\nK(Anna, X)", "2:1: .*exists only where Q is"),
    ],
)
def test_bad_evidence(infer, evidence, message):
    with pytest.raises(InputError, match="^e.db:" + message):
        infer(PEOPLE + "real S(person)\nperson f(person)\nK(person, kind!) where Q", evidence, "P,K")


FUZZ_MODEL = """t = {A, "b", C}
n = {1,...,3}
P(t) // one
K(t, n!) where P
E(t, t)
t f(t)
real S(t)
0 E(x, +y) => K(x, +k)
0.5 E(x, "b") => K(x, 2)
-1.5. (K(x, k) ^ K(y, k + 1) ^ x != y) * S(x)
1 *P(x) <=> EXIST y (E(x, y) ^ !K(f(y), 1))
K(x, 1) v K(x, 2) v /* or */ !E(x, x).
"""
FUZZ_EVIDENCE = 'P(A)\nP("b")\nE(A, "b")\n?E(C, A)\n0.3 E(A, A)\n!K(A, 3)\nA = f(C)\n0.5 = S(A)\n'
PIECES = [
    *'()!?^v+*-.,="\\/{}<>#% \n\0é1xAP',
    "=>",
    "<=>",
    "EXIST x ",
    "FORALL y ",
    "...",
    "/*",
    "where ",
    "real ",
    "1e9",
    "f(x)",
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        at, source = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        piece = rng.choice([rng.choice(PIECES), "", text[source : source + rng.randint(1, 12)]])
        text = text[:at] + piece + text[at + rng.choice([0, 0, 1, 1, 4]) :]
    return text


def fuzz_once(seed):
    rng = random.Random(seed)
    model, evidence = (
        (mutated(FUZZ_MODEL, rng), FUZZ_EVIDENCE) if seed % 3 else (FUZZ_MODEL, mutated(FUZZ_EVIDENCE, rng))
    )
    Path("e.db").write_text(evidence, encoding="utf-8")
    with contextlib.suppress(InputError):
        found = Model.parse(model).infer("e.db", "K", method="exact").probabilities()
        assert all(0 <= probability <= 1 + 1e-9 for probability in found.values()), (model, evidence)
        return True
    return False


def test_mutated_files_give_an_answer_or_a_message(files):
    assert 40 < sum(map(fuzz_once, range(600))) < 560
