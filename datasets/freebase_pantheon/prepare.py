"""Freebase and Pantheon: download and convert. See README.md."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from upstream import Record, Source, write_records

from mln.files import read_text

SOURCES = [
    Source(
        "thunlp/OpenKE",
        "64c4ec8157abfc39112772e9825a349091da45f1",
        ("benchmarks/FB13", "benchmarks/FB15K237"),
    ),
    Source(
        "villmow/datasets_knowledge_embedding",
        "9e392453d6804d1f51c13e5650ae58ed48b638d5",
        ("FB15k-237/entity2wikidata.json",),
    ),
    Source("aohrn/in3120-2024", "e47d0d85d58d77f87d983e8080322874029683cf", ("data/pantheon.tsv",)),
]
NAMES = {
    "place_of_birth": "birth_place",
    "place_of_death": "death_place",
    "institution": "education",
    "spouse": "spouse",
    "parents": "parent",
    "children": "child",
    "nationality": "nationality",
}
NOUNS = {"profession": "occupation", "gender": "gender", "religion": "religion"}


def convert(openke: Path, _names: Path, pantheon: Path, data: Path) -> None:
    write_records(data / "knowledge/fb13.jsonl.gz", fb13_people(openke / "benchmarks/FB13"))
    write_records(data / "knowledge/pantheon.jsonl.gz", pantheon_people(pantheon / "data/pantheon.tsv"))


def fb13_people(folder: Path) -> Iterator[Record]:
    """Each file opens with a count; a triple is the numbers of its head, tail and relation."""

    def rows(name: str) -> list[list[str]]:
        return [line.split() for line in read_text(folder / f"{name}2id.txt").strip().split("\n")[1:]]

    entities = {number: name.replace("_", " ") for name, number in rows("entity")}
    relations = {number: name for name, number in rows("relation")}
    facts: dict[str, list[Record]] = defaultdict(list)
    for head, tail, number in rows("train"):
        if (relation := relations[number]) in NAMES:
            facts[head].append({"type": NAMES[relation], "value": entities[tail].title()})
        elif relation in NOUNS:
            facts[head].append({"type": NOUNS[relation], "value": entities[tail]})
    yield from ({"person": entities[head].title(), "facts": known} for head, known in facts.items())


def pantheon_people(path: Path) -> Iterator[Record]:
    for row in csv.DictReader(read_text(path).split("\n"), delimiter="\t"):
        year = row["birthyear"]
        values = {
            "birth_date": f"{year[1:]} BC" if year.startswith("-") else year * year.isdigit(),
            "birth_place": row["birthcity"],
            "occupation": row["occupation"].lower(),
            "gender": row["gender"].lower(),
        }
        known = {
            name: value for name, value in values.items() if value.lower() not in ("", "other", "unknown")
        }
        yield {
            "person": row["name"],
            "facts": [{"type": name, "value": value} for name, value in known.items()],
        }
