"""Train the shipped model: ``python -m experiments.shipped.train``.

The formulas must learn how far to trust the scoring network on text that it has not seen. So the
labelled blocks are dealt into folds, each fold is scored by a network trained on the others, and the
weights are learned from those scores. The network that ships is trained on all the folds.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import typer

from bootstrap.joint.labelled import LabelledBlock, labelled_examples
from bootstrap.joint.model import JointModel
from bootstrap.joint.scorer import Scorer
from bootstrap.joint.settings import Settings
from bootstrap.joint.storage import SHIPPED_MODEL, save_model
from bootstrap.joint.training import Examples, train
from bootstrap.settings import read_yaml
from bootstrap.snowball.seeding import own_lessons
from experiments.shipped.data import biography_seeds, gold_blocks, model_labelled_blocks
from experiments.shipped.rewriting import appositions, statements_and_denials, telegraphic_entries
from experiments.shipped.scorer_network import Recipe, train_scorer
from experiments.shipped.word_vectors import word_vectors
from mln.console import note

FOLDS = 3
# Noisier labels count for less against the penalties.
HARD_WEIGHT, FACT_WEIGHT, SECTION_WEIGHT, ARTICLE_WEIGHT = 2.0, 0.7, 0.33, 0.09
SETTINGS = Path(__file__).with_name("settings.yaml")


def main(
    data: Path = Path("../shared/data"), work: Path = Path("runs/shipped"), output: Path = SHIPPED_MODEL
) -> None:
    """Networks found in the ``work`` folder are reused; empty it to start afresh."""
    model = JointModel.untrained(settings=read_yaml(SETTINGS, Settings))
    model, examples = stacked_examples(model, data, work)
    note("Learning the formulas' weights")
    save_model(train(model, examples), output)


def stacked_examples(model: JointModel, data: Path, work: Path) -> tuple[JointModel, list[Examples]]:
    """The model with its scoring network, and all its training examples."""
    gold, ours = gold_blocks(data, "culotta", "knowledgenet"), model_labelled_blocks(data)

    def fact_examples(reader: JointModel, folds: Sequence[int]) -> list[Examples]:
        # Our labels cover everyone in a block; the gold files', only a block's given person.
        labelled = _within(ours, folds)
        stated, denied = statements_and_denials(labelled)
        return [
            *labelled_examples(reader, _within(gold, folds) + telegraphic_entries(labelled) + stated),
            *labelled_examples(reader, labelled + denied, everyone=True),
        ]

    def scorer(folds: Sequence[int]) -> Scorer:
        path = work / f"scorer-{''.join(map(str, folds))}.npz"
        if not path.exists():
            note(f"Training {path}")
            vectors = word_vectors(data / "corpus", work / "word-vectors.npz")
            train_scorer(fact_examples(model, folds), *vectors, Recipe()).save(path)
        return Scorer.load(path)

    facts: list[Examples] = []
    hard: list[Examples] = []
    for fold in range(FOLDS):
        others = [other for other in range(FOLDS) if other != fold]
        reader = replace(model, scorer=scorer(others))
        facts += fact_examples(reader, [fold])
        # The network is weakest on these, so the patterns learn to overrule it.
        statements, denials = statements_and_denials(_within(ours, [fold]))
        hard += labelled_examples(reader, appositions(statements) + denials, everyone=True)
    model = replace(model, scorer=scorer(range(FOLDS)))
    sections = labelled_examples(model, gold_blocks(data, "bioblocks"))
    articles = own_lessons(model, biography_seeds(data, model.fact_types, work / "seeds.jsonl")).examples
    return model, [
        *(batch._replace(weight=HARD_WEIGHT) for batch in hard),
        *(batch._replace(weight=FACT_WEIGHT) for batch in facts),
        *(batch._replace(weight=SECTION_WEIGHT) for batch in sections),
        # Infoboxes are too incomplete to say which phrases are facts, so articles teach BioBlock alone.
        *(
            batch._replace(weight=ARTICLE_WEIGHT, possible=batch.reading.candidates.allowed)
            for batch in articles
        ),
    ]


def _within(blocks: Sequence[LabelledBlock], folds: Sequence[int]) -> list[LabelledBlock]:
    """Folds go by text, since some sentences are labelled twice."""
    return [block for block in blocks if zlib.crc32(block.text.encode()) % FOLDS in folds]


if __name__ == "__main__":
    typer.run(main)
