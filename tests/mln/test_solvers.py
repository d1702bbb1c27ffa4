"""The contract that every inference method keeps, against the enumerator on generated models."""

import networkx as nx
import numpy as np
import pytest

from mln import InputError, Model
from mln.inference import dispatch
from mln.inference.sampling import Sampler
from tests.mln.enumerator import Rule, random_problem, spell

SAMPLES = 50_000


@pytest.fixture
def all_wide(monkeypatch):
    """No component is left to elimination."""
    for name in ("ENTRIES_PER_STATE", "SPARE_ENTRIES", "SPARE_MAP_ENTRIES"):
        monkeypatch.setattr(dispatch, name, 0)


def problems(count, strength=1.0):
    """In every third, the longest formula is hard."""
    for seed in range(count):
        problem = random_problem(seed, strength=strength)
        if seed % 3 == 0:
            number = max(range(len(problem.rules)), key=lambda n: len(str(problem.rules[n].formula)))
            problem.rules[number] = Rule(problem.rules[number].formula, [], None)
        yield problem


def answers_and_truths(problem, **options):
    """Nothing where no world is left, once the method has said so."""
    model, expected = Model.parse(problem.text), problem.marginals()
    if expected is None:
        with pytest.raises(InputError, match="this hard formula"):
            model.infer(problem.evidence, problem.query, **options)
        return []
    answers = model.infer(problem.evidence, problem.query, **options).answers()
    assert {answer.atom for answer in answers} == set(expected)
    return [(answer, expected[answer.atom]) for answer in answers]


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_exact_methods(method):
    for problem in problems(40):
        for answer, truth in answers_and_truths(problem, method=method):
            assert answer[1:] == (pytest.approx(truth, abs=1e-6), "exact", 0), problem.text


@pytest.mark.parametrize("method", ["gibbs", "mcsat", "auto"])
def test_samplers_under_mild_weights(method, all_wide):
    for problem in problems(10 if method == "auto" else 24, strength=0.7):
        for answer, truth in answers_and_truths(problem, method=method, samples=SAMPLES):
            assert answer.probability == pytest.approx(truth, abs=0.025), problem.text
            assert abs(answer.probability - truth) < 6 * answer.standard_error + 1e-3, problem.text
            assert answer.method in {method, "gibbs", "mcsat"} - {"auto"}


@pytest.mark.parametrize("method", ["gibbs", "mcsat"])
def test_error_bars_under_strong_weights(method):
    pairs = [
        pair
        for one in problems(30, strength=6)
        for pair in answers_and_truths(one, method=method, samples=2000)
    ]
    missed = [abs(answer.probability - truth) > 3 * answer.standard_error + 0.005 for answer, truth in pairs]
    assert np.mean(missed) < 0.03


def is_forest(problem):
    """Whether variables and distinct scopes, clauses each on their own, form no loop."""
    graph, links = (
        Model.parse(problem.text)._ground(problem.evidence, problem.query)[0].graph,
        nx.MultiGraph(),
    )
    scopes = {tuple(sorted(scope)) for scope in np.split(graph.factors.variable, graph.factors.start[1:-1])}
    for number, scope in enumerate([*scopes, *np.split(graph.clauses.variable, graph.clauses.start[1:-1])]):
        links.add_edges_from((f"factor {number}", int(variable)) for variable in scope)
    return not links or nx.is_forest(links)


@pytest.mark.parametrize("strength", [1, 300])
def test_belief_propagation_is_exact_on_trees(strength):
    found = [(problem, answers_and_truths(problem, method="bp")) for problem in problems(50, strength)]
    assert all(0 <= answer.probability <= 1 for _, pairs in found for answer, _ in pairs)
    errors = [
        abs(answer.probability - truth)
        for one, pairs in found
        if pairs and is_forest(one)
        for answer, truth in pairs
    ]
    assert len(errors) > 100
    assert max(errors) < 1e-6


def test_belief_propagation_is_near_on_mild_loops():
    loopy = [
        problem
        for seed in range(50)
        if not is_forest(problem := random_problem(seed, hard=False, strength=0.3))
    ]
    errors = [
        abs(answer.probability - truth)
        for one in loopy
        for answer, truth in answers_and_truths(one, method="bp")
    ]
    assert len(errors) > 50
    assert np.mean(errors) < 0.005


def solutions_and_regrets(count, **options):
    """Each most probable world, and how far the enumerator finds it below the best one."""
    for problem in problems(count):
        model, (truth, log_weights) = Model.parse(problem.text), problem.posterior()
        if log_weights.max() == -np.inf:
            with pytest.raises(InputError, match="this hard formula"):
                model.map(problem.evidence, problem.query, **options)
            continue
        solution = model.map(problem.evidence, problem.query, **options)
        found, matches = solution.truths(), np.ones(len(log_weights), bool)
        for atom in problem.open_atoms():
            matches &= truth[atom] == found[spell(atom)]
        yield solution, log_weights.max() - log_weights[matches].max()


@pytest.mark.parametrize("solver", ["elimination", "highs"])
def test_map_is_optimal(solver, request):
    if solver == "highs":
        request.getfixturevalue("all_wide")
    for solution, regret in solutions_and_regrets(70):
        assert (regret < 1e-6, solution.optimal, solution.gap) == (True, True, 0)


def test_local_search_finds_the_optimum(all_wide):
    results = list(solutions_and_regrets(30, time_limit=0))
    assert max(regret for _, regret in results) < 1e-6
    assert all(solution.optimal == (solution.gap == 0) for solution, _ in results)


def test_gaps_bound_the_regret_of_a_poor_search(all_wide, monkeypatch):
    def any_possible_world(piece, starts, seed, time_limit):
        sampler, random = Sampler(piece, False, time_limit), np.random.default_rng(seed)
        return sampler.begin(random, sampler.draw_start(random)).state

    monkeypatch.setattr("mln.inference.search.improve", any_possible_world)
    results = list(solutions_and_regrets(40, time_limit=0))
    assert all(regret <= solution.gap + 1e-5 for solution, regret in results)
    assert sum(regret > 0.1 for _, regret in results) > 5
