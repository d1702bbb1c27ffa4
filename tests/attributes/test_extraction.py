"""The shipped model, on invented people."""

import subprocess
import sys

import pytest

from bootstrap.attributes.articles import Article
from bootstrap.attributes.implicit import infer_attributes
from bootstrap.attributes.model import METHODS, RESULT
from bootstrap.attributes.storage import load_attribute_model
from mln import InputError

SCULPTOR = (
    "Odile Marchandeau (12 January 1890 – 2 February 1994) was a French sculptor.\n\n"
    "She was born in Lyon, France, and married on 3 May 1960. She was a devout Catholic."
)
SINGER = (
    "Lena Ortiz released her first album in 1999. Her songs topped the Billboard charts, and she toured "
    "with her band through Texas and California, singing and playing guitar. She won a Grammy Award."
)


@pytest.fixture(scope="module")
def model():
    return load_attribute_model()


def found(model, text, **options):
    return dict(model.extract(text, **options).select("attribute", "value").iter_rows())


def test_all_seven_attributes(model):
    rows = model.extract(SCULPTOR)
    assert rows["value"].to_list() == [
        "1890-01-12",
        "1994-02-02",
        "Lyon",
        "sculptor",
        "French",
        "female",
        "catholicism",
    ]
    assert rows["stated"].all()
    assert set(rows["person"]) == {"Odile Marchandeau"}


@pytest.mark.parametrize("death", ["1922-07-09", "2004-07-09"])
def test_a_death_at_22_or_104_survives_the_formulas_but_not_the_papers_filter(model, death):
    text = (
        f"Tobias Renquist (3 March 1900 – 9 July {death[:4]}) was a poet. His book came out on 6 June 1975."
    )
    assert found(model, text)["death_date"] == death
    assert found(model, text, method="back-off+age").get("death_date") != death


@pytest.mark.parametrize("method", ["markov-logic", "back-off", "rank"])
def test_the_living_get_no_death_date(model, method):
    texts = [
        "Amara Okonjo (born 4 May 1971) is a chemist. Her father died on 3 June 1999.",
        "Jane Hollis was born on June 2, 1950. She married Tom Hollis, who died on May 1, 2011.",
        "Rosa Diaz (born March 3, 1960) was a mayor. She spoke on the death of Al Hall on May 5, 2015.",
    ]
    rows = model.extract(texts, method)
    assert rows.filter(attribute="birth_date")["value"].to_list() == [
        "1971-05-04",
        "1950-06-02",
        "1960-03-03",
    ]
    assert "death_date" not in rows["attribute"]


def test_prose_without_a_lead(model):
    text = "Peter Novak\n\nPeter Novak was born in Brno on 5 May 1910. Novak died in Prague on 7 August 1988."
    assert found(model, text) == {
        "birth_date": "1910-05-05",
        "death_date": "1988-08-07",
        "birth_place": "Brno",
    }


def test_a_date_in_two_calendars(model):
    text = "Olga Verin (13 June [O.S. 1 June] 1882 – 24 November 1960) was a painter."
    assert found(model, text)["birth_date"] == "1882-06-13"


def test_values_that_no_list_holds_come_from_the_first_sentence(model):
    values = found(model, "Tavita Lesa (born 1980) is a Tuvaluan luthier.")
    assert values == {"birth_date": "1980", "occupation": "luthier", "nationality": "Tuvaluan"}


def test_an_inferred_value_is_marked(model):
    assert model.extract(SINGER).filter(attribute="nationality").select("value", "stated").row(0) == (
        "American",
        False,
    )


def test_nothing_is_guessed_from_nothing(model):
    assert model.extract(
        ["Bob Smith likes cats.", "Emma is a novel by Jane Austen.", "", " \n", "?!"]
    ).is_empty()


def test_someone_elses_religion_is_not_taken(model):
    text = "Carl Weiss (1820–1875) was a German painter and a friend of the Catholic bishop Ernst Adler."
    assert "religion" not in found(model, text)


def test_a_result_does_not_depend_on_the_batch(model):
    alone = model.extract(Article(SCULPTOR, id="a"))
    assert model.extract([SINGER, Article(SCULPTOR, id="a")]).filter(block="a").equals(alone)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs_alone(model, method):
    text = f"{SCULPTOR} Marchandeau taught the painter Carl Voss. {SINGER}"
    rows = model.extract(
        Article(text, translations={"fr": "Un roman, un poème, un album et un film."}), method
    )
    assert rows.schema == RESULT
    assert len(rows) == rows["attribute"].n_unique() > 0
    assert model.extract(Article("Hello", "Ann Lee"), method).schema == RESULT


def test_an_unknown_method_is_refused(model):
    with pytest.raises(InputError, match="choose from markov-logic"):
        model.extract(SCULPTOR, "magic")


def test_inference_for_profiles_abstains_and_keeps_sensitive_values_back():
    texts, owners = [SINGER, "He left.", "She wrote more songs."], [7, 3, 7]
    rows = infer_attributes(texts, owners)
    assert rows.select("owner", "attribute").rows() == [(7, "nationality"), (7, "occupation")]
    assert infer_attributes(texts, owners, ["gender"])["value"].to_list() == ["female"]
    assert infer_attributes([], []).is_empty()


def test_inference_for_profiles_loads_nothing_heavy():
    code = "import sys, bootstrap.attributes.implicit; print({'torch', 'scipy.sparse'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
