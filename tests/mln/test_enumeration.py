"""Marginals, objectives and gradients against the enumerator, on generated models."""

import numpy as np
import pytest

from mln import InputError, Model
from tests.mln.enumerator import random_problem


def check_marginals(problem):
    model, expected = Model.parse(problem.text), problem.marginals()
    if expected is None:
        with pytest.raises(InputError, match="hard formula"):
            model.infer(problem.evidence, problem.query, method="exact")
    else:
        found = model.infer(problem.evidence, problem.query, method="exact").probabilities()
        assert found == pytest.approx(expected, abs=1e-9), problem.text


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_marginals(first):
    for seed in range(first, first + 100):
        check_marginals(random_problem(seed))


def test_formulas_too_large_for_a_table(monkeypatch):
    monkeypatch.setattr("mln.grounding.plan.MAX_TABLE_CELLS", 0)
    for seed in range(0, 80, 2):
        check_marginals(random_problem(seed))


def test_marginals_under_huge_weights():
    for seed in range(40):
        check_marginals(random_problem(seed, strength=1000))


def objective_of(problem, name, copies=(1.0,)):
    worlds = [problem.evidence] * len(copies)
    training = Model.parse(problem.text).training(
        worlds, problem.query, objective=name, unit_clauses=False, world_weights=copies
    )
    return training._learner.objective, training._learner.parameters


def check_objective(problem, name, copies=(1.0,)):
    expected = problem.objective(name)
    try:
        objective, parameters = objective_of(problem, name, copies)
        network = objective.network
        value, _, counts = objective.evaluate(
            network.potentials(network.weights.fill(parameters.split(parameters.initial)))
        )
    except InputError as error:
        assert "says nothing" in str(error) or (expected is None and "hard formula" in str(error)), (
            problem.text
        )
        return False
    assert value == pytest.approx(sum(copies) * expected[0], abs=1e-8), problem.text
    gradient = np.zeros(len(parameters.initial))
    network.weights.add_gradient(counts, parameters.split(gradient))
    blocks = zip(
        parameters.blocks, parameters.split(gradient), parameters.split(parameters.curvature), strict=True
    )
    lines = problem.text.split("\n")
    for block, slopes, curvature in blocks:
        number = next(
            (
                n
                for n, rule in enumerate(problem.rules)
                if rule.lines()[0] == lines[block.template.statement.first]
            ),
            None,
        )
        rule = problem.rules[number] if number is not None else None
        if rule and rule.weights is not None:
            codes = block.codes(np.arange(slopes.size))
            names = [
                network.vocabularies[block.template.typed.types[name]].keys(codes[name]) for name in rule.plus
            ]
            found = dict(zip(zip(*names, strict=True) if names else [()], slopes.ravel(), strict=True))
            for key in rule.weights:
                assert found.get(key, 0) == pytest.approx(sum(copies) * expected[1][number, key], abs=1e-8), (
                    problem.text
                )
            assert np.abs(slopes[curvature == 0]).max(initial=0) < 1e-9, problem.text
    return True


@pytest.mark.parametrize("name", ["pseudo-likelihood", "likelihood"])
@pytest.mark.parametrize("unknown", [0.0, 0.4])
def test_objectives_and_gradients(name, unknown):
    problems = (random_problem(seed, unknown=unknown, soft=False) for seed in range(100))
    assert sum(check_objective(problem, name) for problem in problems) > 60


@pytest.mark.parametrize("name", ["pseudo-likelihood", "likelihood"])
def test_world_weights_scale_each_term(name):
    assert (
        sum(
            check_objective(random_problem(seed, unknown=0.3, soft=False), name, (0.5, 2))
            for seed in range(30)
        )
        > 15
    )
