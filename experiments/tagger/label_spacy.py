"""Label texts.txt with spaCy: tags, dependencies, lemmas, sentences and entities. Needs only spaCy."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import numpy as np
import spacy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--paragraphs", type=int, default=70_000)
    arguments = parser.parse_args()
    texts = (arguments.work / "texts.txt").read_text(encoding="utf-8").split("\n")[: arguments.paragraphs]
    teacher = spacy.load("en_core_web_lg")
    vectors = teacher.vocab.vectors
    np.savez(
        arguments.work / "vectors.npz",
        words=np.frombuffer(
            json.dumps([teacher.vocab.strings[key] for key in vectors.key2row]).encode(), "u1"
        ),
        vectors=vectors.data[list(vectors.key2row.values())].astype(np.float16),
    )
    with (arguments.work / "spacy.jsonl").open("w", encoding="utf-8") as output:
        for doc in teacher.pipe(texts, batch_size=32):
            labels = {
                "start": [token.idx for token in doc],
                "tag": [token.tag_ for token in doc],
                "role": [token.dep_ for token in doc],
                "lemma": [token.lemma_ for token in doc],
                "sentences": [sentence.start_char for sentence in doc.sents],
                "entities": [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents],
            }
            print(json.dumps(labels), file=output)


if __name__ == "__main__":
    main()
