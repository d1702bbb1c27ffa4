"""Seeds: what is known of a person before training, and the files that hold it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import TypeAdapter

from bootstrap.corpus.markup import Link
from bootstrap.corpus.output import writing_lines
from bootstrap.fact_types import FactTypes
from mln.files import PathArgument

__all__ = ["Link", "Seed", "SeedBlock", "SeedFact", "Span", "read_seeds", "write_seeds"]


@dataclass(frozen=True)
class SeedFact:
    type: str
    value: str
    correct: bool = True
    aliases: tuple[str, ...] = ()  # other names of the value, and the titles that links give it
    block: str | None = None  # the id of the block that a correction is about
    within: tuple[str, ...] = ()  # places that enclose the value: true as well, but less exact


@dataclass(frozen=True)
class Span:
    type: str
    start: int
    end: int
    optional: bool = False  # neither required nor wrong


@dataclass(frozen=True)
class SeedBlock:
    text: str
    bio: bool | None = None
    facts: tuple[Span, ...] | None = None  # None: not labelled; empty: labelled as holding no fact
    links: tuple[Link, ...] = ()
    types: tuple[str, ...] | None = None  # the fact types that were judged; None: all
    judged: tuple[tuple[int, int], ...] | None = None  # the spans that were judged; None: all
    source: str | None = None


@dataclass(frozen=True)
class Seed:
    person: str
    facts: tuple[SeedFact, ...] = ()
    blocks: tuple[SeedBlock, ...] = ()


SEED = TypeAdapter(Seed)


def read_seeds(path: PathArgument, fact_types: FactTypes) -> list[Seed]:
    """The seeds or corrections in JSON Lines, CSV or .xlsx, with dates in ISO form."""
    from bootstrap.corpus.seed_files import read_seed_file

    return read_seed_file(path, fact_types)


def seed_line(seed: Seed) -> bytes:
    return SEED.dump_json(seed, exclude_defaults=True) + b"\n"


def write_seeds(path: PathArgument, seeds: Iterable[Seed]) -> None:
    """Write JSON Lines atomically; a name that ends in ``.gz`` is compressed."""
    with writing_lines(path) as output:
        output.writelines(map(seed_line, seeds))
