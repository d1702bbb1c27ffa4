"""All of ``summarize`` against NLTK's perceptron, which only tags."""

from __future__ import annotations

import random
import tarfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from nltk.tag import PerceptronTagger
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

from benchmarks.measuring import measure, print_table
from benchmarks.samples import Samples

EPOCHS = 3


def against_nltk(samples: Samples, sizes: Sequence[int]) -> None:
    """Our start-up, reading and writing are counted. NLTK's start-up, reading and tokenising are not."""
    tagger = PerceptronTagger(load=False)
    random.seed(0)
    tagger.train(list(_treebank(samples.shared)), nr_iter=EPOCHS)

    def row(size: int) -> list[str]:
        tokens, theirs = _tag(tagger, samples.corpus["text"].head(size).to_list())
        cells = [f"{size:,}", f"{tokens:,}", f"{theirs:.1f}"]
        for options in (["--workers", 1], []):
            ours = measure(
                "biosnowball", "summarize", samples.blocks(size), "-o", samples.work / "out", *options
            )
            cells.append(f"{ours.cpu:.1f} (1/{theirs / ours.cpu:.1f})")
        return cells

    header = "Blocks", "Tokens", "NLTK, CPU s", "`summarize --workers 1`, CPU s", "`summarize`, CPU s"
    print_table(header, map(row, sizes))


def _tag(tagger: PerceptronTagger, texts: Sequence[str]) -> tuple[int, float]:
    splitter, tokenizer = PunktSentenceTokenizer(), NLTKWordTokenizer()
    tokens, seconds = 0, 0.0
    for text in texts:
        sentences = tokenizer.tokenize_sents(splitter.tokenize(text))
        start = time.process_time()
        tokens += sum(map(len, tagger.tag_sents(sentences)))
        seconds += time.process_time() - start
    return tokens, seconds


def _treebank(shared: Path) -> Iterator[list[tuple[str, str]]]:
    with tarfile.open(shared / "data/tagging/ud-english-ewt.tar.xz") as archive:
        file = archive.extractfile("ud-english-ewt/en_ewt-ud-train.conllu")
        assert file is not None
        for sentence in file.read().decode().strip().split("\n\n"):
            rows = (line.split("\t") for line in sentence.splitlines())
            yield [(row[1], row[4]) for row in rows if row[0].isdigit()]
