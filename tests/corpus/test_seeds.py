"""Seeds and corrections, read from JSON Lines and sheets."""

import datetime
import json

import pytest

from bootstrap.corpus.seeds import Link, Seed, SeedBlock, SeedFact, Span, read_seeds, write_seeds
from mln import InputError

ZOE = Seed(
    "Zoë Lee", (SeedFact("birth_date", "1951-05-23"), SeedFact("child", "Bo"), SeedFact("child", "Cy"))
)
LONG = "person,type,value\nZoë Lee,birth_date,1951-05-23\nZoë Lee,child,Bo\nZoë Lee,child,Cy\n"


@pytest.mark.parametrize("name", ["seeds.jsonl", "seeds.jsonl.gz"])
def test_written_seeds_read_back_equal(tmp_path, fact_types, name):
    place = SeedFact("birth_place", "Ely", False, ("Ely, England",), "b1", ("England",))
    labelled = SeedBlock("Born in Ely.", True, (Span("birth_place", 8, 11, True),), (Link(8, 11, "Ely"),))
    judged = SeedBlock("No fact.", False, (), types=("work",), judged=((0, 2),), source="s")
    seeds = [
        ZOE,
        Seed("Zoë Lee", (place, SeedFact("gender", "female")), (labelled, judged, SeedBlock("Open."))),
    ]
    write_seeds(tmp_path / name, seeds)
    assert read_seeds(tmp_path / name, fact_types) == seeds


@pytest.mark.parametrize(
    "content",
    [
        LONG,
        LONG.encode("utf-16"),
        LONG.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        "Our people\n\n" + LONG.replace("person,type", " Person , TYPE").replace("Bo\n", "Bo\n,,\n"),
        LONG.replace("birth_date", "Date of birth").replace("child", "Children"),
        LONG.replace("ë L", "e\u0308\u00a0L"),
        LONG.replace("1951-05-23", "23/05/1951"),
        LONG.replace("1951-05-23", '"May 23rd, 1951"'),
        "Name,Birth date,Children,Spouse,Notes\nZoë Lee,23 May 1951,Bo; Cy,n/a,asked her\n",
    ],
)
def test_sheets_as_people_type_them(save, fact_types, content):
    assert read_seeds(save("seeds.csv", content), fact_types) == [ZOE]


def test_a_workbook_with_date_cells(save_workbook, fact_types):
    rows = [["People"], ["person", "birthDate", "child"], ["Zoë Lee", datetime.date(1951, 5, 23), "Bo\nCy"]]
    seeds = read_seeds(save_workbook("seeds.xlsx", [*rows, ["Zoë Lee", 1850]]), fact_types)
    assert seeds == [ZOE, Seed("Zoë Lee", (SeedFact("birth_date", "1850"),))]


def test_an_exported_sheet_gives_only_the_reviewed_and_the_added_rows(save, fact_types):
    header = "person,type,value,correct,block,probability\n"
    unreviewed = "Ann,work,Dyes,,b1,0.9\n"
    rows = "Ann,spouse,Bo,No,b2,0.6\nAnn,work,'=Sum,TRUE,b3,0.7\nAnn,child,Cy,,,\n"
    facts = (
        SeedFact("spouse", "Bo", False, block="b2"),
        SeedFact("work", "=Sum", block="b3"),
        SeedFact("child", "Cy"),
    )
    assert read_seeds(save("facts.csv", header + unreviewed + rows), fact_types) == [Seed("Ann", facts)]
    assert read_seeds(save("facts.csv", header + unreviewed), fact_types) == []


def record(**fields):
    return json.dumps({"person": "Ann", **fields})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "s.csv",
            LONG + "Ann,birth_plase,Ely",
            r"s.csv:5: 'birth_plase' is not a fact type; did you mean 'birth_place'",
        ),
        (
            "s.csv",
            LONG + "Ann,birth_date,01/02/1950",
            r"s.csv:5: the date '01/02/1950' can be read in two ways",
        ),
        ("s.csv", LONG + "Ann,birth_date,1950-02-30", r"s.csv:5: '1950-02-30' is not a date"),
        ("s.csv", LONG + ",child,Bo", r"s.csv:5: the person is missing"),
        ("s.csv", LONG + "Ann,child,", r"s.csv:5: the child has no value"),
        ("s.csv", "person,type,value,correct\nAnn,child,Bo,maybe", r"s.csv:2: `correct` is 'maybe'"),
        ("s.csv", "who,what\nAnn,Bo", r"s.csv:1: has no header row"),
        ("s.csv", "person,type,value\n", r"s.csv: holds no seeds"),
        ("s.jsonl", record(facts=[]) + "\n{", r"s.jsonl:2:2: broken JSON"),
        ("s.jsonl", record(facts=[{"type": "child"}]), r"s.jsonl:1: facts.0.value: Field required"),
        ("s.jsonl", record(text="A block."), r"neither `facts` nor `blocks`"),
        (
            "s.jsonl",
            record(blocks=[{"text": "A", "facts": [{"type": "work", "start": 0, "end": 5}]}]),
            "not within",
        ),
        ("s.html", "<p>Ann</p>", r"is not a seeds file"),
    ],
)
def test_bad_seeds_name_their_place(save, fact_types, name, content, message):
    with pytest.raises(InputError, match=message):
        read_seeds(save(name, content), fact_types)
