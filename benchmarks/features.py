"""Every command and input format, and the Python interface, on a small and a large input."""

from __future__ import annotations

import gzip
import shutil
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.measuring import measure, print_table
from benchmarks.samples import Samples
from bootstrap.joint.storage import load_model

Case = tuple[str, str, Sequence[object]]  # the feature, the input, and the command

# Predicates of UW-CSE that have no atoms, and would otherwise be summed out.
EMPTY_PREDICATES = "introCourse,sameTitle,sameQuarter,sameLevel,samePosition,samePhase,sameInteger"


def features(samples: Samples) -> None:
    def row(small: Case, large: Case) -> list[str]:
        cells = [small[0]]
        for _, size, (program, *arguments) in (small, large):
            cost = measure(str(program), *arguments)
            cells += [size, f"{cost.cpu:.1f}"]
        return [*cells, f"{cost.megabytes:,.0f}"]

    header = "Command", "Small input", "CPU s", "Large input", "CPU s", "Peak MB"
    small, large = (_cases(samples, is_large) for is_large in (False, True))
    print_table(header, map(row, small, large))


def _cases(samples: Samples, is_large: bool) -> Iterator[Case]:
    folder = samples.work / ("large" if is_large else "small")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for program, cases in (("biosnowball", _text_cases), ("mln", _engine_cases)):
        for name, size, (command, *arguments) in cases(samples, folder, is_large):
            yield f"`{program} {command}` {name}".strip(), size, [program, command, *arguments]


def _text_cases(samples: Samples, folder: Path, is_large: bool) -> Iterator[Case]:
    records, blocks, articles = (100_000, 20_000, 500) if is_large else (20, 20, 10)
    in_blocks, in_articles, scratch = f"{blocks:,} blocks", f"{articles} articles", folder / "scratch.jsonl"
    for form in ("jsonl", "jsonl.gz", "csv", "xlsx", "parquet", "txt"):
        yield form, f"{records:,} blocks", ["blocks", samples.blocks(records, form), "-o", scratch]
    yield "md", in_blocks, ["blocks", samples.blocks(blocks, "md"), "-o", scratch]  # a page has a size limit
    for form in ("html", "warc", "wikitext", "xml"):
        yield form, in_articles, ["blocks", samples.articles(articles, form), "-o", scratch]
    seeds, corpus, summary = folder / "seeds.jsonl", samples.blocks(blocks), folder / "summary"
    for form in ("html", "wikitext"):
        yield form, in_articles, ["seeds", samples.articles(articles, form), "-o", seeds]
    yield "", in_articles, ["train", "--seeds", seeds, "-o", folder / "model"]
    loop = "--seeds", seeds, "--corpus", corpus, "--rounds", 2, "-o", folder / "looped"
    yield "two rounds", f"{in_articles}, {in_blocks}", ["train", *loop]
    yield "", in_blocks, ["summarize", corpus, "-o", summary]
    yield "", in_blocks, ["site", summary]
    yield "", in_blocks, ["export", summary, "-o", folder / "export"]
    demo = Path(__file__).parents[1] / "bootstrap/assets/demo/corpus.jsonl"
    among, person = (samples.blocks(records), "Albert Einstein") if is_large else (demo, "Alice Fenwright")
    size = f"{len(among.read_bytes().splitlines()):,} blocks"
    yield "one person", size, ["summarize", among, "--person", person, "-o", folder / "person"]

    gold, count = _head(samples.shared / "data/gold/knowledgenet-dev.jsonl", 100 if is_large else 10, folder)
    measure("biosnowball", "summarize", gold, "-o", folder / "gold")
    yield "", f"{count} blocks", ["evaluate", gold, folder / "gold"]
    yield "", f"{count} blocks", ["explain", gold]
    yield "", f"{count} blocks", ["evidence", gold, "-o", folder / "evidence.db"]
    lives, count = _head(samples.shared / "data/gold/attributes-dev.jsonl.gz", articles, folder)
    yield "", f"{count} articles", ["attributes", lives, "-o", scratch]
    lives, count = _head(samples.shared / "data/gold/attributes-train.jsonl.gz", max(articles, 50), folder)
    yield "", f"{count} articles", ["train-attributes", lives, "-o", folder / "attributes"]


def _engine_cases(samples: Samples, folder: Path, is_large: bool) -> Iterator[Case]:
    if is_large:
        name, data, atom = "UW-CSE", samples.shared / "mln/uwcse", "advisedBy(Person13,Person240)"
        model, query = data / "uw.mln", ["-q", "advisedBy", "--closed", EMPTY_PREDICATES]
        worlds = [data / f"{area}.db" for area in ("graphics", "language", "systems", "theory")]
        evidence, truth = data / "ai-evidence.db", data / "ai-truth.db"
    else:
        name, data, atom = "Smokers", samples.shared / "mln/tutorial/smoking", "Cancer(Ivan)"
        model, query = data / "smoking.mln", ["-q", "Smokes,Cancer"]
        worlds, evidence, truth = (
            [data / "smoking-train.db"] * 2,
            data / "smoking-test.db",
            folder / "truth.db",
        )
        truth.write_text(f"{atom}\n")
    training = [part for world in worlds for part in ("-t", world)]
    learned, result = folder / "learned.mln", folder / "result"
    yield "", name, ["check", model, "-e", evidence, *query]
    yield "", name, ["learn", "-i", model, *training, *query, "-o", learned]
    yield "", name, ["infer", "-i", learned, "-e", evidence, *query, "-r", result]
    yield "", name, ["map", "-i", learned, "-e", evidence, *query]
    yield "", name, ["explain", "-i", learned, "-e", evidence, *query, atom]
    yield "", name, ["evaluate", result, truth]
    yield "", name, ["cv", "-i", model, *training, *query]


def _head(source: Path, lines: int, folder: Path) -> tuple[Path, int]:
    with gzip.open(source) if source.suffix == ".gz" else source.open("rb") as file:
        head = list(islice(file, lines))
    path = folder / source.name.removesuffix(".gz")
    path.write_bytes(b"".join(head))
    return path, len(head)


def python_calls(samples: Samples) -> None:
    """``JointModel.summarize`` on blocks that it has not seen before, after one call to load the kernels."""
    model, texts = load_model(), iter(samples.corpus["text"])
    model.summarize(list(islice(texts, 20)))

    def row(size: int, calls: int) -> list[str]:
        times = []
        for _ in range(calls):
            batch, start = list(islice(texts, size)), time.perf_counter()
            model.summarize(batch)
            times.append(1000 * (time.perf_counter() - start))
        return [f"{size:,}", str(calls), *(f"{ms:,.1f}" for ms in np.percentile(times, [50, 95]))]

    header = "Blocks in a call", "Calls", "Median ms", "95th percentile ms"
    print_table(header, (row(*case) for case in ((1, 500), (100, 20), (2000, 5))))
