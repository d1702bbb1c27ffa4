"""Profiles for other programs: two sheets, a graph and a wiki."""

from __future__ import annotations

import csv
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import TextIO

from bootstrap.profiles.catalog import Catalog
from bootstrap.profiles.mediawiki import write_mediawiki
from bootstrap.profiles.records import Fact
from bootstrap.profiles.wording import one_line, shown
from mln import InputError
from mln.console import note
from mln.files import PathArgument, read_text, replacing, write_text

EXPORT = "export"
_CHECKSUMS = ".checksums"  # of the files as written, to tell which of them a user has edited since


def write_facts(catalog: Catalog, output: TextIO) -> None:
    """A row for each fact, with a ``correct`` column to fill in. It reads back as corrections or seeds."""
    header = "person_id person type value correct probability note sentence source block"

    def rows() -> Iterator[Sequence[object]]:
        for person, entry in catalog.people():
            # A block ties a correction to one namesake; without one it holds wherever the name occurs.
            shared = len(catalog.namesakes(entry)) > 1
            for fact in person.facts:
                best = fact.sources[0] if fact.sources else None
                verdict = "yes" if fact.reviewed else ""
                remark = "inferred" if fact.inferred else "conflict" if fact.conflict else ""
                evidence = (one_line(best.sentence), best.source or best.block) if best else ("", "")
                block = (best.block if best else person.blocks[0]) if shared else ""
                yield (
                    *(person.id, person.name, fact.type, _cell(fact), verdict, round(fact.probability, 3)),
                    *(remark, *evidence, block),
                )
        # Earlier verdicts stay in the sheet, so that it can replace the one that held them.
        for wrong in catalog.manifest.rejected:
            yield "", wrong.person, wrong.type, wrong.value, "no", "", "", "", "", wrong.block or ""

    _write_sheet(output, header.split(), rows())


def write_people(catalog: Catalog, output: TextIO) -> None:
    """A row for each person and a column for each fact type. Guesses stand apart, under ``notes``."""
    types = list(catalog.manifest.fact_types)

    def rows() -> Iterator[Sequence[object]]:
        for person, _ in catalog.people():
            cells: dict[str, list[str]] = {kind: [] for kind in types}
            notes = [f"conflict in {fact.type}" for fact in person.facts if fact.conflict]
            for fact in person.facts:
                if fact.inferred or fact.type not in cells:
                    notes.append(f"{'inferred ' * fact.inferred}{fact.type}: {_cell(fact)}")
                else:
                    cells[fact.type].append(_cell(fact).replace(";", ","))
            yield person.id, person.name, *map("; ".join, cells.values()), "; ".join(dict.fromkeys(notes))

    _write_sheet(output, ["person_id", "person", *types, "notes"], rows())


def _cell(fact: Fact) -> str:
    # ISO's years BC are off by one and would begin with a minus sign.
    iso = fact.normalized and not fact.normalized.startswith(("-", "0000"))
    return one_line(fact.normalized or "") if iso else shown(fact)


def _write_sheet(output: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    output.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(output)
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula; an apostrophe keeps it text."""
    if isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@"):
        return "'" + cell.lstrip()
    return cell


def write_graph(catalog: Catalog, output: TextIO) -> None:
    """GraphML. An edge from A to B with the relation "parent" says that B is A's parent."""
    import networkx

    graph: networkx.MultiDiGraph = networkx.MultiDiGraph()
    for entry in catalog.entries.values():
        if entry.relations:
            graph.add_node(entry.id, label=entry.name, summary=entry.summary, profile=True)
        for number, (kind, name, probability, relative, stated) in enumerate(entry.relations):
            other = relative.id if relative else f"{entry.id}.{number}"
            if not relative:
                graph.add_node(other, label=name, summary="", profile=False)
            if stated:
                graph.add_edge(
                    entry.id, other, f"{entry.id}:{number}", relation=kind, probability=probability
                )
    output.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    output.writelines(line + "\n" for line in networkx.generate_graphml(graph, named_key_ids=True))


FORMATS: dict[str, tuple[str, Callable[[Catalog, TextIO], None]]] = {
    "facts": ("facts.csv", write_facts),
    "people": ("people.csv", write_people),
    "graphml": ("people.graphml", write_graph),
    "mediawiki": ("wiki.xml", write_mediawiki),
}


def export_profiles(
    folder: PathArgument, output: PathArgument | None = None, formats: Sequence[str] = tuple(FORMATS)
) -> list[Path]:
    """Write the profiles of a folder in some `FORMATS`. A file that was edited since is never replaced."""
    if unknown := [name for name in formats if name not in FORMATS]:
        raise InputError(f"{unknown[0]!r} is not a format; choose from {', '.join(FORMATS)}")
    catalog, output = Catalog(folder), Path(output or Path(folder) / EXPORT)
    ledger = output / _CHECKSUMS
    written = set(read_text(ledger).split()) if ledger.is_file() else set()
    paths = []
    for name, write in (FORMATS[name] for name in dict.fromkeys(formats)):
        first = output / name
        names = (first.with_stem(f"{first.stem}-{number}") if number > 1 else first for number in count(1))
        path = next(path for path in names if not path.exists() or _checksum(path) in written)
        if path != first:
            note(f"{first} has changes of yours and was left as it is; the new file is {path.name}")
        with replacing(path) as draft:
            with draft.open("w", encoding="utf-8", newline="") as file:
                write(catalog, file)
            written.add(_checksum(draft))
            write_text(ledger, "\n".join(sorted(written)) + "\n")
        paths.append(path)
    return paths


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
