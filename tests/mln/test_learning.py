"""Fits: the learned file, the options, and the PyTorch layer."""

import math

import numpy as np
import pytest
import torch
from pytest import approx

from mln import InputError, Model

TOPICS = """// Topics of pages

Word(page, word)  // one a row
Topic(page, topic!)

/* The classifier */ Word(p, +w)
    => Topic(p, +t)  // per word
Word(p, "spam") => !Topic(p, "news").
"""


def pages(seed, count=300):
    """Words 0, 1 and 2 give the topic away; the rest are noise."""
    rng, topics = np.random.default_rng(seed), ["news", "sport", "arts"]
    labels = rng.integers(3, size=count)
    words = [
        (page, f"w{label if rng.random() < 0.9 else rng.integers(3)}") for page, label in enumerate(labels)
    ]
    words += [(page, f"w{word}") for page in range(count) for word in rng.integers(3, 30, 3)]
    return {"Word": words, "Topic": [(page, topics[label]) for page, label in enumerate(labels)]}


def instances(model):
    return {
        tuple(constants): weight
        for constants, weight in model.weights()["constants", "weight"].rows()
        if constants
    }


def test_a_planted_rule_is_recovered_in_the_users_own_file():
    fit = Model.parse(TOPICS).fit([pages(0)], "Topic", l1=8, unit_clauses=False)
    assert set(instances(fit.model)) == {("w0", "news"), ("w1", "sport"), ("w2", "arts")}
    lines = fit.model.text.splitlines()
    assert [line for line in lines if '"w' not in line and "{" not in line] == TOPICS.replace(
        "*/ W", "*/ 0 W"
    ).splitlines()
    assert sorted(fit.model.constants("topic")) == ["arts", "news", "sport"]
    assert (fit.report.converged, fit.report.nonzero, fit.report.weight_count) == (True, 3, 90)
    assert fit.model.infer({"Word": [(1, "w2")]}, "Topic").probabilities()['Topic(1,"arts")'] > 0.7


def test_a_learned_file_learns_again():
    first = Model.parse(TOPICS).fit([pages(0)], "Topic", l2=0.1).model
    again = first.fit([pages(1)], "Topic", l1=4, l2=0.1).model
    fresh = Model.parse(TOPICS).fit([pages(1)], "Topic", l1=4, l2=0.1).model
    assert instances(again) == approx(instances(fresh), abs=5e-3)
    assert again.formulas == fresh.formulas


def test_anchored_refitted_and_fixed_weights():
    first = Model.parse(TOPICS).fit([pages(0)], "Topic", l1=8, unit_clauses=False).model
    more = {"Word": [(page, "new") for page in range(9)], "Topic": [(page, "arts") for page in range(9)]}
    extended = instances(first.fit([more], "Topic", anchored=True, unit_clauses=False).model)
    assert extended == approx(instances(first) | {("new", "arts"): math.log(34)}, abs=1e-4)
    refitted = instances(first.fit([pages(0)], "Topic", l1=0, l2=0.01, only_nonzero=True).model)
    assert refitted.keys() == instances(first).keys()
    assert all(refitted[key] > weight for key, weight in instances(first).items())
    pinned = Model.parse(TOPICS + '0.25. Word(p, "w0") => Topic(p, "news")')
    assert instances(pinned.fit([pages(0)], "Topic").model)["w0", "news"] == 0.25


def test_folded_lines_and_stars_keep_their_places(learn):
    lines = [f"Word(p, W{number}) => Good(p) // {number}" for number in range(15)]
    model = "\n".join(["Word(page, word)", "Good(page)", *lines, "*Word(p, Other) ^ Good(p) // both"])
    fit = learn(
        model,
        "Word(1, W3)\nWord(2, W3)\nWord(2, W99)\nGood(1)\nGood(2)\nWord(3, Other)",
        "Good",
        l2=1,
        unit_clauses=False,
    )
    written = [line.split(" ", 1) for line in fit.model.text.splitlines()[2:]]
    assert [text for _, text in written[:15]] == lines
    assert [number for number, (weight, _) in enumerate(written[:15]) if float(weight)] == [3]
    assert [text.strip() for _, text in written[15:]] == [
        "both",
        "Word(p, Other) ^ Good(p)",
        "!Word(p, Other) ^ Good(p)",
    ]


def test_one_grounding_serves_many_fits():
    model = Model.parse(TOPICS)
    training = model.training([pages(0), pages(1)], "Topic")
    for l1 in (8, 1):
        reused, fresh = (
            training.fit(l1, 0.1, warm_start=True),
            model.fit([pages(0), pages(1)], "Topic", l1=l1, l2=0.1),
        )
        assert instances(reused.model) == approx(instances(fresh.model), abs=5e-3)


def test_a_long_latent_chain_shares_its_passes():
    model = Model.parse(
        "t = {1,...,20000}\nHidden(t)\nSeen(t)\n1 Hidden(i) <=> Hidden(i + 1)\n1 Hidden(i) <=> Seen(i)"
    )
    seen = [(step,) for step in range(1, 20001) if step // 50 % 2]
    fit = model.fit([{"Seen": seen}], "Seen", latent="Hidden", l2=1, max_iterations=30)
    assert fit.report.formulas[0].weight == approx(math.log(49), abs=0.7)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("0.8 P(A)", {}, "t.db:1:1: training data cannot hold soft evidence"),
        ("Q(A)", {}, "says nothing of P"),
        ("P(A)", {}, "m.mln:3:1: .*hard formula"),
        ("P(A)\nQ(A)", {"l1": -1}, "a penalty is negative"),
        ("P(A)\nQ(A)", {"objective": "ml"}, "there is no objective"),
    ],
)
def test_bad_training(learn, data, options, message):
    with pytest.raises(InputError, match=message):
        learn("P(t)\nQ(t)\nP(x) => Q(x).", data, "P", **options)


def test_cross_validation_prefers_a_sensible_penalty():
    folds = Model.parse(TOPICS).cross_validate([pages(seed, 100) for seed in range(3)], "Topic", l1=[2, 1000])
    assert folds["l1", "world", "atoms", "true"].rows() == [
        (l1, world, 300, 100) for l1 in (2, 1000) for world in range(3)
    ]
    assert folds["average_precision"][:3].min() > 0.8
    assert folds["average_precision"][3:].to_list() == approx([1 / 3] * 3)


CHAIN = "Next(step, step)\nOn(step)\nNext(i, j) => (On(i) <=> On(j))"


@pytest.mark.parametrize("objective", ["pseudo-likelihood", "likelihood"])
def test_layer_gradients(objective):
    world = {"Next": [(n, n + 1) for n in range(7)], "On": [(0, True), (1, None), (5, True)]}
    layer = Model.parse(CHAIN).training([world, world], "On", objective=objective).module()

    def value(weights, scores):
        return torch.func.functional_call(layer, {"weights": weights}, ({"On": scores},))

    generator = torch.Generator().manual_seed(0)
    inputs = [
        torch.randn(size, dtype=torch.float64, generator=generator, requires_grad=True) for size in (2, 16)
    ]
    assert layer.atoms("On")["world"].to_list() == [0] * 8 + [1] * 8
    assert torch.autograd.gradcheck(value, inputs)
