"""Train the shipped attribute model: python -m experiments.attributes.train [--data DIR] [-o DIR]"""

from pathlib import Path
from typing import Annotated

import typer

from bootstrap.attributes.implicit import SHIPPED_ATTRIBUTES
from bootstrap.attributes.knowledge import read_knowledge
from bootstrap.attributes.storage import save_attribute_model
from bootstrap.attributes.training import train_attributes
from bootstrap.joint.storage import load_model
from experiments.attributes.data import DATA, background, gazetteer_lists, gold
from mln.console import note


def main(
    data: Path = DATA, output: Annotated[Path, typer.Option("-o", "--output")] = SHIPPED_ATTRIBUTES
) -> None:
    seeds, knowledge = gold(data, "train"), read_knowledge(data / "knowledge" / "people.jsonl.gz")
    model = train_attributes(
        seeds,
        load_model(),
        knowledge=knowledge,
        lists=gazetteer_lists(data, seeds),
        background=list(background(data, knowledge, seeds)),
        progress=note,
    )
    save_attribute_model(model, output)


if __name__ == "__main__":
    typer.run(main)
