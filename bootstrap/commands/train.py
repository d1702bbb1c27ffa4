"""``biosnowball train``"""

from pathlib import Path
from typing import Annotated

import typer

from bootstrap.commands.options import EvidenceFiles, Scheduler, WorkerCount

Files = list[Path] | None


def train(
    output: Annotated[Path, typer.Option("-o", "--output", help="The model folder to write.")],
    seeds: Annotated[Files, typer.Option(help="Known facts: JSON Lines, CSV or .xlsx. Repeatable.")] = None,
    corpus: Annotated[Files, typer.Option(metavar="INPUT...", help="Text to run the loop over.")] = None,
    more_corpus: Annotated[Files, typer.Argument(metavar="", hidden=True)] = None,
    rounds: Annotated[
        int | None, typer.Option(min=0, help="The most rounds of the loop.  [default: 4]")
    ] = None,
    init: Annotated[
        Path | None, typer.Option(help="A model to add to; `default` is the shipped one.")
    ] = None,
    labelled: Annotated[Files, typer.Option(help="Blocks with labelled spans. Repeatable.")] = None,
    dev: Annotated[Path | None, typer.Option(help="Labelled blocks that choose the round to keep.")] = None,
    formulas: Annotated[Path | None, typer.Option(help="Your own copy of biosnowball.mln.")] = None,
    fact_types: Annotated[Path | None, typer.Option(help="Your own copy of fact_types.yaml.")] = None,
    evidence: EvidenceFiles = None,
    config: Annotated[Path | None, typer.Option(help="A YAML file of settings.")] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="The same seed gives the same result.  [default: 0]")
    ] = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn a model from seeds: one fit, or with --corpus the BioSnowball loop."""
    from bootstrap.corpus import Skipped, list_files, read_blocks
    from bootstrap.corpus.seeds import read_seeds
    from bootstrap.joint.labelled import read_labelled
    from bootstrap.runs.workers import Workers
    from bootstrap.snowball import run_snowball
    from bootstrap.snowball.run_folder import RunFolder
    from bootstrap.snowball.starting import starting_model
    from mln import InputError
    from mln.console import note

    seeds, labelled = seeds or [], labelled or []
    if more_corpus and not corpus:
        raise InputError("follows no option; put --seeds or --corpus before it", more_corpus[0])
    corpus = [*(corpus or []), *(more_corpus or [])]
    if not (seeds or labelled or (init and corpus)):
        raise InputError("there is nothing to learn from; give --seeds, --labelled, or --init with --corpus")
    inputs = [
        *seeds,
        *labelled,
        *list_files(corpus),
        *(evidence or []),
        dev,
        init,
        formulas,
        fact_types,
        config,
    ]
    RunFolder(output).refuse_to_replace(filter(None, inputs))
    model = starting_model(init, formulas, fact_types, evidence or [], config, rounds, seed)
    skipped = Skipped()
    run = run_snowball(
        model,
        [person for path in seeds for person in read_seeds(path, model.fact_types)],
        output,
        read_blocks(corpus, skipped=skipped) if corpus else None,
        labelled=[block for path in labelled for block in read_labelled(path)],
        dev=read_labelled(dev) if dev else (),
        workers=Workers(workers, scheduler),
        keep=init is not None,
        place=", ".join(map(str, seeds or labelled)),
    )
    if skipped:
        note(str(skipped))
    if corpus:
        note(f"Stopped because {run.stopped}. Kept round {run.kept}.")
    note(f"The model is in {output}")
