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
    """Go from seeds through the loop to a site of profiles, on a small sample about invented people."""
    typer.echo("Everyone in this sample is invented. A first run also compiles the engine.\n")

    from bootstrap.corpus import read_blocks
    from bootstrap.corpus.seeds import write_seeds
    from bootstrap.corpus.wikipedia import seeds_from_articles
    from bootstrap.profiles import build_site, read_people
    from bootstrap.profiles.wording import label, shown
    from bootstrap.snowball import run_snowball
    from bootstrap.snowball.starting import starting_model
    from bootstrap.summarizing import summarize_files

    model, corpus = starting_model(rounds=ROUNDS, seed=seed), [SAMPLE / "corpus.jsonl"]
    seeds = list(seeds_from_articles([SAMPLE / "articles"], model.fact_types))
    write_seeds(output / "seeds.jsonl", seeds)
    typer.echo(f"1. Seeds: {sum(len(seed.facts) for seed in seeds)} facts from {len(seeds)} infoboxes\n")
    typer.echo("2. The loop, starting from no weights")
    run = run_snowball(model, seeds, output / "model", read_blocks(corpus), report=typer.echo)
    typer.echo(f"Stopped because {run.stopped}.\n\n3. Profiles of people who were not seeds")
    summarize_files(corpus, output, run.model)

    known = {seed.person for seed in seeds}
    strangers = [person for person in read_people(output) if person.name not in known]
    for person in sorted(strangers, key=lambda person: (-len(person.facts), person.name))[:PEOPLE_SHOWN]:
        typer.echo(f"\n{person.name}")
        for fact in person.facts:
            remark = ", in conflict" * fact.conflict + ", inferred" * fact.inferred
            typer.echo(f"  {label(fact.type):12} {shown(fact)} ({fact.probability:.2f}{remark})")

    index, people = build_site(output)
    typer.echo(f"\n4. A site of {people} people. Open {index.resolve().as_uri()}")
