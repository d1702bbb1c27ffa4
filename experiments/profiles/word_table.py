"""Make the shipped table of words' rarities and topics, by which namesakes' contexts are compared.

Topics are latent semantic analysis (Deerwester et al., 1990) of the training corpus's articles.

python -m experiments.profiles.word_table
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from bootstrap.corpus import read_blocks
from bootstrap.profiles.contexts import BUCKETS, TOPICS, WORD_TABLE
from bootstrap.text import hash_words, stem, tokenize
from experiments.profiles.common import arguments

COMMONEST = 0.1  # a word in a greater share of blocks has no weight
RAREST = 30  # blocks; a rarer word counts as if it were in this many
STEPS = 8  # to a unit of log frequency; three times the greatest rarity must fit in a byte
TOPICAL_WORDS = 20_000
LEAST_WORDS = 150  # shorter articles are mostly stubs made from a template


def words_of(batch: pl.DataFrame) -> pl.DataFrame:
    """Each article's buckets, with the number of its blocks that hold them."""
    tokens = tokenize(batch["text"].to_list())
    bucket = hash_words([stem(word.lower()) for word in tokens.words]) % BUCKETS
    block = np.arange(len(batch)).repeat(np.diff(tokens.block_tokens))
    present = pl.DataFrame({"block": block, "bucket": bucket[tokens.word].astype(np.int32)}).unique()
    article = batch["source"].hash().gather(present["block"])
    return present.group_by("bucket", article.alias("article")).len()


def main() -> None:
    data = arguments(__doc__).parse_args().data
    batches = [
        (len(batch), words_of(batch)) for batch in read_blocks([data / "corpus"], batch_characters=10**7)
    ]
    blocks = sum(size for size, _ in batches)
    words = pl.concat(part for _, part in batches).group_by("article", "bucket").agg(pl.sum("len"))
    counts = np.bincount(words["bucket"].to_numpy(), words["len"].to_numpy(), BUCKETS)
    rarity = (STEPS * np.log(COMMONEST * blocks / np.maximum(counts, RAREST))).clip(0, 85).round()

    words = words.filter(pl.len().over("article") >= LEAST_WORDS)
    article, bucket = words["article"].rank("dense").to_numpy() - 1, words["bucket"].to_numpy()
    spread = np.bincount(bucket, minlength=BUCKETS) * (rarity > 0)
    topical = np.sort(np.argsort(-spread, kind="stable")[:TOPICAL_WORDS])
    weight = np.log1p(words["len"].to_numpy()) * rarity[bucket]
    weight /= np.sqrt(np.bincount(article, weight**2))[article]
    matrix = csr_array((weight, (article, bucket)), shape=(article.max() + 1, BUCKETS))[:, topical]
    _, strengths, axes = svds(matrix, TOPICS + 1, random_state=0)
    # The strongest axis is what all articles share.
    topics = axes[np.argsort(-strengths)[1:]].T
    topics /= np.linalg.norm(topics, axis=1, keepdims=True) ** 0.5
    np.savez_compressed(
        WORD_TABLE,
        rarity=rarity.astype(np.uint8),
        topical=topical.astype(np.int32),
        topics=(127 * topics / np.abs(topics).max()).round().astype(np.int8),
    )
    print(f"Counted {blocks:,} blocks and {matrix.shape[0]:,} articles into {WORD_TABLE}")


if __name__ == "__main__":
    main()
