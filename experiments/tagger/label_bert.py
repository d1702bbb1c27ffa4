"""Label the entities of texts.txt with dslim/bert-base-NER, which knows rare names better than spaCy."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

TEACHER = "dslim/bert-base-NER"
SORTED_TOGETHER = 256  # paragraphs of like length share a batch, so that little is padding
BATCH = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--paragraphs", type=int, default=22_016)
    arguments = parser.parse_args()
    texts = (arguments.work / "texts.txt").read_text(encoding="utf-8").split("\n")[: arguments.paragraphs]
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForTokenClassification.from_pretrained(TEACHER).to(torch.bfloat16).eval()
    with (arguments.work / "bert.jsonl").open("w", encoding="utf-8") as output, torch.inference_mode():
        for low in range(0, len(texts), SORTED_TOGETHER):
            group = range(low, min(low + SORTED_TOGETHER, len(texts)))
            order = sorted(group, key=lambda index: len(tokenizer.tokenize(texts[index])))
            for first in range(0, len(order), BATCH):
                batch = order[first : first + BATCH]
                pieces = tokenizer(
                    [texts[index] for index in batch],
                    padding=True,
                    pad_to_multiple_of=8,
                    truncation=True,
                    return_offsets_mapping=True,
                    return_tensors="pt",
                )
                offsets = pieces.pop("offset_mapping").tolist()
                best = model(**pieces).logits.argmax(-1).tolist()
                for index, spans, labels in zip(batch, offsets, best, strict=True):
                    found = [
                        (start, model.config.id2label[label])
                        for (start, end), label in zip(spans, labels, strict=True)
                        if end > start and model.config.id2label[label] != "O"
                    ]
                    print(json.dumps({"paragraph": index, "pieces": found}), file=output, flush=True)


if __name__ == "__main__":
    main()
