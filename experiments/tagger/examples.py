"""The teachers' labels and the treebank's, moved onto our own tokens."""

from __future__ import annotations

import json
import tarfile
from pathlib import Path

import numpy as np

from bootstrap.text.annotations import ROLES, TAGS, Column
from bootstrap.text.tagger import BEGINS, CONTINUES, ENTITY_KINDS, HEADS, OUTSIDE
from bootstrap.text.tokenizer import Tokenized, tokenize

UNLABELLED = -100
# spaCy's own entities, which cover more text than BERT's, are learned by a head that is not shipped.
SPACY_KINDS = ("PERSON", "GPE", "LOC", "FAC", "ORG", "NORP", "WORK_OF_ART", "EVENT", "PRODUCT", "DATE")
TRAINED_HEADS = HEADS | {"spacy": 1 + 2 * len(SPACY_KINDS)}
BERT_KINDS = {"PER": "person", "LOC": "place", "ORG": "organization", "MISC": "name"}
TAG, ROLE, BOUNDARY, OPENS, ENTITY, SPACY = range(len(TRAINED_HEADS))
TAG_INDEX = {tag: index for index, tag in enumerate(TAGS)}
ROLE_INDEX = {role: index for index, role in enumerate(ROLES)}


def treebank(data: Path, part: str) -> tuple[list[str], list[dict]]:
    """The English Web Treebank's paragraphs, with each word's start, end and tag."""
    with tarfile.open(data / "tagging/ud-english-ewt.tar.xz") as archive:
        member = archive.extractfile(f"ud-english-ewt/en_ewt-ud-{part}.conllu")
        assert member is not None
        lines = member.read().decode().splitlines()
    texts: list[str] = []
    labels: list[dict] = []
    at = 0
    for line in lines:
        if line.startswith(("# newdoc", "# newpar")) and (not texts or texts[-1]):
            texts.append("")
            labels.append({"start": [], "end": [], "tag": [], "sentences": []})
        elif line.startswith("# text = "):
            at = len(texts[-1])
            labels[-1]["sentences"].append(at)
            texts[-1] += line.removeprefix("# text = ") + " "
        elif (fields := line.split("\t"))[0].isdigit():
            start = texts[-1].index(fields[1], at)
            at = start + len(fields[1])
            for name, value in (("start", start), ("end", at), ("tag", fields[4])):
                labels[-1][name].append(value)
    return texts, labels


def read_examples(work: Path, data: Path) -> tuple[Tokenized, Column]:
    """All the training text, and a row of labels for each head."""
    labels = [json.loads(line) for line in (work / "spacy.jsonl").read_text("utf-8").splitlines()]
    texts = (work / "texts.txt").read_text("utf-8").split("\n")[: len(labels)]
    for line in map(json.loads, (work / "bert.jsonl").read_text("utf-8").splitlines()):
        labels[line["paragraph"]]["pieces"] = dict(line["pieces"])
    gold_texts, gold_labels = treebank(data, "train")
    tokens = tokenize(texts + gold_texts)
    targets = np.full((len(TRAINED_HEADS), len(tokens.word)), UNLABELLED, np.int32)
    for block, label in enumerate(labels + gold_labels):
        span = slice(*tokens.block_tokens[block : block + 2])
        _align(tokens.start[span], label, targets[:, span])
    return tokens, targets


def _align(starts: Column, label: dict, targets: Column) -> None:
    theirs = {start: index for index, start in enumerate(label["start"])}
    matches = [theirs.get(start) for start in starts.tolist()]
    targets[TAG] = [UNLABELLED if at is None else TAG_INDEX.get(label["tag"][at], 0) for at in matches]
    targets[OPENS] = [start in label["sentences"] for start in starts.tolist()]
    if "role" not in label:
        return
    targets[ROLE] = [UNLABELLED if at is None else ROLE_INDEX.get(label["role"][at], 0) for at in matches]
    spans = [(*starts.searchsorted([start, end]), kind) for start, end, kind in label["entities"]]
    targets[SPACY] = 0
    for first, last, kind in spans:
        if kind in SPACY_KINDS and first < last:
            targets[SPACY, first:last] = 2 + 2 * SPACY_KINDS.index(kind)
            targets[SPACY, first] -= 1
    if "pieces" in label:
        _merge_entities([label["pieces"].get(start, "O-") for start in starts.tolist()], spans, targets)


def _merge_entities(bert: list[str], spacy: list[tuple[int, int, str]], targets: Column) -> None:
    """BERT's entities, with spaCy telling nationalities from other names and adding titles of works."""
    boundary, entity = targets[BOUNDARY], targets[ENTITY]
    boundary[:] = OUTSIDE
    for at, label in enumerate(bert):
        if kind := BERT_KINDS.get(label[2:]):
            entity[at] = ENTITY_KINDS.index(kind)
            boundary[at] = CONTINUES if label[0] == "I" and at and boundary[at - 1] else BEGINS
    name = ENTITY_KINDS.index("name")
    for first, last, kind in spacy:
        if first == last or boundary[first] == CONTINUES or CONTINUES in boundary[last : last + 1]:
            continue
        if kind in ("NORP", "LANGUAGE") and entity[first] == name:
            entity[first:last][boundary[first:last] != OUTSIDE] = ENTITY_KINDS.index("nationality")
        elif kind == "WORK_OF_ART" and name in entity[first:last]:
            entity[first:last], boundary[first:last], boundary[first] = name, CONTINUES, BEGINS
