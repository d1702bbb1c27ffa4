"""``biosnowball demo``"""

from pathlib import Path
from typing import Annotated

import typer

from bootstrap.commands.options import RandomSeed

SAMPLE = Path(__file__).resolve().parents[1] / "assets" / "demo"
ROUNDS = 3
PEOPLE_SHOWN = 3


def demo(
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write to.")] = Path(
        "biosnowball-demo"
    ),
    seed: RandomSeed = 0,
) -> None:
    """Go from seeds through the loop to summaries, on a small sample about invented people."""
    typer.echo("Everyone in this sample is invented. A first run also compiles the engine.\n")

    import polars as pl

    from bootstrap.corpus import read_blocks
    from bootstrap.corpus.seeds import write_seeds
    from bootstrap.corpus.wikipedia import seeds_from_articles
    from bootstrap.snowball import run_snowball
    from bootstrap.snowball.starting import starting_model
    from bootstrap.summarizing import read_summary, summarize_files

    model, corpus = starting_model(rounds=ROUNDS, seed=seed), [SAMPLE / "corpus.jsonl"]
    seeds = list(seeds_from_articles([SAMPLE / "articles"], model.fact_types))
    write_seeds(output / "seeds.jsonl", seeds)
    typer.echo(f"1. Seeds: {sum(len(seed.facts) for seed in seeds)} facts from {len(seeds)} infoboxes\n")
    typer.echo("2. The loop, starting from no weights")
    run = run_snowball(model, seeds, output / "model", read_blocks(corpus), report=typer.echo)
    typer.echo(f"Stopped because {run.stopped}.\n\n3. Summaries of people who were not seeds")
    summarize_files(corpus, output, run.model)

    facts = read_summary(output).facts.filter(~pl.col("person").is_in([seed.person for seed in seeds]))
    richest = facts.group_by("person").agg(pl.col("type").n_unique()).sort("type", "person", descending=True)
    for person in richest["person"].head(PEOPLE_SHOWN):
        typer.echo(f"\n{person}")
        own = (
            facts.filter(person=person)
            .group_by("type", "value", maintain_order=True)
            .agg(pl.max("probability"))
        )
        for kind, value, probability in own.iter_rows():
            typer.echo(f"  {kind.replace('_', ' '):12} {value} ({probability:.2f})")
