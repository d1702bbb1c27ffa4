"""Build the tagger's vocabulary with its word classes, given-name genders, job words and lemmas."""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from bootstrap.text.lexicon import LEXICON_FILE, SHAPE_CLASSES, vocabulary_keys
from bootstrap.text.names import without_qualifier
from bootstrap.text.tagger import Floats
from bootstrap.text.tokenizer import hash_words, tokenize
from bootstrap.text.wordlists import KIN, TITLES
from experiments.tagger.choose_texts import lines_of, texts_of

VOCABULARY = 88_000  # as many as fit in 8 MB
CLASSES = 400
# In a biography these are words of their own, not forms of "bear", "find" and "late".
OWN_LEMMAS = ("born", "found", "later", "née", "me", "him", "her", "us", "them")


def count_words(texts: list[str]) -> Counter[str]:
    tokens = tokenize(texts)
    return Counter(dict(zip(tokens.words, np.bincount(tokens.word).tolist(), strict=True)))


def cluster(
    vectors: Floats, counts: NDArray[np.int64], words: list[str]
) -> tuple[NDArray[np.int64], list[str]]:
    """Spherical k-means, frequent words counting for more. A class is named after a common, central word."""
    weight = np.sqrt(np.minimum(counts, 5000)).astype(np.float32)
    centred = vectors - np.average(vectors, axis=0, weights=weight)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    common = np.argsort(-counts, kind="stable")[:30_000]
    chances = weight[common] / weight[common].sum()
    centres = unit[np.random.default_rng(0).choice(common, CLASSES, replace=False, p=chances)]
    for _ in range(20):
        np.add.at(centres, (unit[common] @ centres.T).argmax(1), unit[common] * weight[common, None])
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    likeness = unit @ centres.T
    member = likeness.argmax(1)
    typical = likeness.max(1) + 0.06 * np.log(counts)
    used, member = np.unique(member, return_inverse=True)
    return member, [words[np.where(member == index, typical, -np.inf).argmax()] for index in range(len(used))]


def classify(vectors: Floats, rows: list[int], targets: list[list[float]], decay: float) -> Floats:
    """Every word's class probabilities, by a one-hidden-layer network fitted to the given rows."""
    torch.manual_seed(0)
    inputs = torch.nn.functional.normalize(torch.from_numpy(vectors)) * 10
    network = torch.nn.Sequential(
        torch.nn.Linear(inputs.shape[1], 32), torch.nn.ReLU(), torch.nn.Linear(32, len(targets[0]))
    )
    optimizer = torch.optim.Adam(network.parameters(), 0.01, weight_decay=decay)
    known, wanted = inputs[rows], torch.tensor(targets)
    for _ in range(150):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(known), wanted).backward()
        optimizer.step()
    return network(inputs).softmax(1).detach().numpy()


def gendered_names(data: Path) -> dict[str, bool]:
    """Whether people are male: from the knowledge table, and from the pronouns in their articles."""
    pronouns: dict[str, Counter[bool]] = defaultdict(Counter)
    for name in ("longtail", "mentions"):
        for line in lines_of(data / f"corpus/wikipedia-{name}.jsonl.gz"):
            if line["source"] in pronouns or re.search(r"\(born|\d{4}\) was an? ", line["text"][:150]):
                pronouns[line["source"]].update(
                    map(bool, re.findall(r"\b(?:([Hh]e|[Hh]is)|[Ss]he|[Hh]er)\b", line["text"]))
                )
    people = {name: count[True] > count[False] for name, count in pronouns.items() if count}
    for line in lines_of(data / "knowledge/people.jsonl.gz"):
        for fact in line["facts"]:
            if fact["type"] == "gender":
                people[line["person"]] = fact["value"] == "male"
    return people


def maleness(data: Path, words: list[str], row_of: dict[str, int], vectors: Floats) -> Floats:
    """P(male) - P(female) for a given name, shrunk towards 0 for words that are seldom given names."""
    counts = np.zeros((len(words), 3))  # male, female, family name
    for name, male in gendered_names(data).items():
        given, *rest = without_qualifier(name).split()
        if rest and given in row_of and given.isalpha():
            counts[row_of[given], 0 if male else 1] += 1
        if rest and rest[-1] in row_of:
            counts[row_of[rest[-1]], 2] += 1

    def first_share(pairs: NDArray[np.float64]) -> Floats:
        rows = np.flatnonzero(pairs.sum(1))
        targets = pairs[rows] / (pairs[rows].sum(1, keepdims=True) + 1)
        guess = classify(vectors, rows.tolist(), targets.tolist(), 2e-3)[:, 0]
        return (pairs[:, 0] + 2 * guess) / (pairs.sum(1) + 2)

    # Most people in the data are men; without the factor, names common to both would pass for male.
    male_share = first_share(counts[:, :2] * (1, 3))
    common = [word.islower() and row % 20 == 0 for row, word in enumerate(words)]
    given_share = first_share(np.stack([counts[:, :2].sum(1), counts[:, 2] + common], axis=1))
    return (2 * male_share - 1) * np.minimum(1.5 * given_share, 0.9) * [word.istitle() for word in words]


def job_words(data: Path, words: list[str], row_of: dict[str, int], vectors: Floats) -> NDArray[np.bool_]:
    """Words like those that end the names of occupations."""
    listed = json.loads((data / "gazetteers/occupations.json").read_text(encoding="utf-8"))["occupations"]
    for line in lines_of(data / "gold/attributes-train.jsonl.gz"):
        listed += line["attributes"].get("occupation", [])
    personal = ("er", "or", "ist", "an", "ant", "ent", "ee", "ive", "ess", "ct", "ic", "et", "at", "ary")
    jobs = {job.split()[-1] for job in listed if job.endswith(personal)} | TITLES | KIN
    jobs |= {
        "ceo",
        "cfo",
        "cto",
        "coo",
        "vp",
        "chair",
        "fellow",
        "dean",
        "head",
        "chief",
        "member",
        "duke",
        "earl",
        "provost",
    }
    lower = np.array([row_of.get(word.lower(), row) for row, word in enumerate(words)])
    # Unlisted words that end like jobs often are jobs, so they are not used as counter-examples.
    others = [
        row for row, word in enumerate(words) if not word.lower().endswith(personal[:4]) or word.istitle()
    ]
    others = [row for row in others if lower[row] == row and words[row].lower() not in jobs][::8]
    rows = sorted(row_of[job] for job in jobs if job in row_of)
    targets = [[0.0, 4.0]] * len(rows) + [[1.0, 0.0]] * len(others)
    likely = classify(vectors, rows + others, targets, 1e-3)[lower, 1] > 0.6
    return likely | np.array([word.lower() in jobs for word in words])


def demonyms(texts: list[str], labels: list[dict], words: list[str]) -> NDArray[np.bool_]:
    """Words that the teacher nearly always takes for a nationality when they stand alone."""
    alone: Counter[str] = Counter()
    national: Counter[str] = Counter()
    for text, label in zip(texts, labels, strict=False):
        for start, end, kind in label["entities"]:
            alone[text[start:end]] += 1
            national[text[start:end]] += kind in ("NORP", "LANGUAGE")
    plausible = [
        word.istitle() and (word == "Swiss" or not word.endswith(("s", "ist", "ism"))) for word in words
    ]
    return np.array([national[word] >= max(3, 0.8 * alone[word]) for word in words]) & plausible


def lemma_table(texts: list[str], labels: list[dict]) -> dict[str, str]:
    """Each lower-case form's commonest lemma, an inflected reading being preferred ("married": marry)."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for text, label in zip(texts, labels, strict=False):
        for start, end, lemma in zip(
            label["start"], [*label["start"][1:], None], label["lemma"], strict=True
        ):
            form = text[start:end].strip()
            if form.isalpha() and form.islower() and lemma.isalpha():
                votes[form][lemma.lower()] += 1 if lemma == form else 3
    table = {form: count.most_common(1)[0][0] for form, count in votes.items() if form not in OWN_LEMMAS}
    table = {form: table.get(lemma, lemma) for form, lemma in table.items()}
    return {form: lemma for form, lemma in sorted(table.items()) if form != lemma}


def as_bytes(lines: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    texts = (arguments.work / "texts.txt").read_text(encoding="utf-8").split("\n")
    labels = [json.loads(line) for line in (arguments.work / "spacy.jsonl").read_text("utf-8").splitlines()]
    with np.load(arguments.work / "vectors.npz") as saved:
        teacher_row = {word: row for row, word in enumerate(json.loads(saved["words"].tobytes()))}
        teacher_vectors = saved["vectors"]

    counts = count_words(texts)
    for path in sorted((arguments.data / "corpus").glob("*.gz")):
        counts += count_words(list(texts_of(path)))
    # The teacher lists its words by their frequency on the web, which speaks for words that Wikipedia lacks.
    worth = {
        word: counts[word] * (2 if word.istitle() else 1) + 150_000 / (row + 1)
        for word, row in teacher_row.items()
        if word in counts and not (word[0].isdigit() and counts[word] < 50)
    }
    chosen = sorted(worth, key=lambda word: -worth[word])[:VOCABULARY]
    keys, order = np.unique(vocabulary_keys(hash_words(chosen)), return_index=True)
    words = [chosen[index] for index in order]
    row_of = {word: row for row, word in enumerate(words)}
    vectors = teacher_vectors[[teacher_row[word] for word in words]].astype(np.float32)
    frequency = np.array([counts[word] for word in words])

    member, class_names = cluster(vectors, frequency, words)
    usual = [
        row_of.get(w.lower(), row) if counts[w.lower()] > counts[w] else row for row, w in enumerate(words)
    ]
    gender = maleness(arguments.data, words, row_of, vectors)
    lemmas = lemma_table(texts, labels)
    np.savez_compressed(
        LEXICON_FILE,
        keys=np.insert(keys, 0, 0),
        word_class=np.insert(member[usual] + len(SHAPE_CLASSES), 0, 0).astype(np.int16),
        maleness=np.insert(100 * gender, 0, 0).astype(np.int8),
        is_job=np.insert(job_words(arguments.data, words, row_of, vectors), 0, False),
        is_demonym=np.insert(demonyms(texts, labels, words), 0, False),
        class_names=as_bytes([*SHAPE_CLASSES, *class_names]),
        forms=as_bytes(list(lemmas)),
        lemmas=as_bytes(list(lemmas.values())),
    )
    np.savez(
        arguments.work / "vocabulary.npz",
        vectors=np.insert(vectors, 0, 0, axis=0),
        frequency=np.insert(frequency, 0, 0),
    )


if __name__ == "__main__":
    main()
