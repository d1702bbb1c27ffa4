"""The paper's section 5.5, with known facts in place of its user study."""

from __future__ import annotations

import random
from collections import defaultdict
from dataclasses import replace

import polars as pl

from bootstrap.corpus.seeds import Seed
from bootstrap.evaluation import judge_known_facts, scores
from bootstrap.joint.model import Summary
from experiments.paper.common import DRAWS, Data, averaged, fit, publish, run, untrained
from experiments.paper.variants import BLOCKS, PEOPLE

LEVELS = {"1 to 9": range(1, 10), "10 to 29": range(10, 30), "30 or more": range(30, 10**9)}
PEOPLE_PER_LEVEL, TOP_BLOCKS = 40, 3
JUDGED_TYPES = (
    "birth_date",
    "birth_place",
    "death_place",
)  # single-valued, so the table is complete for them


def main(data: Data) -> None:
    """Measure the quality of people's summaries by how many blocks they have."""
    corpus = data.corpus
    known = _people_with_articles(data, set(corpus["source"]))
    # A person's blocks are those of their own article, and any that name them in full.
    named = pl.col("text").str.extract_many(list(known), overlapping=True).list.concat("source").list.unique()
    blocks = corpus.select("id", "text", "source", person=named).explode("person")
    blocks = blocks.filter(pl.col("person").is_in(list(known))).with_columns(
        id=pl.col("id") + pl.col("person")
    )
    by_level = defaultdict(list)
    for person, count in blocks["person"].value_counts().sort("person").rows():
        by_level[next(level for level, counts in LEVELS.items() if count in counts)].append(person)
    rows = []
    for draw in DRAWS:
        seeds = data.draw_seeds(PEOPLE, draw)
        for name, formulas in (("joint", "biosnowball"), ("decoupled", "decoupled")):
            model = fit(untrained(draw, formulas, supervision={"most_blocks": BLOCKS}), seeds)
            for level in LEVELS:
                people = random.Random(draw).sample(by_level[level], PEOPLE_PER_LEVEL)
                theirs = blocks.filter(pl.col("person").is_in(people))
                summary = model.summarize(theirs)
                best = summary.facts.sort("probability", "value").unique(["person", "type"], keep="last")
                facts = scores(
                    judge_known_facts([known[person] for person in people], Summary(best, summary.blocks))
                )
                rows.append(
                    {
                        "Blocks": level,
                        "Model": name,
                        "Precision": facts.precision,
                        "Recall": facts.recall,
                        "Top 3 from own article": _share_of_own(summary.blocks, theirs),
                    }
                )
    rows.sort(key=lambda row: list(LEVELS).index(str(row["Blocks"])))
    publish("presence", "presence", averaged(rows, "Blocks", "Model"))


def _people_with_articles(data: Data, titles: set[str]) -> dict[str, Seed]:
    """The people of the table of known facts who have an article in the corpus and are not seeds."""
    titles = {title for title in titles if " " in title} - {seed.person for seed in data.seeds}
    return {
        seed.person: replace(seed, facts=facts)
        for seed in data.known_people
        if seed.person in titles
        and (facts := tuple(fact for fact in seed.facts if fact.type in JUDGED_TYPES))
    }


def _share_of_own(ranked: pl.DataFrame, blocks: pl.DataFrame) -> float:
    top = ranked.sort("probability", "block", descending=True).group_by("person").head(TOP_BLOCKS)
    top = top.join(blocks.select("source", block="id"), on="block")
    return len(top.filter(pl.col("person") == pl.col("source"))) / len(top)


if __name__ == "__main__":
    run(main)
