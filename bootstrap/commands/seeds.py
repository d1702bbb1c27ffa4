"""``biosnowball seeds``."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer


def seeds(
    articles: Annotated[
        list[Path],
        typer.Argument(
            metavar="ARTICLES...",
            help="Wikipedia articles as wikitext, HTML or an XML dump, in files, folders or archives.",
            show_default=False,
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSON Lines file to write.")],
    fact_types: Annotated[
        Path | None, typer.Option(help="Your own fact types, in the form of formulas/fact_types.yaml.")
    ] = None,
) -> None:
    """Make training seeds from articles: each infobox's facts, and paragraphs labelled by their section."""
    from bootstrap.corpus import Skipped, list_files
    from bootstrap.corpus.seeds import Seed, write_seeds
    from bootstrap.corpus.wikipedia import seeds_from_articles
    from bootstrap.fact_types import read_fact_types
    from mln.console import note, progress
    from mln.files import refuse_overwrite

    refuse_overwrite([output], [*list_files(articles), *([fact_types] if fact_types else [])])
    types = read_fact_types(fact_types)
    skipped = Skipped()
    totals: Counter[str] = Counter()
    facts = Counter(dict.fromkeys(types, 0))

    def counted(show: Callable[[str], None]) -> Iterator[Seed]:
        for seed in seeds_from_articles(articles, types, skipped=skipped):
            totals.update(people=1, facts=len(seed.facts), blocks=len(seed.blocks))
            facts.update(fact.type for fact in seed.facts)
            show(f"{totals['people']:,} people")
            yield seed

    with progress("Reading articles") as show:
        write_seeds(output, counted(show))
    if skipped:
        note(str(skipped))
    note(f"Wrote {', '.join(f'{count:,} {what}' for what, count in totals.items())} to {output}")
    note("  " + ", ".join(f"{name} {count:,}" for name, count in facts.items()))
