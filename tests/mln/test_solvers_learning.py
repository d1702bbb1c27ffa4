"""Sampled gradients must find the weights that exact ones do."""

import random

import pytest

from mln import InputError, Model

SMOKERS = """Friends(p,p)
Smokes(p)
Stress(p)
Noise(p)
Stress(x) => Smokes(x)
Noise(x) => Smokes(x)
Friends(x,y) => (Smokes(x) <=> Smokes(y))
Twins(p,p)
Twins(x,y) => (Smokes(x) <=> Smokes(y)).
"""


def worlds(hidden=0.0):
    rng, people = random.Random(0), range(8)
    for _ in range(20):
        stress = [x for x in people if rng.random() < 0.5]
        smokes = [rng.random() < (0.8 if x in stress else 0.3) for x in people]
        pairs = [(x, y) for x in people for y in people if x != y]
        yield {
            "Stress": [(x,) for x in stress],
            "Noise": [(x,) for x in people if rng.random() < 0.5],
            "Smokes": [(x, None if rng.random() < hidden else smokes[x]) for x in people],
            "Friends": [(x, y) for x, y in pairs if rng.random() < (0.4 if smokes[x] == smokes[y] else 0.3)],
            "Twins": [(0, 1)] * (smokes[0] == smokes[1]),
        }


def sample_everything(monkeypatch):
    monkeypatch.setattr("mln.learning.objective.narrow", lambda plan, spare: plan.is_cheap.fill(False))


@pytest.mark.parametrize("hidden", [0.0, 0.3])
def test_sampled_and_exact_fits_agree(hidden, monkeypatch):
    def fit():
        return Model.parse(SMOKERS).fit(list(worlds(hidden)), "Smokes", objective="likelihood", l1=2.5).report

    exact = fit()
    sample_everything(monkeypatch)
    sampled = fit()
    assert [one.weight for one in sampled.formulas] == pytest.approx(
        [one.weight for one in exact.formulas], abs=0.06
    )
    assert sampled.nonzero == exact.nonzero < exact.weight_count
    assert "by sampled gradients" in str(sampled) and sampled.converged


def test_the_torch_layer_gets_a_sampled_gradient(monkeypatch):
    def gradient():
        layer = Model.parse(SMOKERS).training(list(worlds()), "Smokes", objective="likelihood").module()
        layer().backward()
        return layer.weights.grad.tolist()

    exact = gradient()
    sample_everything(monkeypatch)
    assert gradient() == pytest.approx(exact, rel=0.15, abs=2)


WIDE = Model.parse("t = {1,...,40}\nP(t)\nE(t)\n0.002. P(x) ^ P(y)\nE(x) => P(x)")
HALF = {"E": [(x,) for x in range(1, 11)], "P": [(x,) for x in range(1, 21)]}


def test_a_wide_fit_repeats_under_its_seed():
    texts = [
        WIDE.fit([HALF], "P", objective="likelihood", seed=seed, max_iterations=4).model.text
        for seed in (1, 1, 2)
    ]
    assert texts[0] == texts[1] != texts[2]


def test_a_runaway_weight_is_refused():
    with pytest.raises(InputError, match=r"`E\(x\) => P\(x\)` has no finite optimum"):
        WIDE.fit([HALF], "P", objective="likelihood", l1=0)
