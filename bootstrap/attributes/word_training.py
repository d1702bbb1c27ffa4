"""Learning the word weights that `bootstrap.attributes.implicit` applies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, kl_div

from bootstrap.attributes.articles import Article
from bootstrap.attributes.domains import LISTED
from bootstrap.attributes.implicit import BIAS, length_scale
from bootstrap.attributes.latent import count_texts
from bootstrap.joint.columns import Flags

WORDS_PER_VALUE = 150
LEAST_PEOPLE = 5  # for a value to be learned, and for a word to be used
PENALTY = 0.05  # L2
_TABLE = pl.Schema({"attribute": pl.String, "value": pl.String, "word": pl.String, "weight": pl.Float64})


class WordExamples:
    """Each article whole and in excerpts, so that probabilities hold for a few paragraphs as well."""

    def __init__(self, articles: Sequence[Article], truth: pl.DataFrame, seed: int) -> None:
        random = np.random.default_rng(seed)
        texts: list[str] = []
        owners: list[int] = []
        for number, article in enumerate(articles):
            paragraphs = article.paragraphs
            starts = random.integers(1, len(paragraphs), 2) if len(paragraphs) > 1 else ()
            parts = [
                paragraphs,
                paragraphs[:1],
                *(paragraphs[at : at + n] for at, n in zip(starts, (1, 4), strict=False)),
            ]
            texts += map("\n\n".join, parts)
            owners += [number] * len(parts)
        self.article, self.truth = np.array(owners), truth
        counts = pl.concat(
            count_texts(part := texts[at : at + 1000], range(at, at + len(part)))
            for at in range(0, len(texts), 1000)
        )
        scale = length_scale(np.bincount(counts["article"], counts["count"], len(texts)))
        counts = counts.with_columns(person=self.article[counts["article"]])
        words = counts.group_by("hash").agg(pl.col("word").first(), pl.col("person").n_unique())
        words = words.filter(pl.col("person") >= LEAST_PEOPLE, pl.col("word").str.contains(r"^\p{L}")).sort(
            "word"
        )
        counts = counts.join(words.select("hash").with_row_index("column"), on="hash", maintain_order="left")
        row = counts["article"].to_numpy()
        entries = np.log1p(counts["count"].to_numpy()) * scale[row], (row, counts["column"].to_numpy())
        self.words, self.features = words["word"], csr_array(entries, shape=(len(texts), len(words)))

    def fit(self, used: Flags) -> pl.DataFrame:
        """The table of weights, from the articles marked in ``used``."""
        tables = [pl.DataFrame(schema=_TABLE)]
        for attribute in LISTED:
            truth = self.truth.filter(attribute=attribute)
            truth = truth.filter(used[truth["article"].to_numpy()])
            rows = np.flatnonzero(np.isin(self.article, truth["article"]))
            features = self.features[rows]
            columns, total = features.tocsc(), features.sum(axis=0)
            for (value,), people in truth.sort("value").group_by("value", maintain_order=True):
                label = np.isin(self.article[rows], people["article"])
                if len(people) >= LEAST_PEOPLE and not label.all():
                    chosen = _telling_words(features[label].sum(axis=0), total)
                    weights = _logistic(columns[:, chosen], label).round(2)
                    table = {
                        "attribute": attribute,
                        "value": value,
                        "word": [*self.words.gather(chosen), BIAS],
                    }
                    tables.append(pl.DataFrame(table | {"weight": weights}, _TABLE))
        return pl.concat(tables).filter((pl.col("weight").abs() >= 0.1) | (pl.col("word") == BIAS))


def _telling_words(inside: NDArray[np.float64], total: NDArray[np.float64]) -> NDArray[np.intp]:
    """The words whose mass in the value's examples is furthest from chance, by the G statistic."""
    share = inside.sum() / max(total.sum(), 1e-9)
    outside = np.maximum(total - inside, 0)
    surprise = kl_div(inside, total * share) + kl_div(outside, total * (1 - share))
    return np.argsort(-surprise, kind="stable")[:WORDS_PER_VALUE]


def _logistic(features: csc_array, label: Flags) -> NDArray[np.float64]:
    """The weights, then the bias."""
    transposed = features.T

    def loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = parameters[:-1]
        odds = features @ weights + parameters[-1]
        error = expit(odds) - label
        value = np.logaddexp(0, odds).sum() - odds[label].sum() + PENALTY / 2 * weights @ weights
        return value, np.append(transposed @ error + PENALTY * weights, error.sum())

    start = np.append(np.zeros(features.shape[1]), np.log(label.mean() / (1 - label.mean())))
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 30}).x
