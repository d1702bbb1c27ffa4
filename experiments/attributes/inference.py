"""How often profiles' inferred values are right: python -m experiments.attributes.inference [--data DIR]

Each dev person is given as a few paragraphs from after the lead, which rarely state the value.
"""

import time
from pathlib import Path

import numpy as np
import polars as pl
import typer

from bootstrap.attributes.implicit import INFERRED, SENSITIVE, infer_attributes, infer_from_words
from bootstrap.text import hash_words, tokenize
from experiments.attributes.data import DATA, gold, gold_truth, measures, stated


def main(data: Path = DATA) -> None:
    dev = gold(data, "dev")
    truth, in_text = gold_truth(dev), stated(data, "dev")
    print("| Paragraphs | Attribute | Precision | Recall |\n|---|---|---|---|")
    for count in (1, 5):
        texts = ["\n\n".join(article.paragraphs[1 : 1 + count]) for article in dev]
        found = infer_attributes(texts, range(len(dev)), (*INFERRED, *SENSITIVE))
        answers = found.with_columns(article=pl.col("owner").cast(pl.Int32))
        for attribute, precision, recall, *_ in measures(answers, truth, in_text).iter_rows():
            if recall:
                print(f"| {count} | {attribute} | {precision:.2f} | {recall:.2f} |")
    tokens = tokenize([article.text for article in dev])
    hashes = hash_words(word.lower() for word in tokens.words)[tokens.word]
    owners = np.arange(len(dev)).repeat(np.diff(tokens.block_tokens))
    start = time.process_time()
    infer_from_words(hashes, owners)
    print(f"\n{(time.process_time() - start) / len(hashes) * 1e6:.2f} microseconds a token")


if __name__ == "__main__":
    typer.run(main)
