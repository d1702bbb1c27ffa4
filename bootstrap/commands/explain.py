"""``biosnowball explain`` and ``biosnowball evidence``: looking inside the model."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bootstrap.commands.options import EvidenceFiles, Inputs, ModelFolder, open_model

if TYPE_CHECKING:
    import polars as pl

BlockIds = Annotated[
    list[str] | None, typer.Option("--block", help="Only the block with this id. Repeatable.")
]


def explain(
    inputs: Inputs,
    block: BlockIds = None,
    person: Annotated[str | None, typer.Option(help="Only this person's facts.")] = None,
    kind: Annotated[str | None, typer.Option("--type", help="Only facts of this type.")] = None,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, help="Lower it to ask why a fact was missed.")
    ] = 0.5,
    top: Annotated[int, typer.Option(min=1, help="How many reasons to show for each fact.")] = 8,
    model: ModelFolder = None,
    evidence: EvidenceFiles = None,
) -> None:
    """Show the patterns and weights behind each fact of some blocks."""
    from bootstrap.joint import explanation
    from bootstrap.text.names import same_person
    from mln import InputError

    def wanted(fact: explanation.Fact) -> bool:
        return kind in (None, fact["type"]) and (person is None or same_person(person, fact["person"]))

    joint, shown = open_model(model, evidence), False
    for batch in _chosen(inputs, block):
        for fact, reasons in explanation.explain(joint, batch, threshold, wanted):
            shown = True
            typer.echo(
                "{person}: {type} {value!r}, probability {probability:.3f}, block {block}".format(**fact)
            )
            typer.echo(f"  {'log-odds':>8} {'weight':>7}  formula")
            for reason in reasons.head(top).iter_rows(named=True):
                typer.echo("  {log_odds:+8.2f} {weight:+7.2f}  {formula}".format(**reason))
    if not shown:
        raise InputError("no such fact was found; lower --threshold to see less likely ones", inputs[0])


def evidence(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("-o", "--output", help="The .db file to write.")],
    block: BlockIds = None,
    model: ModelFolder = None,
    evidence: EvidenceFiles = None,
) -> None:
    """Write the evidence of some blocks as a .db file for the `mln` commands."""
    import polars as pl

    from bootstrap.corpus import list_files
    from bootstrap.joint.explanation import write_evidence
    from bootstrap.joint.storage import NETWORK, model_folder
    from mln.console import note
    from mln.files import refuse_overwrite

    network = model_folder(model) / NETWORK
    refuse_overwrite([output], [*list_files(inputs), *(evidence or []), network])
    write_evidence(open_model(model, evidence), pl.concat(_chosen(inputs, block)), output)
    note(f"Now try: mln infer -i {network} -e {output} -q Fact,BioBlock")


def _chosen(inputs: list[Path], ids: list[str] | None) -> Iterator[pl.DataFrame]:
    from bootstrap.corpus import read_blocks
    from mln import InputError

    missing = set(ids or ())
    for batch in read_blocks(inputs):
        chosen = batch.filter(batch["id"].is_in(ids)) if ids else batch
        missing -= set(chosen["id"])
        yield chosen
    if missing:
        raise InputError(f"has no block {min(missing)!r}; take an id from facts.jsonl", inputs[0])
