"""The loop of section 3.2 of the paper: locate, generate and select patterns, train, summarise, promote."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from bootstrap.corpus.seeds import Seed, seed_line
from bootstrap.evaluation import BIO, evaluate_model, scores
from bootstrap.joint.labelled import LabelledBlock, labelled_examples
from bootstrap.joint.model import JointModel
from bootstrap.joint.training import Examples, train
from bootstrap.runs.fingerprints import fingerprint
from bootstrap.runs.lock import locked
from bootstrap.runs.workers import Workers
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.passes import TaggedCorpus
from bootstrap.snowball.patterns import selected_patterns
from bootstrap.snowball.promotion import consistency, promote
from bootstrap.snowball.rounds import Round, Run, best_round, reason_to_stop
from bootstrap.snowball.run_folder import RunFolder
from bootstrap.snowball.seeding import nothing_matches, own_lessons
from bootstrap.snowball.supervision import Trust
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
    workers: Workers | None = None,
    report: Callable[[str], object] = note,
) -> Run:
    """Train on the seeds and, given the batches of a ``corpus``, snowball over it. ``output`` gets the model.

    The first round learns from the seeds alone. With ``keep``, ``model`` is trained already and every
    round adds to what it knew. ``dev`` chooses the round to keep; ``place`` names the seeds in an error.
    The same call after an interruption continues from the last finished round.
    """
    folder, knowledge = RunFolder(Path(output)), Knowledge.of_seeds(seeds, model.fact_types)
    trust = Trust.ANCHOR if keep else Trust.NONE
    with locked(folder.path):
        with progress("Reading the seeds"):
            given, found = own_lessons(model, seeds, trust)
            given += labelled_examples(model, labelled)
        tagged, key = None, ""
        if corpus is not None:
            tagged = TaggedCorpus.of(corpus, knowledge, folder.tagged, workers or Workers())
            report(f"Tagged {tagged.blocks:,} blocks")
            inputs = list(map(seed_line, seeds)), labelled, dev, keep, [shard.name for shard in tagged.shards]
            key = fingerprint(_parts_of(model), inputs)
        snowball = _Snowball(folder, key, tagged, knowledge, given, dev, model, model if keep else None)
        if snowball.resume():
            report(f"Continuing after round {len(snowball.rounds)}")
        else:
            found |= snowball.locate(knowledge.only(set(range(len(seeds))) - found), trust)
            is_lost = not found and (any(seed.facts for seed in seeds) or not (labelled or keep))
            if is_lost or not (keep or _facts_in([*given, *snowball.located])):
                folder.clear_unfinished()
                cause = "no block states a true fact beside a keyword of its type; add seeds or keywords"
                raise nothing_matches(seeds, place, bool(tagged)) if is_lost else InputError(cause, place)
            report(str(snowball.play_round()))
        run = snowball.roll(report)
        folder.finish(run)
    if model.vocabularies and not run.rounds[run.kept - 1].patterns:
        report("No pattern was selected, so the model will find next to nothing; add seeds, or use --init.")
    return run


@dataclass
class _Snowball:
    """What one round hands to the next."""

    folder: RunFolder
    key: str  # the fingerprint of the run's inputs
    corpus: TaggedCorpus | None
    knowledge: Knowledge
    given: list[Examples]  # from the seeds' own blocks and from labels: the same in every round
    dev: Sequence[LabelledBlock]
    model: JointModel
    anchor: JointModel | None  # the model that every round adds to
    located: list[Examples] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)

    def resume(self) -> bool:
        for record, promoted in self.folder.finished_rounds(self.key):
            self.rounds.append(record)
            self.knowledge = self.knowledge.extended(promoted)
        if self.rounds:
            self.model = self.folder.load_model(len(self.rounds), self.model.own_evidence)
        return bool(self.rounds)

    def roll(self, report: Callable[[str], object]) -> Run:
        rules = self.model.settings.loop
        while not (stopped := reason_to_stop(self.rounds, rules)):
            self.locate(self.knowledge, Trust.ANCHOR if self.anchor else Trust.GUIDE)
            report(str(self.play_round()))
        best, model = best_round(self.rounds, rules).number, self.model
        if best < len(self.rounds):
            model = self.folder.load_model(best, model.own_evidence)
        return Run(model, self.rounds, best, stopped)

    def locate(self, knowledge: Knowledge, trust: Trust) -> set[int]:
        """Take the next round's examples from the corpus; return the entities that they are about."""
        if self.corpus is None or knowledge.facts.is_empty():
            return set()
        self.located, found = self.corpus.lessons(self.model, knowledge, trust)
        return found

    def play_round(self) -> Round:
        number, settings = len(self.rounds) + 1, self.model.settings
        earlier, examples = selected_patterns(self.model), [*self.given, *self.located]
        if examples:
            with progress(f"Training round {number}"):
                self.model = train(self.anchor or self.model, examples, keep=self.anchor is not None)
        patterns = selected_patterns(self.model)
        new_patterns = patterns.join(
            earlier, on=["pattern", "type"], how="anti", nulls_equal=True, maintain_order="left"
        )
        pattern_counts = (table["pattern"].n_unique() for table in (patterns, new_patterns))
        record, promoted = Round(number, _blocks_in(examples), _facts_in(examples), *pattern_counts), None
        if self.corpus and settings.loop.rounds:
            lot = settings.seed + number
            pool, facts, bio_blocks = self.corpus.summarize(self.model, lot)
            promoted = promote(pool, self.knowledge, settings.loop, lot)
            self.knowledge = self.knowledge.extended(promoted)
            record = record._replace(
                facts=facts,
                bio_blocks=bio_blocks,
                promoted=len(promoted),
                consistency=consistency(pool, self.knowledge),
            )
        self.rounds.append(_with_dev_scores(record, self.model, self.dev) if self.dev else record)
        self.folder.save_round(self.key, self.rounds, self.model, new_patterns, promoted)
        return self.rounds[-1]


def _parts_of(model: JointModel) -> list[object]:
    scorer = model.scorer and model.scorer.arrays
    return [model.network.text, model.settings, model.fact_types, scorer, model.own_evidence]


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
