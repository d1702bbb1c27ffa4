"""The shipped model's training data. No dev file is read here, and nothing of corpus/web."""

from __future__ import annotations

import gzip
import json
from dataclasses import replace
from pathlib import Path

import polars as pl

from bootstrap.corpus import read_blocks
from bootstrap.corpus.seeds import Seed, read_seeds, write_seeds
from bootstrap.corpus.wikipedia import seeds_from_articles
from bootstrap.fact_types import FactTypes
from bootstrap.joint.labelled import LabelledBlock, read_labelled
from bootstrap.text.names import family_name

MODEL_LABELLED = Path(__file__).with_name("model-labelled.jsonl.gz")


def gold_blocks(data: Path, *names: str) -> list[LabelledBlock]:
    return [block for name in names for block in read_labelled(data / "gold" / f"{name}-train.jsonl")]


def model_labelled_blocks(data: Path) -> list[LabelledBlock]:
    """Our labels hold offsets only; the text comes from the corpus, by block id."""
    with gzip.open(MODEL_LABELLED, "rt", encoding="utf-8") as lines:
        records = {record["id"]: record for record in map(json.loads, lines)}
    sources = [*sorted(data.glob("corpus/wikipedia-*.jsonl.gz")), data / "gold" / "knowledgenet-train.jsonl"]
    found = pl.concat(batch.filter(pl.col("id").is_in(list(records))) for batch in read_blocks(sources))
    texts = dict(found.select("id", "text").iter_rows())
    blocks = []
    for index, (block, record) in enumerate(records.items()):
        # Users give a block's person or leave it out, so the model is shown both.
        about, text = record.get("about"), texts[block]
        person = about if about and (index % 2 or family_name(about) not in text) else None
        is_lead = True if person and block.endswith("-0") else None
        blocks.append(LabelledBlock(**record, text=text, person=person, bio=is_lead))
    return blocks


def biography_seeds(data: Path, fact_types: FactTypes, cache: Path) -> list[Seed]:
    """Wikipedia articles, with the paragraphs that are known to be biography or known not to be."""
    if not cache.exists():
        write_seeds(cache, seeds_from_articles(sorted(data.glob("wikipedia/*-train.tar.xz")), fact_types))
    return [
        replace(seed, facts=(), blocks=tuple(block for block in seed.blocks if block.bio is not None))
        for seed in read_seeds(cache, fact_types)
    ]
