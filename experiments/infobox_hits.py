"""Bio-fact duality (section 5.2 of the paper): how often an infobox's facts are found in the biography."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from bootstrap.corpus import BLOCK_SCHEMA
from bootstrap.corpus.seeds import Seed
from bootstrap.fact_types import FactTypes, read_fact_types
from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.reading import Reading
from bootstrap.snowball.batches import tag_batch
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.locating import locate
from bootstrap.text.names import without_qualifier
from experiments.paper.common import Data, publish, run

PAGE = "infobox-hits"
BATCH_BLOCKS = 2000
LAST_POSITION = 8
# Table 3's hit ratios. Its "name" and "location" are not among our types; "birthname" is part of known_as.
PAPER_RATIOS = {
    "birth_date": 0.975,
    "birth_place": 0.955,
    "spouse": 0.502,
    "occupation": 0.817,
    "known_as": 0.801,
    "death_date": 0.977,
    "death_place": 0.925,
    "education": 0.823,
}
PAPER_FACTS = {1: "5.98", 2: "2.74"}  # in a block at this position; "about 1" up to the eighth


def main(data: Data) -> None:
    """Locate each infobox's facts in its own article, by hyperlink and by text."""
    fact_types = read_fact_types()
    blocks = own_blocks(data.seeds)
    seeds = [
        replace(seed, facts=tuple(replace(fact, within=()) for fact in seed.facts)) for seed in data.seeds
    ]
    knowledge = Knowledge.of_seeds(seeds, fact_types)
    hits = pl.concat(find_hits(part, knowledge, fact_types) for part in blocks.iter_slices(BATCH_BLOCKS))
    with_biography = blocks.filter("bio")["entity"].implode()
    fields = knowledge.facts.select("entity", "type").unique().filter(pl.col("entity").is_in(with_biography))
    publish(PAGE, "hit_ratios", hit_ratios(fields, hits))
    publish(PAGE, "positions", facts_by_position(blocks, hits))


def own_blocks(seeds: Sequence[Seed]) -> pl.DataFrame:
    """The paragraphs of each person's own article; ``position`` counts the biography blocks."""
    rows = [
        (entity, seed.person, block.source, block.text, block.bio, [vars(link) for link in block.links])
        for entity, seed in enumerate(seeds)
        for block in seed.blocks
        if without_qualifier(block.source or "") == seed.person
    ]
    schema = {
        "entity": pl.Int64,
        **dict.fromkeys(["person", "document", "text"], pl.String),
        "bio": pl.Boolean,
    }
    blocks = pl.DataFrame(rows, schema | {"links": BLOCK_SCHEMA["links"]}, orient="row")
    return blocks.with_columns(
        id=pl.int_range(pl.len()).cast(pl.String),
        position=pl.when("bio").then(pl.col("bio").cum_sum().over("entity")),
    )


def find_hits(blocks: pl.DataFrame, knowledge: Knowledge, fact_types: FactTypes) -> pl.DataFrame:
    """A row for each block and each ``type`` of which the block holds one of its subject's values."""
    batch = tag_batch(blocks, set())
    people = batch.text.people
    subjects = pl.when(pl.Series(people.given)).then(blocks["entity"].gather(people.block))
    batch = replace(batch, people=batch.people.with_columns(entity=subjects))
    reading = Reading.of(batch.text, fact_types)
    rows, kinds = np.nonzero(locate(reading, batch, knowledge).matching)
    found = blocks.select("id", "entity", "bio", "position")[people.block[reading.candidates.person[rows]]]
    return found.with_columns(type=pl.Series(kinds_of(fact_types)).gather(kinds)).unique()


def hit_ratios(fields: pl.DataFrame, hits: pl.DataFrame) -> list[dict[str, str]]:
    where = hits.group_by("entity", "type").agg(pl.col("bio").any(), anywhere=True)
    fields = fields.join(where, on=["entity", "type"], how="left").fill_null(False)
    groups = sorted(fields.partition_by("type"), key=lambda group: (-group.height, group["type"][0]))
    named = [(f"`{group['type'][0]}`", group, PAPER_RATIOS.get(group["type"][0], "")) for group in groups]
    return [
        {
            "Type": name,
            "Occurrences": f"{group.height:,}",
            "Hits in biography": f"{group['bio'].sum():,}",
            "Hit ratio": f"{group['bio'].sum() / group.height:.3f}",
            "Paper's ratio": str(paper),
            "Ratio in whole article": f"{group['anywhere'].sum() / group.height:.3f}",
        }
        for name, group, paper in [*named, ("all", fields, "0.646")]
    ]


def facts_by_position(blocks: pl.DataFrame, hits: pl.DataFrame) -> list[dict[str, str]]:
    choices = [
        (f"biography block {position}", pl.col("position") == position, PAPER_FACTS.get(position, "about 1"))
        for position in range(1, LAST_POSITION + 1)
    ]
    choices.append(("later biography blocks", pl.col("position") > LAST_POSITION, ""))
    choices.append(("unlabelled sections", pl.col("bio").is_null(), ""))
    choices.append(("sections that are not biography", ~pl.col("bio"), ""))
    return [
        {
            "Position": name,
            "Blocks": f"{(count := blocks.filter(chosen).height):,}",
            "Facts a block": f"{hits.filter(chosen).height / count:.2f}",
            "Paper": paper,
        }
        for name, chosen, paper in choices
        if not blocks.filter(chosen).is_empty()
    ]


if __name__ == "__main__":
    run(main)
