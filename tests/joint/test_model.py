from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import bootstrap
import mln
from bootstrap.fact_types import FORMULAS
from bootstrap.joint.model import QUERY, JointModel
from bootstrap.joint.own_evidence import read_own_evidence
from bootstrap.joint.settings import Learning, Settings
from bootstrap.joint.storage import load_model, save_model

UNSEEN = ["Grace Porter was born in Dublin and moved to Madrid.", "Crowds in Oslo await Henry Quill."]


def facts(model, texts):
    return model.summarize(texts).facts.select("person", "type", "value").rows()


def edited(model, *lines):
    return replace(model, network=model.network.with_formulas(*lines))


@pytest.mark.parametrize("file", ["biosnowball.mln", "paper.mln", "decoupled.mln"])
def test_each_formula_file_learns_a_planted_rule(learn, file):
    model = learn(JointModel.untrained(FORMULAS / file))
    assert facts(model, UNSEEN) == [("Grace Porter", "birth_place", "Dublin")]
    assert (model.summarize(UNSEEN).blocks["probability"] > 0.5).to_list() == [True, False]


def test_selecting_by_pseudo_likelihood_then_refitting(learn):
    settings = Settings(learning=Learning(objective="pseudo-likelihood", refit=True))
    assert facts(learn(JointModel.untrained(settings=settings)), UNSEEN) == [
        ("Grace Porter", "birth_place", "Dublin")
    ]


def test_a_typed_formula_changes_the_result(small):
    model = edited(small, '20 Pattern(e, np, b, "before:moved to") => Fact(e, np, b, "death_place")')
    assert ("Grace Porter", "death_place", "Madrid") in facts(model, UNSEEN)


def test_own_predicates_from_a_table_and_a_function(small, tmp_path):
    (tmp_path / "Capital.csv").write_text("text\nMadrid\n")
    (tmp_path / "mine.py").write_text(
        "import polars as pl\n"
        "def Short(reading):\n"
        "    return reading.phrases().filter(pl.col('value').str.len_chars() < 5).select('phrase')\n"
    )
    model = edited(
        small,
        "Capital(text)",
        "Short(phrase)",
        '20 Text(np, t) ^ Capital(t) => Fact(e, np, b, "employer")',
        '20 Short(np) => Fact(e, np, b, "education")',
    )
    with pytest.raises(mln.InputError, match="nothing supplies the predicate Capital"):
        model.summarize(UNSEEN)
    model = replace(model, own_evidence=read_own_evidence([tmp_path / "Capital.csv", tmp_path / "mine.py"]))
    assert {("Grace Porter", "employer", "Madrid"), ("Henry Quill", "education", "Oslo")} < set(
        facts(model, UNSEEN)
    )
    save_model(model, tmp_path / "model")
    assert list(load_model(tmp_path / "model").own_evidence) == ["Capital"]


def test_a_saved_model_gives_the_same_result(shipped, sample, tmp_path):
    save_model(shipped, tmp_path)
    for before, after in zip(shipped.summarize(sample), load_model(tmp_path).summarize(sample), strict=True):
        assert_frame_equal(before, after)


def test_a_model_of_the_first_format_opens():
    model = load_model(Path(__file__).with_name("model-format-1"))
    assert facts(model, UNSEEN) == [("Grace Porter", "birth_place", "Dublin")]


def test_a_newer_format_is_refused(small, tmp_path):
    save_model(small, tmp_path)
    (tmp_path / "manifest.yaml").write_text("format_version: 2\nscorer: {unknown: form}\n")
    with pytest.raises(mln.InputError, match=r"format version 2.*upgrade"):
        load_model(tmp_path)


@pytest.mark.parametrize("texts", [[], [""], ["   "], ["It rained."], ["Alice Marsh"], ["(((", "He"]])
def test_text_without_facts(shipped, texts):
    assert facts(shipped, texts) == []


def test_a_block_is_read_alike_in_any_batch(shipped, sample):
    together = shipped.summarize(sample.head(40), threshold=0.2).facts
    alone = pl.concat(
        shipped.summarize(block, threshold=0.2).facts for block in sample.head(40).iter_slices(1)
    )
    assert_frame_equal(together, alone, abs_tol=1e-4)


def test_a_given_person_is_read_alone_and_named_as_given(shipped):
    text = "🙂 She was born on 3 May 1901 and married Robert Finch, a painter."
    found = shipped.summarize(pl.DataFrame({"text": [text], "person": ["MARSH, Alice"]})).facts
    assert found.select("person", "type", "normalized").rows() == [
        ("MARSH, Alice", "birth_date", "1901-05-03"),
        ("MARSH, Alice", "spouse", "Robert Finch"),
    ]
    assert all(text[row["start"] : row["end"]] == row["value"] for row in found.iter_rows(named=True))


@pytest.mark.parametrize(
    ("text", "stated", "unstated"),
    [
        (
            "Mary Holt, wife of the banker John Kerr, died in Paris.",
            [("Mary Holt", "death_place", "Paris"), ("John Kerr", "occupation", "banker")],
            [("Mary Holt", "occupation", "banker"), ("John Kerr", "death_place", "Paris")],
        ),
        pytest.param(
            "Alice Marsh, the daughter of the painter Robert Finch, studied at Yale University.",
            [("Alice Marsh", "parent", "Robert Finch"), ("Robert Finch", "occupation", "painter")],
            [("Alice Marsh", "occupation", "painter"), ("Robert Finch", "education", "Yale University")],
            marks=pytest.mark.xfail(reason="the father gets the university too, at 0.51"),
        ),
        (
            "Alice Marsh (née Holt; 1901–1970) was a Welsh poet, critic and translator.",
            [("Alice Marsh", "known_as", "Holt"), ("Alice Marsh", "death_date", "1970")],
            [("Alice Marsh", "death_date", "1901")],
        ),
        (
            "David Kerr, lawyer; born in Leeds, May 2, 1850; died in York, June 9, 1920.",
            [("David Kerr", "birth_place", "Leeds"), ("David Kerr", "death_date", "June 9, 1920")],
            [("David Kerr", "death_place", "Leeds")],
        ),
        (
            "David Kerr was born in Leeds. He never attended Yale University.",
            [("David Kerr", "birth_place", "Leeds")],
            [("David Kerr", "education", "Yale University")],
        ),
        (
            "David Kerr was born in Leeds. He would have married Emma Lowell if she had lived.",
            [("David Kerr", "birth_place", "Leeds")],
            [("David Kerr", "spouse", "Emma Lowell")],
        ),
    ],
)
def test_the_shipped_model_on_hard_constructions(shipped, text, stated, unstated):
    found = set(facts(shipped, [text]))
    assert found >= set(stated)
    assert not found & set(unstated)


def test_explanations_name_the_patterns(small):
    ((fact, reasons),) = bootstrap.explain(small, UNSEEN)
    assert fact["value"] == "Dublin"
    assert reasons.filter(pl.col("formula").str.contains("born"))["log_odds"].sum() > 0


def test_exported_evidence_gives_the_same_probabilities(shipped, tmp_path):
    bootstrap.write_evidence(shipped, UNSEEN, tmp_path / "e.db")
    answer = shipped.network.infer(tmp_path / "e.db", QUERY)["BioBlock"]["probability"]
    assert answer.to_list() == pytest.approx(
        shipped.summarize(UNSEEN).blocks["probability"].to_list(), abs=1e-5
    )


def test_own_tables_are_read_as_people_save_them(tmp_path):
    (tmp_path / "Size.csv").write_text(
        "Text;Value\r\n\r\n Saint\u00a0E\u0301tienne;0.5\r\n", encoding="utf-16"
    )
    assert read_own_evidence([tmp_path / "Size.csv"])["Size"].rows() == [("Saint Étienne", 0.5)]
    (tmp_path / "Size.csv").write_text("text,value\nLeeds,1\nYork,large\n")
    with pytest.raises(mln.InputError, match=r"Size.csv:3: .*not a number"):
        read_own_evidence([tmp_path / "Size.csv"])
