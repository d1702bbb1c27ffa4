"""Re-DocRED: download and convert. See README.md."""

import json
import re
from pathlib import Path

from upstream import Record, Source, write_records

SOURCES = [
    Source("tonytan48/Re-DocRED", "ccfb54f5ddf5836027c87badda10f6dfc56efaac", ("data/dev_revised.json",)),
]
PROPERTIES = {
    "birth_date": "P569",
    "birth_place": "P19",
    "child": "P40",
    "death_date": "P570",
    "death_place": "P20",
    "education": "P69",
    "employer": "P108 P463 P54 P102",
    "parent": "P22 P25",
    "sibling": "P3373",
    "spouse": "P26",
    "work": "P800",
}
TYPES = {code: name for name, codes in PROPERTIES.items() for code in codes.split()}
JOINS_LEFT = re.compile(r"[,.;:!?%)\]-]|'s?|n't")
JOINS_RIGHT = re.compile(r"[(\[$-]")


def convert(raw: Path, data: Path) -> None:
    documents = json.loads((raw / SOURCES[0].paths[0]).read_bytes())
    records = ({"id": f"redocred-dev-{number}", **labelled(each)} for number, each in enumerate(documents))
    write_records(data / "gold/redocred.jsonl", records)


def labelled(document: Record) -> Record:
    text, offsets = detokenize(document["sents"])

    def spans(entity: list[Record]) -> list[list[int]]:
        places = ((mention["sent_id"], *mention["pos"]) for mention in entity)
        return [
            [offsets[sentence, first][0], offsets[sentence, end - 1][1]] for sentence, first, end in places
        ]

    entities = document["vertexSet"]
    facts = {
        (TYPES[label["r"]], label["h"], label["t"])
        for label in document["labels"]
        if label["r"] in TYPES and entities[label["h"]][0]["type"] == "PER"
    }
    return {
        "text": text,
        "types": list(PROPERTIES),
        "facts": [
            {
                "type": name,
                "spans": spans(entities[value]),
                "subject": sorted({text[start:end] for start, end in spans(entities[person])}),
            }
            for name, person, value in sorted(facts)
        ],
    }


def detokenize(sentences: list[list[str]]) -> tuple[str, dict[tuple[int, int], tuple[int, int]]]:
    """The text, and the offsets of each token by its sentence and position."""
    text, offsets, joined, quoted = "", {}, True, False
    for sentence, tokens in enumerate(sentences):
        for position, token in enumerate(tokens):
            is_quote = token == '"'
            if not (joined or JOINS_LEFT.fullmatch(token) or (is_quote and quoted)):
                text += " "
            offsets[sentence, position] = len(text), len(text) + len(token)
            text += token
            quoted ^= is_quote
            joined = bool(JOINS_RIGHT.fullmatch(token)) or (is_quote and quoted)
    return text, offsets
