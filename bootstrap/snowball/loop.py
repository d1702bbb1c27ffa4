"""The loop of section 3.2 of the paper: locate, generate and select patterns, train, summarise, promote."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from bootstrap.corpus.seeds import Seed
from bootstrap.evaluation import BIO, evaluate_model, scores
from bootstrap.joint.labelled import LabelledBlock, labelled_examples
from bootstrap.joint.model import JointModel
from bootstrap.joint.training import Examples, train
from bootstrap.snowball.batches import tag_corpus
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.passes import TaggedCorpus
from bootstrap.snowball.patterns import selected_patterns
from bootstrap.snowball.promotion import consistency, promote
from bootstrap.snowball.rounds import Round, Run, best_round, reason_to_stop
from bootstrap.snowball.run_folder import RunFolder
from bootstrap.snowball.seeding import nothing_matches, own_lessons
from mln import InputError
from mln.console import note, progress
from mln.files import PathArgument


def run_snowball(
    model: JointModel,
    seeds: Sequence[Seed],
    output: PathArgument,
    corpus: Iterable[pl.DataFrame] | None = None,
    *,
    labelled: Sequence[LabelledBlock] = (),
    dev: Sequence[LabelledBlock] = (),
    keep: bool = False,
    place: PathArgument | None = None,
    report: Callable[[str], object] = note,
) -> Run:
    """Train on the seeds and, given the batches of a ``corpus``, snowball over it. ``output`` gets the model.

    The first round learns from the seeds alone. With ``keep``, ``model`` is trained already and every
    round adds to what it knew. ``dev`` chooses the round to keep; ``place`` names the seeds in an error.
    """
    folder, rules = RunFolder(Path(output)), model.settings.loop
    knowledge = Knowledge.of_seeds(seeds, model.fact_types)
    with progress("Reading the seeds"):
        given, found = own_lessons(model, seeds)
        given += labelled_examples(model, labelled)
    rounds: list[Round] = []
    with folder.tagged_corpus() as cache:
        tagged = None if corpus is None else _tag(corpus, knowledge, cache, report)
        examples = given
        if tagged and (sought := [entity for entity in range(len(seeds)) if entity not in found]):
            located, also_found = tagged.lessons(model, knowledge.only(sought), trusted=keep)
            examples, found = given + located, found | also_found
        has_labels = bool(labelled) or keep
        if not found and (any(seed.facts for seed in seeds) or not has_labels):
            raise nothing_matches(seeds, place, has_corpus=tagged is not None)
        if not keep and not _facts_in(examples):
            cause = "no block states a true fact with one of its type's keywords; add seeds, keywords or text"
            raise InputError(cause, place)

        latest = kept = model
        while True:
            number, earlier = len(rounds) + 1, selected_patterns(latest)
            if examples:
                with progress(f"Training round {number}"):
                    latest = train(model if keep else latest, examples, keep)
            saved = folder.save_model(number, latest)
            patterns = selected_patterns(latest)
            new_patterns = patterns.join(earlier, on="pattern", how="anti", maintain_order="left")
            counts = _blocks_in(examples), _facts_in(examples), patterns["pattern"].n_unique()
            record, promoted = Round(number, *counts, new_patterns["pattern"].n_unique()), None
            examples = given  # the corpus's are the larger part of the memory
            if tagged and rules.rounds:
                lot = model.settings.seed + number
                pool, facts, bio_blocks = tagged.summarize(saved, model.own_evidence, lot)
                promoted = promote(pool, knowledge, rules, lot)
                knowledge = knowledge.extended(promoted, number)
                record = record._replace(
                    facts=facts,
                    bio_blocks=bio_blocks,
                    promoted=len(promoted),
                    consistency=consistency(pool, knowledge),
                )
            rounds.append(_with_dev_scores(record, latest, dev) if dev else record)
            folder.save_round(rounds, new_patterns, promoted)
            report(str(rounds[-1]))
            if best_round(rounds, rules).number == number:
                kept = latest
            if (stopped := reason_to_stop(rounds, rules)) or not tagged:
                break
            examples = given + tagged.lessons(latest, knowledge, trusted=True).examples
    run = Run(kept, rounds, best_round(rounds, rules).number, stopped or "")
    folder.finish(run)
    return run


def _tag(
    corpus: Iterable[pl.DataFrame], knowledge: Knowledge, cache: Path, report: Callable[[str], object]
) -> TaggedCorpus:
    files, blocks = [], 0
    with progress("Tagging the corpus") as show:
        for file, size in tag_corpus(corpus, set(knowledge.entities["identity"]), cache):
            files.append(file)
            blocks += size
            show(f"{blocks:,} blocks")
    report(f"Tagged {blocks:,} blocks")
    return TaggedCorpus(files)


def _blocks_in(examples: Sequence[Examples]) -> int:
    return sum(
        len(np.unique(batch.reading.text.people.block[batch.reading.considered])) for batch in examples
    )


def _facts_in(examples: Sequence[Examples]) -> int:
    return sum(int(np.count_nonzero(~batch.possible[:, 0])) for batch in examples)


def _with_dev_scores(record: Round, model: JointModel, dev: Sequence[LabelledBlock]) -> Round:
    """Scores for facts, or for biography blocks if the file labels nothing else."""
    outcomes = evaluate_model(model, [block.model_copy(update={"id": str(i)}) for i, block in enumerate(dev)])
    facts = outcomes.filter(pl.col("type") != BIO)
    precision, recall, f1 = map(float, scores(outcomes if facts.is_empty() else facts))
    return record._replace(dev_precision=precision, dev_recall=recall, dev_f1=f1)
