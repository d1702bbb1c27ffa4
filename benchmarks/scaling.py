"""How cost grows: with the corpus, with workers, on awkward text, and round the loop."""

from __future__ import annotations

import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from benchmarks.measuring import measure, print_table
from benchmarks.samples import Samples

FORENAMES = "Anna Boris Clara David Edith Frank Grace Henry Irene James".split()  # noqa: SIM905
TOWNS = "Boston Dublin Glasgow Lisbon Madrid Oslo Paris Toronto Vienna Warsaw".split()  # noqa: SIM905
TRADES = "chemist painter lawyer poet engineer singer banker historian".split()  # noqa: SIM905
SYLLABLES = "bar den fel gor hal kin lom mer nor pet ras sul tor vin wes yar".split()  # noqa: SIM905


def corpus_sizes(samples: Samples, sizes: Sequence[int]) -> None:
    def row(size: int, workers: int) -> list[object]:
        output = samples.work / "out"
        cost = measure("biosnowball", "summarize", samples.blocks(size), "-o", output, "--workers", workers)
        written = sum(path.stat().st_size for path in output.iterdir())
        shutil.rmtree(output)
        figures = cost.wall, cost.cpu, 1e6 * cost.wall / size, cost.megabytes, written / 1e6
        return [f"{size:,}", workers, *(f"{figure:,.0f}" for figure in figures)]

    header = "Blocks", "Workers", "Wall s", "CPU s", "Wall µs a block", "Peak MB", "Output MB"
    print_table(header, (row(size, workers) for workers in (1, 2) for size in sizes))


def awkward_inputs(samples: Samples, scale: float = 1) -> None:
    """Each at three sizes, in CPU seconds beyond those of one short block."""

    def cpu(texts: Sequence[str]) -> float:
        path = samples.texts("awkward", texts)
        return measure("biosnowball", "summarize", path, "-o", samples.work / "out", "--workers", 1).cpu

    def long_block(characters: int) -> list[str]:
        return [" ".join(samples.corpus["text"].head(characters // 100 + 1))[:characters]]

    # A single block is too quick to time, so there are several of each.
    cases: list[tuple[str, int, Callable[[int], list[str]]]] = [
        ("10 blocks of n characters", 100_000, lambda size: long_block(size) * 10),
        ("20 blocks, a sentence on each of n people", 500, lambda size: [" ".join(_lives(size))] * 20),
        ("20 blocks, n people in one sentence", 500, lambda size: [_guest_list(size)] * 20),
        ("One name in n blocks", 50_000, lambda size: list(_lives(size, "Anna Barden"))),
    ]
    start_up = min(cpu(list(_lives(1))) for _ in range(3))

    def row(name: str, size: int, texts: Callable[[int], list[str]]) -> list[str]:
        size = int(size * scale)
        return [name, f"{size:,}", *(f"{cpu(texts(n)) - start_up:.1f}" for n in (size // 2, size, 2 * size))]

    print_table(["Input", "n", "CPU s at n/2", "at n", "at 2n"], (row(*case) for case in cases))


def _names(count: int) -> list[str]:
    draw, families = random.Random(0), ["".join(parts).title() for parts in product(SYLLABLES, repeat=3)]
    return [f"{draw.choice(FORENAMES)} {family}" for family in draw.sample(families, count)]


def _lives(count: int, name: str | None = None) -> Iterator[str]:
    draw = random.Random(0)
    for person in [name] * count if name else _names(count):
        year, (town, workplace) = draw.randrange(1700, 2000), draw.sample(TOWNS, 2)
        yield f"{person} (born {year} in {town}) is a {draw.choice(TRADES)} at the University of {workplace}."


def _guest_list(count: int) -> str:
    return f"The guests in Paris in 1950 were {', '.join(_names(count))}."


def loop(samples: Samples, rounds: int = 5) -> None:
    """All the training articles' seeds over the whole corpus, kept from stopping early."""
    seeds, settings = samples.work / "all-seeds.jsonl", samples.work / "settings.yaml"
    articles = sorted((samples.shared / "data/wikipedia").glob("*-train.tar.xz"))
    measure("biosnowball", "seeds", *articles, "-o", seeds)
    settings.write_text("loop: {tolerance: 1}\n")
    options = "--corpus", samples.shared / "data/corpus", "--config", settings, "--rounds", rounds
    cost = measure("biosnowball", "train", "--seeds", seeds, *options, "-o", samples.work / "looped")
    done = len(list((samples.work / "looped/rounds").iterdir()))
    figures = len(seeds.read_bytes().splitlines()), len(samples.corpus), done, *cost[:3]
    header = "Seeds", "Blocks", "Rounds", "Wall s", "CPU s", "Peak MB"
    print_table(header, [[f"{figure:,.0f}" for figure in figures]])
