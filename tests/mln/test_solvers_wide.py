"""Components too wide to eliminate, on models whose symmetry gives their answers."""

import itertools
import math
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.alchemy import CORA_QUERY, UWCSE_CLOSED, Task
from mln import InputError, Model
from mln.inference import dispatch, gates, integer

EQUIVALENCE = "Same(t,t)\nSame(x,x).\nSame(x,y) => Same(y,x).\nSame(x,y) ^ Same(y,z) => Same(x,z)."
MATCHING = "M(t,u)\nEXIST y M(x,y).\nM(x,y) ^ M(z,y) => x = z."


def model(size, *lines):
    return Model.parse("\n".join([f"t = {{1,...,{size}}}", *lines]))


def assert_near(answers, expected, tolerance=0.025):
    for answer in answers:
        assert answer.method != "exact"
        assert abs(answer.probability - expected(answer.atom)) < min(tolerance, 6 * answer.standard_error), (
            answer
        )


def is_diagonal(atom):
    return len(set(atom[atom.index("(") + 1 : -1].split(","))) == 1


def mean_share(size, log_weight):
    """Of true atoms, when a world's log weight depends on their number alone."""
    weights = np.array([math.comb(size, k) * math.exp(log_weight(k)) for k in range(size + 1)])
    return weights @ np.arange(size + 1) / weights.sum() / size


def test_hard_transitivity_does_not_trap_auto():
    size, weight, totals = 8, 0.1, [1.0]

    def by_class_size(count):
        """The weights of the partitions of ``count`` things, by the size of the first one's class."""
        return np.array(
            [
                math.comb(count - 1, k - 1) * math.exp(weight * k * k) * totals[count - k]
                for k in range(1, count + 1)
            ]
        )

    for count in range(1, size + 1):
        totals.append(by_class_size(count).sum())
    together = by_class_size(size) @ np.arange(size) / totals[size] / (size - 1)
    answers = model(size, EQUIVALENCE, f"{weight} Same(x,y)").infer({}, "Same", samples=8000).answers()
    assert_near(answers, lambda atom: 1 if is_diagonal(atom) else together, 0.06)


def test_permutations_are_swapped_between():
    orders = np.array(list(itertools.permutations(range(7))))
    fixed = (orders == np.arange(7)).sum(axis=1)
    stays = np.exp(fixed) @ fixed / np.exp(fixed).sum() / 7
    answers = (
        model(7, MATCHING.replace("u)", "t)"), "1 M(x,x)", "EXIST x M(x,y).")
        .infer({}, "M", method="mcsat", samples=12000)
        .answers()
    )
    assert_near(answers, lambda atom: stays if is_diagonal(atom) else (1 - stays) / 6, 0.05)


@pytest.mark.parametrize("tie", ["P(x) => P(x % 30 + 1).", "40 P(x) => P(x % 30 + 1)"])
def test_a_cycle_of_implications_flips_as_one(tie):
    result = model(30, "P(t)", tie, "0.001 P(x) ^ P(y)").infer({}, "P", samples=8000)
    assert_near(result.answers(), lambda atom: 1 / (1 + math.exp(-0.9)))
    assert {answer.method for answer in result.answers()} == {"mcsat"}


def test_gibbs_says_when_it_is_trapped_and_auto_gets_out():
    magnet = model(26, "P(t)", "0.4 P(x) <=> P(y)", "0.02 P(x)")
    assert "chains disagree on 26 variables" in magnet.infer({}, "P", method="gibbs").notes[-1]
    result = magnet.infer({}, "P", samples=2000)
    expected = mean_share(26, lambda k: 0.02 * k - 0.8 * k * (26 - k))
    assert_near(result.answers(), lambda atom: expected, 0.08)
    assert not any("disagree" in note for note in result.notes)


def test_auto_chooses_for_each_component_and_repeats_on_any_number_of_threads(monkeypatch):
    mixed = model(30, "P(t)", "Q(t)", "-0.02 P(x) ^ P(y)", "1 Q(x)")
    answers = mixed.infer({}, "P,Q", seed=3).answers()
    assert {(answer.atom[0], answer.method) for answer in answers} == {("P", "gibbs"), ("Q", "exact")}
    assert_near(answers[:30], lambda atom: mean_share(30, lambda k: -0.02 * k * k))
    assert answers != mixed.infer({}, "P,Q", seed=4).answers()
    for threads in (1, 3):
        monkeypatch.setattr("mln.compiled.thread_count", lambda threads=threads: threads)
        assert answers == mixed.infer({}, "P,Q", seed=3).answers()
    with pytest.raises(InputError, match=r"30 variables tied to P\(1\) are too entangled"):
        mixed.infer({}, "P,Q", method="exact")


def test_circuits_too_large_for_a_table_are_sampled_through_their_gates(monkeypatch):
    nested = model(3, "F(t,t)", "S(t)", "-1 F(x,y)", "1.5 S(x) <=> (EXIST y (F(x,y) ^ !S(y)))")
    exact = nested.infer({}, "F,S").probabilities()
    monkeypatch.setattr(gates, "MAX_ENTRIES", 0)
    assert_near(nested.infer({}, "F,S", method="gibbs", samples=16000).answers(), exact.get, 0.05)


@pytest.mark.parametrize("method", ["auto", "gibbs", "bp", "map"])
def test_a_contradiction_that_needs_search_is_named(method):
    pigeons = model(9, "u = {1,...,8}", MATCHING)
    with pytest.raises(InputError, match=r"model:4:1: no values of M\(1,1\).* this hard formula"):
        pigeons.map({}, "M") if method == "map" else pigeons.infer({}, "M", method=method, samples=16)


def cut_of_a_clique():
    """Each pair of 25 atoms costs 2 if they are alike; at best 13 are true."""
    return model(25, "P(t)", "1 x != y => (P(x) <=> !P(y))", "0.1 P(x)"), 13 * 12 + 12 * 11 + 0.1 * 12


@pytest.mark.parametrize("reason", ["time", "size"])
def test_an_unproven_world_comes_with_a_true_gap(reason, monkeypatch):
    if reason == "size":
        monkeypatch.setattr(integer, "MAX_TERMS", 10)
    cut, optimum = cut_of_a_clique()
    best = cut.map({}, "P", time_limit=0.2)
    assert (best.optimal, len(best["P"]), best.cost) == (False, 13, pytest.approx(optimum))
    assert 0 < best.gap <= best.cost
    assert "not proven optimal" in best.notes[-1]


def test_map_proves_a_clustering():
    close = [(a, b) for a in range(1, 16) for b in range(1, 16) if a % 3 == b % 3 and a + b != 11] + [(1, 2)]
    clusters = model(15, EQUIVALENCE, "Close(t,t)", "-1 Same(x,y)", "3 Close(x,y) => Same(x,y)")
    best = clusters.map({"Close": close}, "Same")
    assert set(best["Same"].rows()) == {(a, b) for a in range(1, 16) for b in range(1, 16) if a % 3 == b % 3}
    assert (best.optimal, best.cost) == (True, pytest.approx(4 * 1 + (3 - 1)))


@pytest.mark.parametrize("method", dispatch.METHODS)
@pytest.mark.parametrize("formulas", ["", "1 P(x) ^ P(y)"])
def test_nothing_left_open_and_nothing_to_weigh(method, formulas):
    plain = model(2, "P(t)", formulas)
    assert plain.infer({"P": [(1,), (2,)]}, "P", method=method).answers() == []
    assert plain.map({"P": [(1,), (2,)]}, "P").truths() == {}
    expected = 1 / (1 + math.exp(-3)) if formulas else 0.5
    assert plain.infer({"P": [(1,)]}, "P", method=method).probabilities() == {"P(2)": pytest.approx(expected)}
    assert plain.map({"P": [(1,)]}, "P").truths() == {"P(2)": bool(formulas)}


@pytest.mark.parametrize(
    "options",
    [{"method": "magic"}, {"samples": 0}, {"seed": -1}, {"time_limit": math.nan}, {"samples": 10**12}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        dispatch.Settings(**options).check()


def test_an_exact_answer_imports_no_other_solver():
    script = "import sys, mln; mln.Model.parse('A\\nB\\n1 A => B').infer({}, 'A,B'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    others = {f"mln.inference.{name}" for name in ("sweeps", "propagation", "gates", "decoding")} | {
        "highspy"
    }
    assert others & set(loaded.split()) == set()
    assert "mln.inference.exact" in loaded.split()


@pytest.mark.parametrize(
    ("formulas", "evidence", "query", "closed", "cost"),
    [
        ("uwcse/reference/alchemy-gen-ne.mln", "uwcse/ai-evidence.db", "advisedBy", UWCSE_CLOSED, 51.73),
        ("rc/prog-alchemy.mln", "rc/evidence.db", "category", "", 4713.02),
        ("cora/reference/alchemy-gen-small-1fold.mln", "cora/fold1.db", CORA_QUERY, "", 8991.6),
    ],
)
def test_the_known_optima_are_proven(formulas, evidence, query, closed, cost, shared, tmp_path):
    task = Task(shared / "mln" / formulas, shared / "mln" / evidence, query, closed, query == CORA_QUERY)
    best = Model.load(task.model).map(
        task.evidence, query, closed=closed, candidates=task.candidates, time_limit=300
    )
    (tmp_path / "best").write_text("\n".join(atom for atom, is_true in best.truths().items() if is_true))
    reference = task.log_weight(task.evidence.parent / "reference/highs-map.result")
    assert (best.optimal, task.log_weight(tmp_path / "best")) == (True, pytest.approx(reference, abs=1e-4))
    assert best.cost == pytest.approx(cost, abs=0.01)
