"""Models that state their own answers, and the public data."""

from pathlib import Path

import pytest

from mln import InputError, Model

CASES = Path(__file__).parent / "cases"


def expected(path):
    return {atom: float(number) for atom, number in map(str.split, path.read_text().splitlines())}


@pytest.mark.parametrize("case", sorted(path.parent.name for path in CASES.glob("*/expected.result")))
def test_marginals(case, run):
    folder = CASES / case
    query = (folder / "query.txt").read_text().strip()
    found = run("infer -i", folder / "model.mln", "-e", folder / "evidence.db", "-q", query).probabilities
    assert found == pytest.approx(expected(folder / "expected.result"), abs=1e-6)


@pytest.mark.parametrize("objective", ["pseudo-likelihood", "likelihood"])
def test_latent_learning(objective, run):
    folder = CASES / "latent-learning"
    worlds = [argument for path in sorted(folder.glob("*/*.db")) for argument in ("-t", path)]
    options = f"--objective {objective} --l1 0.5 --l2 1 --no-unit-clauses"
    assert run(f"learn -q Hot,Wet,Label -o out.mln {options} -i", folder / "model.mln", *worlds).status == 0
    found = run("infer -i out.mln -q Hot,Wet,Label -e", folder / "evidence.db").probabilities
    assert found == pytest.approx(expected(folder / f"expected-{objective}.result"), abs=2e-4)


def test_every_public_model_loads(shared):
    for path in (shared / "mln").rglob("*.mln"):
        if path.name == "seg.mln":
            with pytest.raises(
                InputError, match=r"seg.mln:11:14: Infield is not declared; did you mean InField"
            ):
                Model.load(path)
        else:
            assert Model.load(path).predicates


def test_voting_weights_agree_with_alchemy(shared):
    folder = shared / "mln/tutorial/voting"
    ours = (
        Model.load(folder / "voting.mln").fit([folder / "voting-train.db"], "Democrat", l1=0, l2=0.25).model
    )
    theirs = Model.load(folder / "reference/alchemy-gen-unweighted-sd2.mln")
    training = (folder / "voting-test.db", "Democrat")
    assert ours.infer(*training).probabilities() == pytest.approx(
        theirs.infer(*training).probabilities(), abs=1e-3
    )


def test_split_clauses_reads_a_formula_as_alchemy_does():
    evidence, query = CASES / "smokers-iff/evidence.db", "Smokes,Cancer"
    found = Model.load(CASES / "smokers-iff/model.mln", split_clauses=True).infer(evidence, query)
    assert found.probabilities() == pytest.approx(expected(CASES / "smokers-clausal/expected.result"))


def test_a_kind_that_the_model_lacks_gets_a_warning(shared):
    folder = shared / "mln/tutorial/alarm"
    notes = Model.load(folder / "alarm.mln").infer(folder / "alarm-test.db", "HR").notes
    assert any("FALSE; did you mean KINKEDTUBEFALSE?" in note for note in notes)
