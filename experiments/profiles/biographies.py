"""How many distinct facts a biography covers, with and without re-ranking.

python -m experiments.profiles.biographies
"""

import polars as pl

from bootstrap.corpus import read_blocks
from bootstrap.fact_types import read_fact_types
from bootstrap.profiles.people import biography_candidates, identify
from bootstrap.profiles.ranking import BIOGRAPHY_BLOCKS, choose_blocks
from bootstrap.profiles.values import merge_facts
from experiments.profiles.common import arguments, mentions_in


def main() -> None:
    pages = arguments(__doc__).parse_args().data / "wikipedia/html-dev.tar.xz"
    mentions = identify(mentions_in(pl.concat(read_blocks([pages]))))
    blocks, stated = biography_candidates(mentions, *merge_facts(mentions, read_fact_types()))
    blocks, stated = blocks.filter(pl.len().over("person") > BIOGRAPHY_BLOCKS), stated.unique()
    weights = stated.group_by("order").agg(weight=pl.sum("probability"))
    blocks = blocks.join(weights, on="order", how="left").with_columns(pl.col("weight").fill_null(0))
    people = blocks["person"].n_unique()
    print(
        f"Distinct facts covered, on average over {people} people with more blocks than a biography holds\n"
    )
    print("| Blocks | By P(biography) | By relevance alone | With MMR |\n|---|---|---|---|")
    for count in (3, BIOGRAPHY_BLOCKS):
        choices = [
            blocks.filter(score.rank("ordinal", descending=True).over("person") <= count)
            for score in (pl.col("bio"), pl.col("bio") * (1 + pl.col("weight")))
        ]
        choices.append(choose_blocks(blocks, stated, count))
        covered = (stated.join(chosen, on="order", how="semi")["fact"].n_unique() for chosen in choices)
        print(f"| {count} |", *(f"{facts / people:.2f} |" for facts in covered))


if __name__ == "__main__":
    main()
