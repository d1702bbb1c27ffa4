"""The stand-alone models side by side: fit each one's table, and rank each one's values."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from bootstrap.attributes import knowledge as known
from bootstrap.attributes import latent, patterns, position
from bootstrap.attributes.domains import SLOT, VALUE
from bootstrap.attributes.implicit import WordModel
from bootstrap.attributes.observations import Observations

PAPER_MODELS = ("patterns", "untethered", "position", "rank", "transitive", "latent", "cross-language")
MODELS = (*PAPER_MODELS, "words", "joint")
KEPT = 8  # values for each model and attribute; the word model keeps all, as its low scores tell too

Tables = Mapping[str, pl.DataFrame]


def fit_tables(seeds: Observations, truth: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The tables of the paper's stand-alone models."""
    mentions, correct = seeds.mentions, seeds.judged(truth)
    return {
        "patterns": patterns.fit_patterns(patterns.tethered(mentions), correct),
        "untethered": patterns.fit_patterns(patterns.untethered(mentions), correct),
        "position": position.fit_position(mentions, correct),
        "rank": position.fit_rank(mentions, correct),
        "centroids": latent.fit_centroids(seeds.words, truth),
    }


def propose(
    tables: Tables, seen: Observations, knowledge: pl.DataFrame | None, models: Collection[str] = MODELS
) -> pl.DataFrame:
    """Each ``model``'s best values, with their ``score`` and ``place`` from 1. Ties go to the earlier."""
    scored = pl.concat(
        _scores(model, tables, seen, knowledge).with_columns(
            pl.col("score").cast(pl.Float64), model=pl.lit(model)
        )
        for model in models
    )
    ranks = position.ranked(seen.mentions).select(*VALUE, "rank")
    return (
        scored.join(ranks, on=VALUE, how="left")
        .with_columns(pl.col("score").round_sig_figs(9))  # sums taken in another order must still tie
        .sort("score", "rank", "value", descending=[True, False, False], nulls_last=True)
        .select(*VALUE, "model", "score", place=pl.int_range(1, pl.len() + 1).over(*SLOT, "model"))
        .filter((pl.col("place") <= KEPT) | (pl.col("model") == "words"))
        .sort(*SLOT, "model", "place")
    )


def _scores(model: str, tables: Tables, seen: Observations, knowledge: pl.DataFrame | None) -> pl.DataFrame:
    mentions, is_english = seen.mentions, pl.col("language") == latent.ENGLISH
    match model:
        case "patterns":
            return patterns.score_patterns(tables[model], patterns.tethered(mentions))
        case "untethered":
            return patterns.score_patterns(tables[model], patterns.untethered(mentions))
        case "position":
            return position.score_position(tables[model], mentions)
        case "rank":
            return position.score_rank(tables[model], mentions)
        case "transitive":
            if knowledge is None:
                return known.score_transitive(known.described_neighbours(mentions))
            return known.score_transitive(known.known_neighbours(seen.neighbours, seen.articles, knowledge))
        case "latent":
            return latent.score_latent(tables["centroids"], seen.words.filter(is_english))
        case "cross-language":
            return latent.score_latent(tables["centroids"], seen.words.filter(~is_english))
        case "words":
            return _score_words(WordModel(tables[model]), seen.words.filter(is_english))
        case _:
            return _score_facts(mentions.filter(pl.col("joint") > 0.02))


def _score_facts(facts: pl.DataFrame) -> pl.DataFrame:
    """Both places in "born in Ulm, Germany" are facts, so each sure fact discounts those after it."""
    sure = (pl.col("joint") > 0.5).cast(pl.Int32)
    score = pl.col("joint") * 0.7 ** (sure.cum_sum() - sure).over(*SLOT, "sentence")
    return facts.with_columns(score=score).group_by(VALUE).agg(pl.col("score").max())


def _score_words(model: WordModel, words: pl.DataFrame) -> pl.DataFrame:
    articles, owner = np.unique(words["article"], return_inverse=True)
    odds = model.log_odds(words["hash"].to_numpy(), owner, words["count"].to_numpy(), len(articles))
    values = pl.DataFrame({"article": articles}).join(model.values, how="cross", maintain_order="left_right")
    return values.select(*VALUE, score=1 / (1 + np.exp(-odds.ravel())))
