"""Post-processing (section 3.3 of the paper): from digests of batches to people.jsonl."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from bootstrap.attributes.implicit import INFERRED, SENSITIVE
from bootstrap.fact_types import FactTypes
from bootstrap.profiles.corrections import Corrections
from bootstrap.profiles.digesting import MENTIONS
from bootstrap.profiles.naming import document, resolve_in_documents
from bootstrap.profiles.partitions import partitioned
from bootstrap.profiles.people import Describer
from bootstrap.profiles.records import MANIFEST, PEOPLE, Manifest
from mln import InputError
from mln.console import note
from mln.files import PathArgument, replacing, write_text

Spread = Callable[[Callable[[pl.DataFrame], Any], Iterable[pl.DataFrame]], Iterable[Any]]


def check_inferred(names: Sequence[str]) -> None:
    known = (*INFERRED, *SENSITIVE)
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"{unknown[0]!r} cannot be inferred; choose from {', '.join(known)}")


def build_profiles(
    shards: Mapping[str, Sequence[Path]],
    folder: PathArgument,
    fact_types: FactTypes,
    *,
    corrections: Corrections | None = None,
    person: str | None = None,
    infer: Sequence[str] = INFERRED,
    spread: Spread = map,
) -> int:
    """Write the profiles of the people in some saved digests, and return how many there are.

    Mentions are regrouped by page and then by family name, so memory is set by a partition; ``spread``
    maps a function over the partitions, in order. ``infer`` names the attributes to guess from a
    biography that does not state them.
    """
    check_inferred(infer)
    folder, count, used = Path(folder), 0, set()
    describe = Describer(fact_types, corrections, person, infer)
    with replacing(folder / PEOPLE) as draft, draft.open("wb") as output:
        for described in spread(describe, by_family(shards[MENTIONS], folder)):
            output.write(described.lines)
            count += described.people
            used |= described.corrections
        if person is not None and not count:
            raise InputError(f"nobody called {person!r} was found; check the name's spelling")
        manifest = Manifest(fact_types=fact_types, rejected=corrections.rejected() if corrections else [])
        write_text(folder / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
    if corrections and person is None and (message := corrections.report(used)):
        note(message)
    return count


def by_family(paths: Sequence[Path], folder: Path) -> Iterator[pl.DataFrame]:
    """The mentions in saved digests, their names resolved, in frames that each hold whole families."""

    def in_order() -> Iterator[pl.DataFrame]:
        start = 0
        for path in paths:
            shard = pl.read_parquet(path, glob=False)
            yield shard.with_columns(order=pl.int_range(start, start + pl.len()), document=document())
            start += len(shard)

    rows = sum(pl.scan_parquet(path, glob=False).select(pl.len()).collect().item() for path in paths)
    pages = map(resolve_in_documents, partitioned(in_order(), "document", rows, folder))
    named = (page.with_columns(clan=pl.col("family").hash()) for page in pages)
    return partitioned(named, "clan", rows, folder)
