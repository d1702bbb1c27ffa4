"""Seeds from articles, and the two commands."""

import json
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.commands.blocks import blocks
from bootstrap.commands.seeds import seeds
from bootstrap.corpus.infobox import InfoboxReader
from bootstrap.corpus.sections import is_biography
from bootstrap.corpus.seeds import SeedFact, read_seeds
from bootstrap.corpus.wikipedia import seeds_from_articles
from bootstrap.corpus.wikitext import wikitext_page
from bootstrap.fact_types import FactType
from mln import InputError

DEMO = files("bootstrap") / "assets" / "demo"


def facts_of(fields, fact_types):
    page = wikitext_page(f"{{{{Infobox person|{fields}}}}}", "a", "Ann Lee")
    return InfoboxReader(fact_types).facts(page.infobox, "Ann Lee")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("birth_date={{birth date and age|df=y|1901|05|03}}", "birth_date 1901-05-03"),
        ("death_date=22 April [O.S. 10 April] 1870 (aged 53)", "death_date 1870-04-22"),
        ("birth_date=c. 384 BC", "birth_date -0383"),
        ("birth_date=1265 or 1266|death_date=654 AH", ""),
        (
            "born=Ann May Roe<br>May 3, 1901<br>[[Ely]], England",
            "birth_date 1901-05-03; birth_place Ely; known_as Ann May Roe",
        ),
        ("died=3 May 1980, Leeds", "death_date 1980-05-03; death_place Leeds"),
        ("death_place=St Luke's Hospital, near [[Leeds]]", "death_place Leeds"),
        (
            "occupation=[[Poetry|Poet]], Professor of law and DJ (1990–95)",
            "occupation poet; occupation professor; occupation DJ",
        ),
        (
            "alma_mater=[[Yale University]] ([[Bachelor of Arts|BA]], 1920)<br>PhD, [[Physics]]",
            "education Yale University",
        ),
        ("education=B.S. in law from the University of Ely, England", "education University of Ely"),
        (
            "institutions=[[Trinity College, Dublin]], [[Fenland Dyeworks]]",
            "employer Trinity College, Dublin",
        ),
        ("spouse={{marriage|Bo Chan|1930|1940}} Cy Roe, Jr. (m. 1950)", "spouse Bo Chan; spouse Cy Roe"),
        ("children=3 children|spouse=None|party=Independent", ""),
        ("children=5, including Di and [[Ed Lee|Ed]]", "child Di; child Ed"),
        (
            "relatives=Di (elder sister), Ed (uncle)<br>Father: Al<br>Joe (son-in-law)<br>Sam (father)",
            "sibling Di; parent Al; parent Sam",
        ),
        ("notable_works=''Salt, Sand'' (1950)<br>''[[Dyes (book)|Dyes]]''", "work Salt, Sand; work Dyes"),
        (
            "nationality={{flagicon|UK}} British, later [[United States|American]]",
            "nationality British; nationality American",
        ),
    ],
)
def test_cells_give_clean_values(fact_types, fields, expected):
    assert "; ".join(f"{fact.type} {fact.value}" for fact in facts_of(fields, fact_types)) == expected


def test_a_place_keeps_its_link_and_the_places_around_it(fact_types):
    assert facts_of("birth_place=[[Ely, Nevada]], U.S.", fact_types) == (
        SeedFact("birth_place", "Ely", aliases=("Ely, Nevada",), within=("Nevada", "U.S.")),
    )


def test_a_new_fact_type_needs_no_code():
    awards = {"award": FactType(values=("name",), infobox=("awards",))}
    facts = facts_of("awards={{ubl|[[Dye Medal]] (1950)|Fen Prize}}", awards)
    assert facts == (SeedFact("award", "Dye Medal"), SeedFact("award", "Fen Prize"))


@given(
    st.sampled_from(["born", "spouse", "relatives", "education", "works", "occupation", "nationality"]),
    st.lists(
        st.sampled_from(
            [*"(),;:\n-\"' ", "[[A b]]", "[[C|d, E]]", "1901", "May", " and ", "BA", "Ann", "sister"]
        )
    ),
)
def test_any_cell_gives_trimmed_values_or_none(fact_types, field, pieces):
    for fact in facts_of(f"{field}={''.join(pieces)}", fact_types):
        assert fact.value and fact.value == fact.value.strip() and fact.value.isprintable()


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ((), True),
        (("Early life and education",), True),
        (("Life and work", "Paris"), True),
        (("Philosophy", "Meaning of life"), False),
        (("In popular culture",), False),
        (("Works",), None),
        (("Death and legacy",), None),
        (("Biography", "Political views"), None),
    ],
)
def test_sections(headings, expected):
    assert is_biography(headings) is expected


def test_negatives_come_from_strangers_who_name_the_person_in_full(tmp_path, save, fact_types):
    person = "{{Infobox person|birth_date=1901|%s}}\n%s"
    lead = "Ann Lee was a chemist who made dyes in the Fens."
    stranger = "The town's works were once visited by Ann Lee herself."
    save("Ann Lee.wiki", person % ("", lead))
    save("Bo Chan.wiki", person % ("spouse=[[Ann Lee]]", "Bo Chan married Ann Lee in the spring of 1930."))
    save("Cy Roe.wiki", person % ("", "Cy Roe studied for many years with Ann Lee Smith."))
    save("Ely.wiki", "{{Infobox town|nickname=Eel Town}}\n" + stranger)
    found = list(seeds_from_articles([tmp_path], fact_types))
    assert [seed.person for seed in found] == ["Ann Lee", "Bo Chan", "Cy Roe"]
    assert [(block.text, block.bio, block.facts) for block in found[0].blocks] == [
        (lead, True, None),
        (stranger, False, None),
    ]


def test_articles_without_a_person_are_an_error(save, fact_types):
    with pytest.raises(InputError, match="no article with an infobox about a person"):
        list(seeds_from_articles([save("Ely.wiki", "Ely is a town.")], fact_types))


def test_the_demo_articles_give_seeds_of_every_type(tmp_path, fact_types):
    seeds([DEMO / "articles"], tmp_path / "seeds.jsonl")
    found = read_seeds(tmp_path / "seeds.jsonl", fact_types)
    assert len(found) == 16
    assert {fact.type for seed in found for fact in seed.facts} == set(fact_types)


def test_written_blocks_read_back_equal_and_never_replace_an_input(tmp_path, read):
    output = tmp_path / "blocks.jsonl.gz"
    blocks([DEMO / "articles", DEMO / "corpus.jsonl"], output)
    assert read(output).equals(read(DEMO / "articles", DEMO / "corpus.jsonl"))
    with pytest.raises(InputError, match="would be overwritten"):
        blocks([tmp_path], output)


def test_a_failed_run_leaves_the_earlier_output(save):
    output = save("blocks.jsonl", "earlier")
    with pytest.raises(InputError):
        blocks([save("in.jsonl", json.dumps({"text": "One."}) + "\n{")], output)
    assert output.read_text() == "earlier"
