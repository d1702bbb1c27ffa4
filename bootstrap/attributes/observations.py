"""All that the models need from a set of articles, as tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from bootstrap.attributes.articles import Article, batches
from bootstrap.attributes.domains import ATTRIBUTES, SLOT, VALUE, match_key
from bootstrap.attributes.landmarks import BIRTH_WORDS, DEATH_WORDS, Landmarks
from bootstrap.attributes.latent import ENGLISH, count_texts, count_words
from bootstrap.attributes.mentions import find_mentions
from bootstrap.attributes.patterns import with_contexts
from bootstrap.joint.model import JointModel
from bootstrap.text import annotate
from bootstrap.text.names import name_key

_OPENING_BLOCKS = 3  # the joint model reads these, and any paragraph that speaks of a birth or a death


class Observations(NamedTuple):
    """Every table has the column ``article``."""

    articles: pl.DataFrame  # name (the person's `name_key`), present_tense
    mentions: pl.DataFrame  # see `find_mentions` and `with_contexts`
    words: pl.DataFrame  # language, word, hash, count
    neighbours: pl.DataFrame  # name: each person named and each title linked, as written

    def only(self, articles: Sequence[int] | np.ndarray) -> Observations:
        wanted = pl.col("article").is_in(pl.Series(articles, dtype=pl.Int32).implode())
        return Observations._make(table.filter(wanted) for table in self)

    def judged(self, truth: pl.DataFrame) -> pl.DataFrame:
        """The values mentioned, for the attributes that ``truth`` knows, and whether each is ``right``."""
        return judge(self.mentions.select(VALUE).unique(maintain_order=True), truth)


def judge(values: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    key = match_key(pl.col("value")).alias("key")
    accepted = truth.select(*SLOT, key, right=True).unique()
    known = values.join(truth, on=SLOT, how="semi", maintain_order="left").with_columns(key)
    judged = known.join(accepted, on=[*SLOT, "key"], how="left", maintain_order="left")
    return judged.drop("key").with_columns(pl.col("right").fill_null(False))


def observe(articles: Sequence[Article], domain: pl.DataFrame, joint: JointModel | None) -> Observations:
    """Articles are numbered in the order given. Each needs a person and some text."""
    parts, done = [], 0
    for batch in batches(articles):
        shift = pl.col("article").cast(pl.Int32) + done
        parts.append([table.with_columns(shift) for table in _observe(batch, domain, joint)])
        done += len(batch)
    return Observations._make(map(pl.concat, zip(*parts, strict=True)))


def _observe(articles: Sequence[Article], domain: pl.DataFrame, joint: JointModel | None) -> Observations:
    blocks = [(at, paragraph) for at, article in enumerate(articles) for paragraph in article.paragraphs]
    block_article = np.array([at for at, _ in blocks], np.int32)
    text = annotate([paragraph for _, paragraph in blocks], [articles[at].person for at, _ in blocks])
    marks = Landmarks(text, block_article)
    mentions = with_contexts(find_mentions(marks, domain, _joint_facts(marks, joint)), marks)

    words = [count_words(text.words, text.tokens.word, marks.article).with_columns(language=pl.lit(ENGLISH))]
    for language in sorted(
        {language for article in articles for language in article.translations} - {ENGLISH}
    ):
        texts = [article.translations.get(language, "") for article in articles]
        words.append(count_texts(texts, range(len(texts))).with_columns(language=pl.lit(language)))

    names = [name_key(article.person or "") for article in articles]
    named = set(zip(block_article[text.people.block].tolist(), text.people.name, strict=True))
    # A lone word, such as "Smith", is too little to look anyone up by, unless it is a link's target.
    named = {(at, name) for at, name in named if " " in name}
    named |= {(at, target) for at, article in enumerate(articles) for target in article.links}
    neighbours = pl.DataFrame(sorted(named), {"article": pl.Int32, "name": pl.String}, orient="row")
    people = pl.DataFrame({"name": names, "present_tense": marks.present_tense}).with_row_index("article")
    return Observations(people, mentions.drop("first"), pl.concat(words), neighbours)


def _joint_facts(marks: Landmarks, joint: JointModel | None) -> pl.DataFrame:
    """The joint model's probability for each attribute and phrase, the phrase named by its ``last`` token."""
    schema = pl.Schema({"attribute": pl.String, "last": pl.Int64, "joint": pl.Float64})
    if joint is None:
        return pl.DataFrame(schema=schema)
    number = np.arange(len(marks.block_article))
    opening = number - marks.block_article.searchsorted(marks.block_article) < _OPENING_BLOCKS
    keyed = marks.is_word(BIRTH_WORDS | DEATH_WORDS) & (marks.owner < 2)
    chosen = np.union1d(number[opening], marks.block[keyed])
    text = marks.text.take(chosen)
    reading = joint.read(text)
    facts = joint.infer(reading.only(text.people.given)).facts
    facts = facts.filter(pl.col("kind").cast(pl.String).is_in(ATTRIBUTES))
    phrase = facts["phrase"].to_numpy()
    block = text.phrases.block[phrase]
    last = text.phrases.last[phrase] - text.block_tokens[block] + marks.text.block_tokens[chosen[block]]
    return facts.select(attribute="kind", last=last, joint="probability").cast(schema)
