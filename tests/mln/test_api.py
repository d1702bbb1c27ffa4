"""The Python API: tables in, frames out, edits, and the tools."""

import math
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import mln
from mln import InputError, Model
from mln.grounding.relation import Index, Relation
from tests.mln.enumerator import bindings, free, holds, random_problem, spell, text_of

TOPICS = """Word(page, word)
Topic(page, topic!)
0 Word(p, +w) => Topic(p, +t)
2 Word(p, "goal") => Topic(p, "sport")
1 Word(p, "Vote") => Topic(p, "news")
"""
WORDS = {"id": [7, 7, 9], "token": ["goal", "Vote", "other"]}


@pytest.mark.parametrize(
    "table",
    [
        list(zip(*WORDS.values(), strict=True)) * 2,
        pl.DataFrame(WORDS),
        pl.DataFrame(WORDS, {"id": pl.UInt8, "token": pl.Categorical}).lazy(),
        pl.DataFrame(WORDS, {"id": pl.Int32, "token": pl.Enum(["unused", "other", "Vote", "goal"])}),
        pl.DataFrame({"id": [7, 7, 9], "token": ["goal", "Vote", "goal"], "truth": [True, True, False]}),
        pd.DataFrame(WORDS),
        pd.DataFrame(WORDS).astype({"id": "Int64", "token": "category"}),
    ],
)
def test_every_kind_of_table(table):
    frame = Model.parse(TOPICS).infer({"Word": table}, "Topic")["Topic"]
    assert frame.columns == ["page", "topic", "probability"]
    assert frame["page", "topic"].rows() == [(7, "sport"), (7, "news"), (9, "sport"), (9, "news")]
    assert frame["probability"].to_list() == approx([0.731059, 0.268941, 0.5, 0.5], abs=1e-6)


def test_results_take_the_callers_names_and_dtypes():
    schema = {"url": pl.Int64, "label": pl.Enum(["news", "sport"]), "truth": pl.Boolean}
    given = pl.DataFrame([(2**40, "news", None), (2**41, "news", True)], schema, orient="row")
    frame = Model.parse(TOPICS).infer({"Word": [], "Topic": given}, "Topic")["Topic"]
    assert frame.schema == {"url": pl.Int64, "label": schema["label"], "probability": pl.Float64}
    assert frame.rows() == [(2**40, "sport", 0.5), (2**40, "news", 0.5)]


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"Words": []}, "did you mean Word"),
        ({"Word": [(1,)]}, "table Word:1: .*give the arguments"),
        ({"Word": pl.DataFrame({"a": [1], "b": ["x"], "c": [1]})}, "its columns are a, b, c"),
        ({"Word": pl.DataFrame({"a": [1, None], "b": ["x", "y"]})}, "table Word:2: the column `a` is null"),
        ({"Word": pl.DataFrame({"a": [1.5], "b": ["x"]})}, "cast it to integers or strings"),
        ({"Word": [(1, "x", True), (1, "x", False)]}, "table Word:2: .* differently at table Word:1"),
        ({"Word": [("1", "x")], "Topic": [(1, "news")]}, "page 1 is given both as text and as a number"),
        ([("Word", 1, "x")], "this is not evidence"),
    ],
)
def test_bad_tables(evidence, message):
    with pytest.raises(InputError, match=message):
        Model.parse(TOPICS).infer(evidence, "Topic")


def test_long_unsorted_tables_with_repeats_and_a_shared_enum():
    rng, words = np.random.default_rng(0), [f"w{number}" for number in range(8000)]
    weights = rng.normal(size=7000).round(3)
    lines = "\n".join(f'{weight} Word(p, "w{number}") => Good(p)' for number, weight in enumerate(weights))
    model = Model.parse(f"Word(page, word)\nGood(page)\nWord(p, +w) => Good(p)\n{lines}")
    for dtype in (pl.Enum(words), pl.Enum(words), pl.Enum(words[::-1])):
        page, word = rng.integers(3000, size=40000).repeat(2), rng.integers(8000, size=40000).repeat(2)
        table = pl.DataFrame({"page": page, "word": pl.Series(words, dtype=dtype).gather(word)}).sample(
            fraction=1, shuffle=True, seed=0
        )
        page, word = np.unique([page, word], axis=1)
        log_odds = np.bincount(page, np.append(weights, np.zeros(1000))[word])
        frame = model.infer({"Word": table}, "Good")["Good"]
        assert frame["probability"].to_numpy() == approx(1 / (1 + np.exp(-log_odds[frame["page"]])))


@pytest.mark.parametrize(
    ("width", "span", "length"), [(1, 50, 99), (1, 10**8, 99), (3, 9, 900), (3, 10**6, 140_000), (0, 1, 3)]
)
def test_index_against_a_dictionary(width, span, length):
    rng = np.random.default_rng(0)
    keys = rng.integers(2, span + 2, (width, length), np.int32)
    probes = np.concatenate([keys[:, ::7], rng.integers(0, span + 4, (width, 500), np.int32)], axis=1).copy()
    numbers = {}
    groups = [numbers.setdefault(tuple(row), len(numbers)) for row in keys.T.tolist()]
    assert Index(keys).group.tolist() == groups
    assert Index(keys).find(probes).tolist() == [numbers.get(tuple(row), -1) for row in probes.T.tolist()]
    assert (Relation(keys).grouped()[1] is None) == (len(numbers) == length)


def test_a_huge_domain_of_kinds_costs_only_its_candidates():
    declarations = "Can(item, word)\nCue(item, word, cue)\nPick(item, word!) where Can\n"
    model = Model.parse(declarations + "Cue(i, w, +c) => Pick(i, w)")
    items = range(10_000)
    world = {
        "Can": [(item, 2 * item + rival) for item in items for rival in (0, 1)],
        "Cue": [(item, 2 * item, "near") for item in items],
    }
    picks = [(item, 2 * item + (item % 4 == 0)) for item in items]
    fit = model.fit([world | {"Pick": picks}], "Pick", l1=1)
    assert fit.model.infer(world, "Pick")["Pick"]["probability"][:2].to_list() == approx(
        [0.75, 0.25], abs=1e-3
    )


def test_edits_return_new_models(tmp_path):
    model = Model.parse(TOPICS)
    edited = model.with_domain("topic", ["arts", "news"]).with_formulas(
        "Link(page, page)", "0.5 Link(p, q) ^ Topic(q, t) => Topic(p, t)"
    )
    edited.save(tmp_path / "m.mln")
    again = Model.load(tmp_path / "m.mln")
    assert (model.text, again.text) == (TOPICS, edited.text)
    assert (again.constants("topic"), again.used_predicates) == (
        ["arts", "news", "sport"],
        {"Word", "Topic", "Link"},
    )
    assert again.weights()["index", "constants", "weight"].rows() == [
        (0, ["goal", "sport"], 2),
        (0, ["Vote", "news"], 1),
        (1, [], 0.5),
    ]
    assert again.without_formula(0).weights()["weight"].to_list() == [0.5]
    assert pickle.loads(pickle.dumps(again)).text == again.text
    blank = Model.parse("Word(page, word)\nTopic(page, topic!)\n3 Topic(p, +t)\n( Word(p,+w) )=>Topic(p,+t)")
    assert blank.with_weights_of(again).weights()["constants", "weight"].rows() == [
        ([], 3),
        (["goal", "sport"], 2),
        (["Vote", "news"], 1),
    ]


def test_written_evidence_gives_the_same_answers(tmp_path):
    for seed in range(30):
        problem = random_problem(seed, hard=False)
        model = Model.parse(problem.text)
        mln.write_db(model, problem.evidence, tmp_path / "e.db", problem.query)
        assert model.infer(tmp_path / "e.db", problem.query).probabilities() == approx(problem.marginals())


def test_explanations_are_the_effect_of_removing_one_ground_formula():
    checked = 0
    for seed in range(40):
        problem = random_problem(seed, hard=False)
        atom, (truth, log_weights) = (
            problem.open_atoms()[seed % len(problem.open_atoms())],
            problem.posterior(),
        )
        found = Model.parse(problem.text).explanation(problem.evidence, problem.query, atom)
        assert found.probability == approx(problem.marginals()[spell(atom)])
        effects = {}
        for rule in problem.rules:
            for binding in bindings(sorted(free(rule.formula))) if not rule.scored else ():
                without = log_weights - rule.weights[tuple(map(binding.get, rule.plus))] * holds(
                    rule.formula, binding, truth
                )
                effect = found.probability - np.exp(without - np.logaddexp.reduce(without))[truth[atom]].sum()
                effects.setdefault(text_of(rule.formula, binding), []).append(effect)
        for reason in found.reasons:
            if "Score" not in reason.formula:
                assert any(reason.effect == approx(effect, abs=1e-9) for effect in effects[reason.formula]), (
                    problem.text
                )
                checked += 1
    assert checked > 100


def test_explanations_of_a_wide_network_are_marked_as_estimates():
    model = Model.parse("item = {1,...,60}\nP(item)\n2 P(1)\n-0.01 P(x) ^ P(y)\n0.5 EXIST x P(x)")
    found = model.explanation(None, "P", "P(1)")
    assert not found.is_exact
    assert (found.reasons[0].formula, found.reasons[0].log_odds) == ("P(1)", approx(2))
    assert all(-0.01 - 1e-9 <= reason.log_odds < 1e-6 for reason in found.reasons[1:])


def test_ground_network_as_a_graph():
    folder = Path(__file__).parent / "cases/block-hmm"
    graph = Model.load(folder / "model.mln").graph(folder / "evidence.db", "State")
    names = [f"State(T{step},state!)" for step in range(3)]
    assert sorted(map(sorted, graph.edges)) == [names[:2], names[1:]]
    assert graph.edges[names[:2]]["formulas"] == ["State(t,s) ^ Succ(t,u) => State(u,s)"]


def test_scores(files):
    files(
        r_txt="P(A) 0.9\nP(B) 0.6\nP(C) 0.6\nP(D) 0\nP(E) 0.7",
        t_db="P(A)\nP( C )\nP(D)\n?P(E)\nQ(A)",
        map_txt="P(A)\nP(B)",
    )
    likelihood = (math.log(0.9) + math.log(0.4) + math.log(0.6) + math.log(1e-4)) / 4
    assert mln.evaluate("r.txt", "t.db") == {
        "P": approx((4, 3, (1 + 2 / 3 + 3 / 4) / 3, likelihood, 2 / 3, 2 / 3, 2 / 3))
    }
    assert mln.evaluate("map.txt", "t.db")["P"][-3:] == approx((1 / 2, 1 / 3, 0.4))


def test_inference_imports_neither_torch_nor_scipy():
    code = "import mln, sys; mln.Model.parse('A\\n1 A').infer({}, 'A')['A']\n"
    code += "print({'torch', 'scipy.special', 'scipy.sparse'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "set()\n"
    )
