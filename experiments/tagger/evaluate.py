"""Measure the text layer: tags on the treebank, pronouns on GUM, reachable gold values, and speed."""

from __future__ import annotations

import argparse
import json
import random
import runpy
import tarfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from bootstrap.fact_types import read_fact_types
from bootstrap.text import PHRASE_KINDS, TAGS, Annotations, annotate
from bootstrap.text.names import parse_name
from bootstrap.text.wordlists import PRONOUNS
from experiments.tagger.choose_texts import texts_of
from experiments.tagger.examples import treebank

Mention = tuple[int, int, str]  # start, end, entity


def tag_accuracy(data: Path) -> str:
    """A treebank word is right if one of our tokens starts where it does and has its tag."""
    texts, labels = treebank(data, "test")
    found = annotate(texts)
    right = total = 0
    for block, label in enumerate(labels):
        span = slice(*found.block_tokens[block : block + 2])
        ours = dict(zip(found.tokens.start[span].tolist(), found.tokens.tag[span].tolist(), strict=True))
        right += sum(
            TAGS[ours.get(start, 0)] == tag for start, tag in zip(label["start"], label["tag"], strict=True)
        )
        total += len(label["tag"])
    return f"{right / total:.1%} of {total} words"


def gum_documents(data: Path) -> Iterator[tuple[str, str, list[Mention]]]:
    """Each document's genre, text and mentions of people, from WebAnno's tables."""
    with tarfile.open(data / "tagging/gum.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".tsv") and (file := archive.extractfile(member)):
                rows = [line.split("\t") for line in file.read().decode().splitlines() if line[:1].isdigit()]
                yield member.name.split("_")[-2], *_read_gum(rows)


def _read_gum(rows: list[list[str]]) -> tuple[str, list[Mention]]:
    text = ""
    spans: dict[str, list[int]] = {}
    same: dict[str, str] = {}
    for row in rows:
        word, kinds, links = row[2], row[-3], row[-2]
        if row[0].endswith("-1") and text[-1:].isalnum():
            text += "\n\n"  # after a heading
        touches = word in (".", ",", "'s", "’s", ")", ";", "-") or text.endswith(("(", "-"))
        text += word if touches else " " + word
        for entity in row[3].split("|"):
            if entity.startswith("person["):
                spans.setdefault(entity[7:-1], [len(text) - len(word), 0])[1] = len(text)
        for kind, link in zip(kinds.split("|"), links.split("|"), strict=True):
            if "[" in link and not kind.startswith("bridge"):
                later, earlier = link[link.index("[") + 1 : -1].split("_")
                same[later] = same.get(earlier, earlier)
    return text, [(start, end, same.get(mention, mention)) for mention, (start, end) in spans.items()]


def pronoun_accuracy(data: Path) -> dict[str, str]:
    """Of the third-person pronouns whose person is named somewhere, the share that go to that person."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for genre, text, gold in gum_documents(data):
        found = annotate([text])
        starts = found.tokens.start[found.mentions.first]
        person_at = dict(zip(starts.tolist(), found.mentions.person.tolist(), strict=True))
        names: dict[str, set[str]] = defaultdict(set)
        for start, end, entity in gold:
            words = text[start:end].split(",")[0].split()
            if words and len(words) <= 6 and words[-1].istitle() and words[-1].lower() not in PRONOUNS:
                names[entity].add(parse_name(words[-1]).family)
        for start, end, entity in gold:
            if text[start:end].lower() in PRONOUNS and names[entity]:
                person = person_at.get(start)
                right = person is not None and parse_name(found.people.name[person]).family in names[entity]
                counts["biographies" if genre == "bio" else "other genres"].update(all=1, right=right)
    return {genre: f"{c['right'] / c['all']:.1%} of {c['all']}" for genre, c in counts.items()}


def reachability(gold: list[dict], scorer: dict[str, Callable]) -> Iterator[tuple[str, dict, dict]]:
    """For each required fact, "reachable" or the first thing that it lacks, with its block."""
    types = read_fact_types()
    found = annotate([block["text"] for block in gold], [block.get("person") for block in gold])
    for index, block in enumerate(gold):
        for fact in block["facts"]:
            if not fact.get("optional") and fact["type"] in types:
                yield _outcome(found, index, fact, types[fact["type"]].values, scorer), block, fact


def _outcome(
    found: Annotations, block: int, fact: dict, kinds: tuple[str, ...], scorer: dict[str, Callable]
) -> str:
    text, tokens, phrases, people = found.texts[block], found.tokens, found.phrases, found.people
    matching = []
    for phrase in range(*phrases.block.searchsorted([block, block + 1])):
        start, end = tokens.start[phrases.first[phrase]], tokens.end[phrases.last[phrase] - 1]
        guess = {"type": fact["type"], "start": start, "end": end, "value": text[start:end]}
        if scorer["matches"](guess, {"type": fact["type"], "spans": fact["spans"]}, text):
            matching.append(phrase)
    allowed = [phrase for phrase in matching if PHRASE_KINDS[phrases.kind[phrase]] in kinds]
    subjects = [
        person
        for person in range(*people.block.searchsorted([block, block + 1]))
        if people.given[person]
        or any(scorer["same_name"](people.name[person], name) for name in fact.get("subject", ()))
    ]
    sentences = tokens.sentence[found.mentions.first[np.isin(found.mentions.person, subjects)]]
    checks = {
        "no phrase": matching,
        "wrong kind": allowed,
        "subject not found": subjects,
        "subject not in the sentence": np.isin(tokens.sentence[phrases.first[allowed]], sentences).any(),
    }
    return next((failure for failure, passed in checks.items() if not passed), "reachable")


def speed(data: Path) -> str:
    texts = [text for path in sorted((data / "corpus").glob("*.gz")) for text in texts_of(path)]
    texts = random.Random(0).sample(texts, 22_000)
    annotate(texts[20_000:])
    began = time.process_time()
    tokens = sum(len(annotate(texts[low : low + 2000]).tokens.word) for low in range(0, 20_000, 2000))
    batched = time.process_time()
    for text in texts[:1000]:
        annotate([text])
    single = time.process_time() - batched
    return f"{tokens / (batched - began):,.0f} tokens/s in batches; {single:.1f} ms for one block"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    print("tags, English Web Treebank test set:", tag_accuracy(data))
    print("pronouns, GUM:", pronoun_accuracy(data))
    scorer = runpy.run_path(str(data.parent / "tools/score.py"))
    for name in ("culotta-train", "knowledgenet-train", "culotta-dev", "knowledgenet-dev", "redocred-dev"):
        gold = [json.loads(line) for line in (data / f"gold/{name}.jsonl").read_text("utf-8").splitlines()]
        counts = Counter(outcome for outcome, _, _ in reachability(gold, scorer))
        shares = ", ".join(
            f"{outcome} {count / counts.total():.1%}" for outcome, count in counts.most_common()
        )
        print(f"{name}, {counts.total()} facts: {shares}")
    print("speed:", speed(data))


if __name__ == "__main__":
    main()
