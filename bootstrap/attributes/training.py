"""Training every model, and their combinations, from seed articles."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

import mln
from bootstrap.attributes import backoff, logic
from bootstrap.attributes.articles import Article, with_people
from bootstrap.attributes.domains import ATTRIBUTES, fit_domain
from bootstrap.attributes.knowledge import KNOWLEDGE, fit_affinity, knowledge_table, triples
from bootstrap.attributes.latent import prune_centroids
from bootstrap.attributes.model import AttributeModel
from bootstrap.attributes.observations import Observations, observe
from bootstrap.attributes.proposals import fit_tables, propose
from bootstrap.attributes.word_training import WordExamples
from bootstrap.fact_types import FORMULAS
from bootstrap.joint.columns import Flags, Indexes
from bootstrap.joint.model import JointModel
from mln.files import PathArgument

FOLDS = 4
FEWEST_SEEDS = 2 * FOLDS
CENTROID_VALUES, CENTROID_WORDS = 50, 150  # what a saved model keeps of the latent model


def train_attributes(
    seeds: Iterable[Article],
    joint: JointModel | None = None,
    *,
    knowledge: pl.DataFrame | None = None,
    lists: Mapping[str, Iterable[str]] | None = None,
    background: Sequence[Article] = (),
    formulas: PathArgument | None = None,
    seed: int = 0,
    progress: Callable[[str], None] = lambda detail: None,
) -> AttributeModel:
    """Learn from articles whose ``attributes`` hold accepted values.

    ``knowledge`` is a table of other people, ``lists`` has more values by attribute for the domain models,
    and ``background`` more labelled text, perhaps noisy or partial, for the word model alone.
    """
    network = mln.Model.load(formulas or FORMULAS / "attributes.mln")
    labelled = [
        one for one in seeds if any(map(one.attributes.get, ATTRIBUTES)) and any(map(str.isalnum, one.text))
    ]
    labelled = [article for article in with_people(labelled) if article.person]
    if len(labelled) < FEWEST_SEEDS:
        raise mln.InputError(
            f"only {len(labelled)} seeds have both text and a known attribute; give at least {FEWEST_SEEDS}"
        )
    progress("reading the articles")
    known = pl.concat(
        [people_table(labelled), pl.DataFrame(schema=KNOWLEDGE) if knowledge is None else knowledge]
    )
    domain = fit_domain(known.unique(["name", "attribute", "value"]), lists or {})
    examples = Examples.of(labelled, domain, joint, background, seed)
    return replace(
        examples.train(np.ones(len(labelled), np.bool_), network, knowledge, progress), joint=joint
    )


def people_table(articles: Sequence[Article]) -> pl.DataFrame:
    return knowledge_table((article.person or "", article.attributes) for article in articles)


def truth_of(people: pl.DataFrame) -> pl.DataFrame:
    return people.select("attribute", "value", article="row")


@dataclass(frozen=True)
class Examples:
    """Seed articles, observed once for any number of fits on subsets of them.

    After the seeds come cut copies of some, the opening alone or all but the opening. They teach the
    formulas about stubs, and about prose that does not begin as an encyclopaedia does.
    """

    seen: Observations
    origin: Indexes  # for each observed article, the seed that it is or was cut from
    people: pl.DataFrame  # the seeds, as a table of knowledge
    domain: pl.DataFrame
    words: WordExamples
    word_names: pl.DataFrame  # row and name of each article in ``words``
    fold: Indexes  # for each seed

    @classmethod
    def of(
        cls,
        seeds: Sequence[Article],
        domain: pl.DataFrame,
        joint: JointModel | None,
        background: Sequence[Article],
        seed: int,
    ) -> Examples:
        articles, origin = list(seeds), list(range(len(seeds)))
        for at, article in enumerate(seeds):
            cut = (article.paragraphs[1:13], article.paragraphs[:1])[at % 2]
            if any(map(str.isalnum, text := "\n\n".join(cut))) and len(article.paragraphs) > 1:
                articles.append(Article(text, article.person))
                origin.append(at)
        everyone = people_table([*seeds, *background])
        return cls(
            observe(articles, domain, joint),
            np.array(origin),
            everyone.filter(pl.col("row") < len(seeds)),
            domain,
            WordExamples([*seeds, *background], truth_of(everyone), seed),
            everyone.select("row", "name").unique(),
            np.random.default_rng(seed).permutation(len(seeds)),
        )

    def _seeds(self, used: Flags) -> pl.DataFrame:
        return self.people.filter(used[self.people["row"].to_numpy()])

    def tables(
        self, used: Flags, knowledge: pl.DataFrame | None, prune: bool = True
    ) -> dict[str, pl.DataFrame]:
        """The stand-alone models' tables, which owe nothing to any seed outside ``used``."""
        people, unused = self._seeds(used), self._seeds(~used)
        truth = truth_of(people)
        tables = fit_tables(self.seen.only(np.flatnonzero(used)), truth)
        if prune:
            tables["centroids"] = prune_centroids(tables["centroids"], truth, CENTROID_VALUES, CENTROID_WORDS)
        worded = np.zeros(self.words.article.max() + 1, np.bool_)
        worded[self.word_names.join(unused, on="name", how="anti")["row"]] = True
        worded[: len(used)] = used
        everyone = people
        if knowledge is not None:
            others = knowledge.join(self.people, on="name", how="anti")
            everyone = pl.concat([people, others.with_columns(pl.col("row") + len(used))])
        return tables | {
            "domain": self.domain,
            "words": self.words.fit(worded),
            "affinity": fit_affinity(everyone),
            "triples": triples(people).drop("name").unique().sort(pl.all()),
        }

    def held_out(
        self, used: Flags, knowledge: pl.DataFrame | None, progress: Callable[[str], None], prune: bool = True
    ) -> tuple[pl.DataFrame, logic.Evidence]:
        """Proposals and evidence for each seed from models that have not seen it, as at test time."""
        fold = np.full(len(used), -1)
        fold[used] = self.fold[used].argsort().argsort() % FOLDS
        proposals, evidence = [], []
        for number in range(FOLDS):
            progress(f"fold {number + 1} of {FOLDS}")
            tables = self.tables(used & (fold != number), knowledge, prune)
            seen = self.seen.only(np.flatnonzero(fold[self.origin] == number))
            # Half the folds go without the table, so that the formulas learn to work either way.
            table = knowledge if number % 2 else None
            proposals.append(propose(tables, seen, table))
            evidence.append(logic.gather_evidence(seen, proposals[-1], tables["affinity"], table is not None))
        return pl.concat(proposals), logic.Evidence._make(map(pl.concat, zip(*evidence, strict=True)))

    def truth(self, used: Flags) -> pl.DataFrame:
        """The accepted values of the seeds in ``used`` and of their cut copies."""
        copies = pl.DataFrame({"row": self.origin.astype(np.int32)}).with_row_index("article")
        return (
            self._seeds(used)
            .join(copies, on="row")
            .select(pl.col("article").cast(pl.Int32), "attribute", "value")
        )

    def train(
        self,
        used: Flags,
        network: mln.Model,
        knowledge: pl.DataFrame | None,
        progress: Callable[[str], None] = lambda detail: None,
        prune: bool = True,
    ) -> AttributeModel:
        proposals, evidence = self.held_out(used, knowledge, progress, prune)
        progress("learning the formulas' weights")
        order = backoff.fit_order(proposals, truth_of(self._seeds(used)))
        network = logic.learn(network, evidence, self.truth(used))
        return AttributeModel(self.tables(used, knowledge, prune) | {"order": order}, network)
