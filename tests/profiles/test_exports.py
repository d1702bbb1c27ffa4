import csv
import json
import xml.etree.ElementTree as ET

import mwparserfromhell
import networkx
import pytest

from bootstrap.corpus.seeds import read_seeds
from bootstrap.fact_types import read_fact_types
from bootstrap.profiles import read_corrections
from bootstrap.profiles.exports import export_profiles
from mln import InputError


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_sheet(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def wiki_pages(folder):
    pages = ET.parse(folder / "export/wiki.xml").getroot()
    return {page.findtext("{*}title"): mwparserfromhell.parse(page.findtext(".//{*}text")) for page in pages}


def facts_of(people, name):
    return [{fact.value: fact for fact in person.facts} for person in people if person.name == name]


def test_wiki_has_infoboxes_references_links_and_disambiguation(build, family, tmp_path):
    build(tmp_path, family)
    export_profiles(tmp_path)
    pages = wiki_pages(tmp_path)
    (infobox,) = pages["Ann Lee"].filter_templates()
    assert infobox.name.matches("Infobox person")
    born = str(infobox.get("birth_date").value)
    assert all(
        part in born
        for part in ("3 May 1901<ref", "3 May 1902<ref", "conflict", "[https://news.example/lee ")
    )
    namesakes = [str(link.title) for link in pages["Carl Roe"].filter_wikilinks()]
    assert sorted(namesakes) == ["Carl Roe (Rapper, born 1975)", "Carl Roe (born 1899)"]
    assert set(namesakes) < set(pages)
    assert "[[Carl Roe (born 1899)|Carl Roe]]" in pages["Zoë Müller"]


def test_graph_links_to_the_right_namesake(build, family, tmp_path):
    build(tmp_path, family)
    graph = networkx.read_graphml(export_profiles(tmp_path, formats=["graphml"])[0])
    edges = {
        graph.nodes[a]["label"]: (graph.nodes[b], edge["relation"]) for a, b, edge in graph.edges(data=True)
    }
    assert edges["Zoë Müller"] == ({"label": "Carl Roe", "summary": "born 1899", "profile": True}, "parent")


def test_text_stays_text(build, odd_text, tmp_path):
    build(tmp_path, odd_text)
    export_profiles(tmp_path)
    for sheet in ("facts.csv", "people.csv"):
        cells = [cell for row in read_sheet(tmp_path / "export" / sheet) for cell in row.values()]
        assert "'=SUM(A1:A9)" in cells and "'=1+1" in cells
        assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)
    seeds = read_seeds(tmp_path / "export/people.csv", read_fact_types())
    assert {seed.person for seed in seeds} == {block["person"] for block in odd_text}
    pages = wiki_pages(tmp_path)
    assert len(pages) == len(odd_text)
    for title, page in pages.items():
        assert not set(title) & set(":/<>[]{}|#")
        assert len(page.filter_templates()) == 1 and not page.filter_wikilinks()
        assert {str(tag.tag) for tag in page.filter_tags()} <= {"ref", "references", "br"}
        assert all(link.url.startswith("https://a.example/%22") for link in page.filter_external_links())
        assert "~~~" not in page and "__TOC__" not in page
        assert "{{Delete}} [[Category:X]] | ''a'' ~~~~ __TOC__ </ref>" in page.strip_code()


def test_corrections_round_trip(build, family, tmp_path, capsys):
    build(tmp_path, family)
    (sheet,) = export_profiles(tmp_path, formats=["facts"])
    rows = read_sheet(sheet)
    rapper = next(row for row in rows if row["value"] == "rapper")
    for row in rows:
        row["correct"] = {"1902-05-03": "yes", "Harvard University": "no"}.get(row["value"], "")
        if row["value"] == "Ely" and row["person_id"] == rapper["person_id"]:
            row["correct"] = "wrong"
    added = [("ann lee", "child", "Di Roe"), ("Carl Roe", "work", "Whose?"), ("Nemo Nobody", "work", "Void")]
    write_sheet(sheet, rows + [dict(zip(("person", "type", "value"), row, strict=True)) for row in added])

    for _ in range(2):  # the second time from the new sheet, which must hold every verdict
        people = build(tmp_path, family, sheet=sheet)
        (ann,) = facts_of(people, "Ann Lee")
        assert set(ann) == {"3 May 1902", "chemist", "Carl Roe", "Di Roe"}
        for fact in (ann["3 May 1902"], ann["Di Roe"]):
            assert (fact.probability, fact.reviewed, fact.conflict) == (1, True, False)
        carls = {"rapper" in facts: set(facts) & {"Ely", "Whose?"} for facts in facts_of(people, "Carl Roe")}
        assert carls == {True: set(), False: {"Ely"}}
        (sheet,) = export_profiles(tmp_path, formats=["facts"])
    assert "2 corrections were not applied" in capsys.readouterr().err
    assert sheet.name == "facts-2.csv" and "Nemo" in (tmp_path / "export/facts.csv").read_text("utf-8")
    seed = next(seed for seed in read_seeds(sheet, read_fact_types()) if seed.person == "Ann Lee")
    assert {(fact.type, fact.value) for fact in seed.facts} >= {("birth_date", "1902-05-03")}


def test_corrections_reach_the_rows_of_a_batch(plant, tmp_path):
    texts = [
        "Ann Lee, a ⟦occupation: chemist⟧, was born on ⟦birth_date: May 3, 1901⟧.",
        {"text": "Lee was a ⟦occupation: Chemist⟧.", "title": "Ann Lee"},
        "Lee was a ⟦occupation: chemist⟧.",
        "Bob Lee was a ⟦occupation: chemist⟧.",
    ]
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(
        "person;type;value;correct\nAnn Lee;occupation;chemist;no\nAnn Lee;birth_date;3 May 1901;yes\n"
    )
    batch, _, summary = plant(texts)
    facts = read_corrections(sheet, read_fact_types()).apply(summary, batch).facts
    assert facts.schema == summary.facts.schema
    assert facts["block", "probability"].rows() == [("b0", 1.0), ("b2", 0.9), ("b3", 0.9)]


def test_an_unmarked_sheet_changes_nothing(build, family, tmp_path):
    before = build(tmp_path, family)
    assert build(tmp_path, family, sheet=export_profiles(tmp_path, formats=["facts"])[0]) == before


def test_bad_folders_are_refused(build, family, tmp_path):
    with pytest.raises(InputError, match="name a folder written by `summarize`"):
        export_profiles(tmp_path)
    build(tmp_path, family)
    with pytest.raises(InputError, match="'pdf' is not a format"):
        export_profiles(tmp_path, formats=["pdf"])
    people = tmp_path / "people.jsonl"
    people.write_text(people.read_text("utf-8").replace('"id":"', '"id":"../'), "utf-8")
    with pytest.raises(InputError, match=r"people\.jsonl:1: id"):
        export_profiles(tmp_path)
    (tmp_path / "profiles.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="format version 2"):
        export_profiles(tmp_path)
