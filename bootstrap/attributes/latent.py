"""The latent model: an article's words against each value's centroid, in any language (section 7.2)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from bootstrap.attributes.domains import LISTED, VALUE
from bootstrap.joint.columns import Indexes
from bootstrap.text import hash_words, tokenize

ENGLISH = "en"
_TERM = ["language", "attribute", "word"]


def count_words(words: list[str], word: Indexes, article: Indexes) -> pl.DataFrame:
    """How often each article has each lower-case ``word``, from its tokens' indexes in ``words``."""
    lower = pl.Series("word", words, pl.String).str.to_lowercase()
    distinct = lower.unique(maintain_order=True)
    code = lower.cast(pl.Enum(distinct)).to_physical().to_numpy()
    pairs, counts = np.unique(article.astype(np.int64) * len(distinct) + code[word], return_counts=True)
    owner, code = np.divmod(pairs, max(len(distinct), 1))
    return pl.DataFrame(
        {
            "article": owner.astype(np.int32),
            "word": distinct.gather(code),
            "hash": hash_words(distinct.to_list())[code],
            "count": counts.astype(np.int32),
        }
    )


def count_texts(texts: Sequence[str], articles: Sequence[int]) -> pl.DataFrame:
    tokens = tokenize(texts)
    return count_words(
        tokens.words, tokens.word, np.array(articles, np.int32).repeat(np.diff(tokens.block_tokens))
    )


def fit_centroids(words: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """w(t, v) = tf(t, v) / N · log(|A| / |t ∈ A|), for each language and attribute.

    N counts the seeds, |A| the attribute's values, and |t ∈ A| the values whose articles hold the word.
    """
    tables = []
    for attribute in LISTED:
        seeds = words.join(truth.filter(attribute=attribute), on="article")
        sizes = seeds.group_by("language").agg(
            people=pl.col("article").n_unique(), values=pl.col("value").n_unique()
        )
        tables.append(
            seeds.group_by("language", "value", "hash")
            .agg(pl.col("word").first(), pl.col("count").sum())
            .join(sizes, on="language")
            .with_columns(idf=(pl.col("values") / pl.len().over("language", "hash")).log())
            .select(
                "language",
                pl.lit(attribute).alias("attribute"),
                "value",
                "word",
                "idf",
                weight=pl.col("count") / pl.col("people") * pl.col("idf"),
            )
        )
    return pl.concat(tables).filter(pl.col("weight") > 0, pl.col("word").str.contains(r"^\w"))


def prune_centroids(centroids: pl.DataFrame, truth: pl.DataFrame, values: int, words: int) -> pl.DataFrame:
    """The heaviest ``words`` of each attribute's commonest ``values``; a third as many for a translation."""
    common = truth.group_by("attribute", "value").len().sort("len", "value", descending=[True, False])
    common = common.group_by("attribute").head(values)
    limit = pl.when(language=ENGLISH).then(words).otherwise(words // 3)
    return (
        centroids.join(common, on=["attribute", "value"], how="semi")
        .filter(
            pl.col("weight").rank("min", descending=True).over("language", "attribute", "value") <= 2 * limit
        )
        .sort(
            "language", "attribute", "value", "weight", "word", descending=[False, False, False, True, False]
        )
        .filter(pl.int_range(pl.len()).over("language", "attribute", "value") < limit)
        .with_columns(pl.col("idf", "weight").round_sig_figs(3))
    )


def score_latent(centroids: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The cosine of an article's tf · idf vector with each centroid, averaged over its languages."""
    from scipy.sparse import csr_array

    scores = [
        pl.DataFrame(
            schema={"article": pl.Int32, "attribute": pl.String, "value": pl.String, "score": pl.Float64}
        )
    ]
    for (language, attribute), table in centroids.group_by(_TERM[:2], maintain_order=True):
        terms = table.unique("word", maintain_order=True).select("word", "idf").with_row_index("term")
        found = words.filter(language=language).join(terms, on="word", maintain_order="left")
        if found.is_empty():
            continue
        table = table.join(terms, on="word", maintain_order="left")
        values, articles = table["value"].unique().sort(), found["article"].unique().sort()
        tests, seeds = (
            csr_array(
                (
                    frame.select(weight / (weight**2).sum().over(owner).sqrt()).to_series().to_numpy(),
                    (frame[owner].rank("dense").to_numpy() - 1, frame["term"].to_numpy()),
                ),
                shape=(frame[owner].n_unique(), len(terms)),
            )
            for frame, owner, weight in (
                (found, "article", pl.col("count") * pl.col("idf")),
                (table, "value", pl.col("weight")),
            )
        )
        cosines = (tests @ seeds.T).tocoo()
        scores.append(
            pl.DataFrame(
                {
                    "article": articles.gather(cosines.row),
                    "value": values.gather(cosines.col),
                    "score": cosines.data,
                }
            ).select("article", pl.lit(attribute).alias("attribute"), "value", "score")
        )
    languages = words.group_by("article").agg(languages=pl.col("language").n_unique())
    summed = pl.concat(scores).group_by(VALUE).agg(pl.col("score").sum()).join(languages, on="article")
    return summed.select(*VALUE, pl.col("score") / pl.col("languages"))
