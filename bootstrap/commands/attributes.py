"""``biosnowball attributes`` and ``biosnowball train-attributes``"""

from pathlib import Path
from typing import Annotated

import typer

from bootstrap.commands.options import Inputs, RandomSeed

Files = list[Path] | None
KnowledgeFile = Annotated[
    Path | None,
    typer.Option("--knowledge", help="Facts of other people, as a seeds file, for voting and correlations."),
]


def attributes(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("-o", "--output", help="The JSON Lines file to write.")],
    model: Annotated[
        Path | None,
        typer.Option(help="A folder made by `train-attributes` or `train`; by default the shipped."),
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            help="markov-logic; back-off, perhaps with +age, +correlation or +age+correlation; or one model: "
            "patterns, untethered, position, rank, transitive, latent, cross-language, words, joint."
        ),
    ] = "markov-logic",
    knowledge: KnowledgeFile = None,
    seed: RandomSeed = 0,
) -> None:
    """Find each article's birth and death dates, birthplace, occupation, nationality, gender and religion."""
    from bootstrap.attributes.articles import batches, read_articles
    from bootstrap.attributes.knowledge import read_knowledge
    from bootstrap.attributes.model import check_method
    from bootstrap.attributes.storage import FILES, load_attribute_model
    from bootstrap.corpus import Skipped, list_files
    from bootstrap.corpus.blocks import nothing_found
    from bootstrap.corpus.output import writing_lines
    from mln.console import note, progress
    from mln.files import refuse_overwrite

    check_method(method)
    model_files = [model / name for name in FILES] if model else []
    refuse_overwrite([output], filter(None, [*list_files(inputs), knowledge, *model_files]))
    extractor, skipped = load_attribute_model(model), Skipped()
    table = read_knowledge(knowledge) if knowledge else None
    read = answered = values = 0
    with writing_lines(output) as lines, progress("Reading articles") as show:
        for batch in batches(read_articles(inputs, skipped)):
            rows = extractor.extract(batch, method, table, seed)
            lines.write(rows.write_ndjson().encode())
            read, answered, values = (
                read + len(batch),
                answered + rows["block"].n_unique(),
                values + len(rows),
            )
            show(f"{read:,} articles")
        if not values:
            advice = "give `translations`" if method == "cross-language" else "name each article's `person`"
            raise nothing_found(f"gave no attribute of any person; {advice}", inputs, skipped)
    if skipped:
        note(str(skipped))
    if answered < read:
        note(f"{read - answered:,} of {read:,} articles gave nothing; for a biography, give its `person`")
    note(f"{values:,} attributes of {answered:,} people are in {output}")


def train_attributes(
    output: Annotated[Path, typer.Option("-o", "--output", help="The model folder to write.")],
    articles: Annotated[
        Files,
        typer.Argument(metavar="[ARTICLES]...", help="The seeds' articles, if the seeds have no blocks."),
    ] = None,
    seeds: Annotated[
        Files, typer.Option(help="Known attributes: JSON Lines, CSV or .xlsx. Repeatable.")
    ] = None,
    knowledge: KnowledgeFile = None,
    formulas: Annotated[Path | None, typer.Option(help="Your own copy of attributes.mln.")] = None,
    seed: RandomSeed = 0,
) -> None:
    """Learn an attribute model from your own people."""
    from bootstrap.attributes import training
    from bootstrap.attributes.articles import read_articles
    from bootstrap.attributes.knowledge import read_knowledge
    from bootstrap.attributes.seeds import labelled_articles
    from bootstrap.attributes.storage import FILES, load_attribute_model, save_attribute_model
    from bootstrap.corpus import Skipped, list_files
    from bootstrap.corpus.seeds import read_seeds
    from bootstrap.fact_types import read_fact_types
    from bootstrap.joint.storage import MANIFEST
    from mln import InputError
    from mln.console import note, progress
    from mln.files import refuse_overwrite

    articles, seeds, skipped = articles or [], seeds or [], Skipped()
    if not (articles or seeds):
        raise InputError("there is nothing to learn from; give --seeds, with their articles or blocks")
    inputs = [*list_files(articles), *seeds, knowledge, formulas]
    refuse_overwrite([output, *(output / name for name in FILES)], filter(None, inputs))
    people = [person for path in seeds for person in read_seeds(path, read_fact_types())]
    labelled, textless = labelled_articles(people, read_articles(articles, skipped) if articles else ())
    if skipped:
        note(str(skipped))
    if textless:
        note(f"{len(textless):,} seeds have no article and are left out, such as {textless[0]}")
    # A joint model in the output folder is the one that will supply evidence later.
    base = load_attribute_model(output if (output / MANIFEST).is_file() else None)
    with progress("Training") as show:
        model = training.train_attributes(
            labelled,
            base.joint,
            knowledge=read_knowledge(knowledge) if knowledge else None,
            lists=dict(base.tables["domain"].group_by("attribute").agg("value").rows()),
            formulas=formulas,
            seed=seed,
            progress=show,
        )
    save_attribute_model(model, output)
    note(f"The model is in {output}")
