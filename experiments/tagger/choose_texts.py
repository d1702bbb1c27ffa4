"""Choose the paragraphs that the teachers label: mostly about people, and none from a dev file."""

from __future__ import annotations

import argparse
import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

ABOUT_A_PERSON = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b")
LIFE_EVENT = re.compile(
    r"\b(?:[Bb]orn|died|married|son|daughter|father|mother|wife|husband|brother|sister"
    r"|graduated|studied|attended|educated|joined|appointed)\b"
)


def lines_of(path: Path) -> Iterator[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def texts_of(path: Path) -> Iterator[str]:
    return (line["text"] for line in lines_of(path))


def share_kept(text: str) -> float:
    if LIFE_EVENT.search(text):
        return 1.0
    return 0.3 if ABOUT_A_PERSON.search(text) else 0.1


def choose(data: Path, rng: random.Random) -> list[str]:
    """Paragraphs in a random order in which the scarce kinds (web text, leads) come early."""
    ranked = [(0.2 * rng.random(), text) for text in texts_of(data / "corpus/web.jsonl.gz")]
    for article in texts_of(data / "gold/attributes-train.jsonl.gz"):
        ranked += [(0.4 * rng.random(), text) for text in article.split("\n\n")[:3]]
    for name, spread in (("longtail", 1.0), ("mentions", 2.0)):
        texts = texts_of(data / f"corpus/wikipedia-{name}.jsonl.gz")
        ranked += [(spread * rng.random(), text) for text in texts if rng.random() < share_kept(text)]
    return list(dict.fromkeys(" ".join(text.split()) for _, text in sorted(ranked) if 40 < len(text) < 1500))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder for texts.txt and the teachers' labels")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    texts = choose(arguments.data, random.Random(0))
    arguments.work.mkdir(parents=True, exist_ok=True)
    (arguments.work / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
    print(len(texts), "paragraphs")


if __name__ == "__main__":
    main()
