"""KnowledgeNet: download and convert. See README.md."""

import json
from collections.abc import Iterator
from pathlib import Path

from upstream import Record, Source, write_records

SOURCES = [
    Source(
        "diffbot/knowledge-net",
        "abc4ed3ebb88bfde8c1f02709371324ae6347ba0",
        ("human_readable-v10-notest.zip", "dataset/test-no-facts.json"),
    ),
]
SHORTEST = 40


def convert(raw: Path, data: Path) -> None:
    write_records(data / "corpus/knowledgenet.jsonl.gz", web_blocks(raw / SOURCES[0].paths[1]))


def web_blocks(path: Path) -> Iterator[Record]:
    for document in map(json.loads, path.read_bytes().splitlines()):
        if "dbpedia" not in document["source"].lower():
            name = document["documentId"]
            for number, line in enumerate(map(str.strip, document["documentText"].split("\n"))):
                if len(line) > SHORTEST:
                    yield {"id": f"kn-{name}-{number}", "text": line, "source": f"knowledgenet:{name}"}
