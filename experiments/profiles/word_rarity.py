"""Count how rare each word is, for the table by which namesakes' contexts are weighted.

python -m experiments.profiles.word_rarity [../shared/data]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from bootstrap.corpus import read_blocks
from bootstrap.profiles.contexts import BUCKETS, RARITY, buckets
from bootstrap.text import annotate

EVERY = 10  # one block in this many is read
COMMONEST = 0.1  # a word in a greater share of blocks has no weight
STEPS = 8  # to a unit of log frequency; three times the greatest rarity must fit in a byte


def main(data: Path) -> None:
    counts, blocks = np.zeros(BUCKETS), 0
    for batch in read_blocks([data / "corpus"], batch_characters=EVERY * 1_000_000):
        text = annotate(batch["text"].gather_every(EVERY).to_list())
        block = np.arange(len(text.texts)).repeat(np.diff(text.block_tokens))
        present = pl.DataFrame({"block": block, "bucket": buckets(text)}).unique()
        counts += np.bincount(present["bucket"].to_numpy(), minlength=BUCKETS)
        blocks += len(text.texts)
    rarity = STEPS * np.log(COMMONEST * blocks / np.maximum(counts, 3))
    np.savez_compressed(RARITY, rarity=rarity.clip(0, 85).round().astype(np.uint8))
    print(f"Counted {blocks:,} blocks into {RARITY}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
