"""``attributes`` and ``train-attributes``, with their files."""

import json
import shutil
from pathlib import Path

import pytest

from bootstrap.attributes.articles import LONGEST_ARTICLE, read_articles
from bootstrap.attributes.storage import load_attribute_model
from bootstrap.commands.attributes import attributes, train_attributes
from mln import InputError

PAGE = """<html><head><title>Ida Brandt</title></head><body><div id="mw-content-text">
<p>Ida Maria Brandt (4 May 1871 – 6 June 1950) was a Danish <a href="/wiki/Painter">painter</a>.</p>
<p>Brandt was born in Odense, where she painted the harbour for many years.</p></div></body></html>"""
NAMES = ["Ann Lee", "Tom Reed", "Eva Marsh", "Carl Voss", "Ida Stone", "Max Hale", "Una Frost", "Leo Park"]


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_records(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def life(name, year, job):
    lead = f"{name} (4 May {year} – 6 June {year + 70}) was a {job}."
    return f"{lead}\n\n{name} was born in Leeds and moved to York."


def test_a_page_is_one_article_and_its_title_is_the_person(tmp_path):
    (tmp_path / "Ida_Brandt.html").write_text(PAGE, encoding="utf-8")
    attributes([tmp_path / "Ida_Brandt.html"], tmp_path / "out.jsonl")
    rows = records(tmp_path / "out.jsonl")
    assert list(rows[0]) == ["block", "person", "attribute", "value", "score", "model", "stated"]
    assert {(row["block"], row["person"]) for row in rows} == {("Ida_Brandt.html:1", "Ida Brandt")}
    assert [row["value"] for row in rows] == [
        "1871-05-04",
        "1950-06-06",
        "Odense",
        "painter",
        "Danish",
        "female",
    ]


def test_records_join_only_as_paragraphs_of_one_source(tmp_path):
    rows = [
        {"id": "a", "text": "One.", "source": "x"},
        {"id": "b", "text": "Two.", "source": "x"},
        {"id": "c", "text": "Three.", "source": "x", "person": "Ann Lee", "translations": {"fr": "Trois."}},
        {"id": "d", "text": "Four."},
        {"id": "e", "text": "Five."},
    ]
    articles = list(read_articles([write_records(tmp_path / "in.jsonl", rows)]))
    assert [(one.id, one.text) for one in articles] == [
        ("a", "One.\n\nTwo."),
        ("c", "Three."),
        ("d", "Four."),
        ("e", "Five."),
    ]
    assert articles[1].translations == {"fr": "Trois."}


def test_an_overlong_article_is_refused(tmp_path):
    rows = [{"text": "word " * 10_000, "source": "x"}] * (LONGEST_ARTICLE // 50_000 + 1)
    with pytest.raises(InputError, match="longer than the limit"):
        list(read_articles([write_records(tmp_path / "in.jsonl", rows)]))


def test_input_about_nobody_is_refused_and_loses_nothing(tmp_path):
    source, output = write_records(tmp_path / "in.jsonl", [{"text": "It rained."}]), tmp_path / "out.jsonl"
    output.write_text("earlier")
    with pytest.raises(InputError, match="name each article's `person`"):
        attributes([source], output)
    with pytest.raises(InputError, match="would be overwritten"):
        attributes([source], source)
    assert output.read_text() == "earlier"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    people = [(name, 1800 + at, ("wheelwright", "zitherist")[at % 2]) for at, name in enumerate(NAMES)]
    write_records(folder / "articles.jsonl", [{"text": life(*person)} for person in people])
    lines = [f"{name};4 May {year};{year + 70}-06-06;York;{job.title()}" for name, year, job in people]
    (folder / "seeds.csv").write_text(
        "\n".join(["Name;Birth date;Death date;Birth place;Occupation", *lines])
    )
    train_attributes(folder / "model", [folder / "articles.jsonl"], [folder / "seeds.csv"])
    return folder


def test_a_model_learns_what_its_seeds_say(trained):
    rows = load_attribute_model(trained / "model").extract(life("Joe Dunn", 1900, "zitherist"))
    assert rows["value"].to_list() == ["1900-05-04", "1970-06-06", "York", "zitherist"]


def test_a_model_of_the_first_format_still_opens():
    rows = load_attribute_model(Path(__file__).with_name("model-v1")).extract(life("Joe Dunn", 1900, "poet"))
    assert rows.filter(attribute="birth_place")["value"].to_list() == ["York"]


def test_training_repeats_exactly(trained, tmp_path):
    train_attributes(tmp_path, [trained / "articles.jsonl"], [trained / "seeds.csv"])
    for path in (trained / "model").iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def test_too_few_seeds_are_refused(tmp_path):
    seed = {
        "person": "Ann Lee",
        "facts": [{"type": "gender", "value": "F"}],
        "blocks": [{"text": "She wrote."}],
    }
    with pytest.raises(InputError, match="only 1 seeds"):
        train_attributes(tmp_path / "model", seeds=[write_records(tmp_path / "seeds.jsonl", [seed])])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("attributes.yaml", "format_version: 2", "upgrade biosnowball"),
        ("rank.csv", "attribute,rank,share\ngender,first,1", "rank.csv: is damaged"),
        (
            "attributes.mln",
            "Value(article, attribute, answer!)\nOdd(article)\n1 Odd(a) => Value(a, t, v)",
            "Odd",
        ),
    ],
)
def test_a_newer_or_damaged_model_is_refused(trained, tmp_path, name, text, cause):
    folder = shutil.copytree(trained / "model", tmp_path / "model")
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        load_attribute_model(folder).extract(life("Joe Dunn", 1900, "poet"))
