"""A trained attribute model, and how to apply it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

import mln
from bootstrap.attributes import backoff, logic
from bootstrap.attributes.articles import Article, batches, with_people
from bootstrap.attributes.decisions import decide
from bootstrap.attributes.domains import ATTRIBUTES, SLOT, VALUE
from bootstrap.attributes.knowledge import triples
from bootstrap.attributes.observations import Observations, observe
from bootstrap.attributes.proposals import MODELS, PAPER_MODELS, Tables, propose
from bootstrap.joint.model import JointModel

DEFAULT_METHOD = "markov-logic"
BACK_OFFS = ("back-off", "back-off+age", "back-off+correlation", "back-off+age+correlation")
METHODS = (DEFAULT_METHOD, *BACK_OFFS, *MODELS)
RESULT = pl.Schema(
    dict.fromkeys(["block", "person", "attribute", "value"], pl.String)
    | {"score": pl.Float64, "model": pl.String, "stated": pl.Boolean}
)


@dataclass(frozen=True)
class AttributeModel:
    tables: Tables
    network: mln.Model
    joint: JointModel | None = None  # whose facts are evidence

    def extract(
        self,
        articles: Iterable[Article | str] | Article | str,
        method: str = DEFAULT_METHOD,
        knowledge: pl.DataFrame | None = None,
        seed: int = 0,
    ) -> pl.DataFrame:
        """The rows of attributes.jsonl. An article in which no person is found has none.

        ``knowledge``, from `read_knowledge`, is the table in which the transitive model looks people up.
        An article without an id is named by its position, and its result does not depend on the others.
        """
        check_method(method)
        given = [articles] if isinstance(articles, Article | str) else articles
        whole = (Article(one) if isinstance(one, str) else one for one in given)
        named = (replace(one, id=str(at)) if one.id is None else one for at, one in enumerate(whole))
        results = [pl.DataFrame(schema=RESULT)]
        for batch in batches(one for one in named if any(map(str.isalnum, one.text))):
            if found := [article for article in with_people(batch) if article.person]:
                joint = self.joint if method in (DEFAULT_METHOD, "joint") else None
                seen = observe(found, self.tables["domain"], joint)
                results.append(_rows(self.answers(seen, method, knowledge, seed), seen, found))
        return pl.concat(results)

    def answers(
        self, seen: Observations, method: str, knowledge: pl.DataFrame | None, seed: int = 0
    ) -> pl.DataFrame:
        """At most one ``value`` for each ``article`` and ``attribute``, with its ``score`` and ``model``."""
        models = MODELS if method == DEFAULT_METHOD else PAPER_MODELS if method in BACK_OFFS else [method]
        return self.combine(propose(self.tables, seen, knowledge, models), seen, method, knowledge, seed)

    def combine(
        self,
        proposals: pl.DataFrame,
        seen: Observations,
        method: str,
        knowledge: pl.DataFrame | None,
        seed: int = 0,
    ) -> pl.DataFrame:
        if method == DEFAULT_METHOD:
            evidence = logic.gather_evidence(seen, proposals, self.tables["affinity"], knowledge is not None)
            decided = decide(logic.marginals(self.network, evidence, seed), seen, proposals)
            return decided.with_columns(model=pl.lit(method))
        if method in MODELS:
            return proposals.filter(model=method, place=1).drop("place")
        ranked = backoff.back_off(self.tables["order"], proposals)
        if "+age" in method:
            ranked = backoff.filter_by_age(ranked)
        if "+correlation" in method:
            attested = [self.tables["triples"], *([] if knowledge is None else [triples(knowledge)])]
            nameless = pl.DataFrame(schema={"name": pl.String})
            ranked = backoff.filter_by_correlation(
                ranked, pl.concat([nameless, *attested], how="diagonal"), seen.articles
            )
        return ranked.unique(SLOT, keep="first", maintain_order=True).drop("place")


def check_method(method: str) -> None:
    if method not in METHODS:
        raise mln.InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")


def _rows(answers: pl.DataFrame, seen: Observations, articles: Sequence[Article]) -> pl.DataFrame:
    stated = seen.mentions.select(*VALUE, stated=True).unique()
    answers = answers.join(stated, on=VALUE, how="left").sort(
        "article", pl.col("attribute").cast(pl.Enum(ATTRIBUTES))
    )
    return answers.with_columns(
        pl.col("stated").fill_null(False),
        pl.col("score").round(6),
        block=pl.Series([str(article.id) for article in articles]).gather(answers["article"]),
        person=pl.Series([article.person for article in articles]).gather(answers["article"]),
    ).select(RESULT.names())
