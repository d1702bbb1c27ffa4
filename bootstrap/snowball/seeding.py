"""Training examples from the blocks that come with the seeds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from bootstrap.corpus import BLOCK_SCHEMA
from bootstrap.corpus.seeds import Seed, SeedBlock
from bootstrap.joint.labelled import BATCH_BLOCKS, LabelledBlock, labelled_examples
from bootstrap.joint.model import JointModel
from bootstrap.joint.training import Examples
from bootstrap.snowball.batches import Batch, people_of
from bootstrap.snowball.knowledge import Knowledge, identity_of
from bootstrap.snowball.supervision import Lessons, Trust, conclude, observe, survey
from bootstrap.text import annotate
from mln import InputError
from mln.files import PathArgument

SeedBlocks = Sequence[tuple[int, SeedBlock]]  # each with the number of its seed


def seed_examples(
    model: JointModel, seeds: Sequence[Seed], place: PathArgument | None = None
) -> list[Examples]:
    """What the seeds' own blocks teach. ``place`` names the seeds in an error."""
    examples, found = own_lessons(model, seeds)
    if not found:
        raise nothing_matches(seeds, place, has_corpus=False)
    return examples


def own_lessons(model: JointModel, seeds: Sequence[Seed], trust: Trust = Trust.NONE) -> Lessons:
    """Labelled blocks as they are, and the best of the others with their seed's facts located in them."""
    blocks = [(entity, block) for entity, seed in enumerate(seeds) for block in seed.blocks]
    labelled = [
        LabelledBlock.of_seed(seeds[entity].person, block)
        for entity, block in blocks
        if block.facts is not None
    ]
    found = {entity for entity, block in blocks if block.facts is not None}
    blocks = [(entity, block) for entity, block in blocks if block.facts is None]
    examples = list(labelled_examples(model, labelled))
    if not blocks:
        return Lessons(examples, found)
    knowledge = Knowledge.of_seeds(seeds, model.fact_types)
    surveys = (survey(batch, knowledge) for batch in _batches(seeds, blocks))
    useful = (pl.col("found") > 0) | (pl.col("bio") >= 0)
    chosen, knowledge = conclude(
        (each._replace(blocks=each.blocks.filter(useful)) for each in surveys), knowledge, model.settings
    )
    # Tagging the few chosen blocks again costs less than keeping all the others.
    best = [blocks[index] for index in chosen["batch"] * BATCH_BLOCKS + chosen["block"]]
    examples += [observe(model, batch, knowledge, trust) for batch in _batches(seeds, best)]
    return Lessons(examples, found | set(chosen.filter(pl.col("found") > 0)["entity"]))


def nothing_matches(seeds: Sequence[Seed], place: PathArgument | None, has_corpus: bool) -> InputError:
    known = [(seed.person, fact) for seed in seeds for fact in seed.facts]
    if not known:
        return InputError("no seed has a fact; add some, or start from a model with --init", place)
    if not has_corpus and not any(seed.blocks for seed in seeds):
        return InputError("the seeds have no blocks to find their facts in; add text with --corpus", place)
    person, fact = known[0]
    where = "the corpus" if has_corpus else "their blocks"
    return InputError(
        f"the seeds match nothing: none of their facts, such as the {fact.type} {fact.value!r} of {person}, "
        f"is found in {where}; spell names and values as the text does, or add text about these people",
        place,
    )


def _batches(seeds: Sequence[Seed], blocks: SeedBlocks) -> Iterator[Batch]:
    for start in range(0, len(blocks), BATCH_BLOCKS):
        yield _tag(seeds, blocks[start : start + BATCH_BLOCKS])


def _tag(seeds: Sequence[Seed], blocks: SeedBlocks) -> Batch:
    text = annotate([block.text for _, block in blocks], [seeds[entity].person for entity, _ in blocks])
    schema: dict[str, Any] = {
        "entity": pl.Int64,
        "id": pl.String,
        "links": BLOCK_SCHEMA["links"],
        "bio": pl.Boolean,
        "own": pl.Boolean,
    }
    rows = [
        (
            entity,
            None,
            [{"start": link.start, "end": link.end, "target": link.target} for link in block.links],
            block.bio,
            bool(block.bio) or identity_of(block.source or "") == identity_of(seeds[entity].person),
        )
        for entity, block in blocks
    ]
    table = pl.DataFrame(rows, schema, orient="row")
    of_block = table.select("entity", "own")[text.people.block]
    people = people_of(text).select(
        "block",
        "identity",
        entity=pl.when("given").then(of_block["entity"]),
        subject=pl.when("given").then(True).when(of_block["own"]).then(False),
    )
    return Batch(table, people, text)
