"""Post-processing (section 3.3 of the paper): from digests of batches to people.jsonl."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path

import polars as pl

from bootstrap.fact_types import FactTypes
from bootstrap.profiles.corrections import Corrections
from bootstrap.profiles.digesting import MENTIONS
from bootstrap.profiles.namesakes import separate
from bootstrap.profiles.naming import document, resolve_in_documents, with_name_groups
from bootstrap.profiles.partitions import partitioned
from bootstrap.profiles.ranking import choose_blocks
from bootstrap.profiles.records import BIOGRAPHICAL, MANIFEST, PEOPLE, Manifest, slug
from bootstrap.profiles.values import merge_facts, with_value_keys
from bootstrap.text.names import same_person
from mln import InputError
from mln.console import note
from mln.files import PathArgument, replacing, write_text

INFERRED: tuple[str, ...] = ()
STRAY_FACTS = 3  # what a lone word needs, besides a biography block, to be taken for a whole name
_FACT_FIELDS = ("type", "value", "normalized", "probability", "conflict", "inferred", "reviewed", "sources")


def build_profiles(
    shards: Mapping[str, Sequence[Path]],
    folder: PathArgument,
    fact_types: FactTypes,
    *,
    corrections: Corrections | None = None,
    person: str | None = None,
    infer: Sequence[str] = INFERRED,
) -> int:
    """Write the profiles of the people in some saved digests, and return how many there are.

    Mentions are regrouped by page and then by family name, so memory is set by one partition. ``infer``
    names the attributes to guess from a biography that does not state them.
    """
    folder, count = Path(folder), 0
    unused = set(corrections.rows["correction"]) if corrections else set()
    with replacing(folder / PEOPLE) as draft, draft.open("wb") as output:
        for mentions in by_family(shards[MENTIONS], folder):
            mentions = identify(mentions, person)
            people = describe_people(mentions, fact_types, corrections, infer, unused, person is not None)
            people.write_ndjson(output)
            count += len(people)
        if person is not None and not count:
            raise InputError(f"nobody called {person!r} was found; check the name's spelling")
        manifest = Manifest(fact_types=fact_types, rejected=corrections.rejected() if corrections else [])
        write_text(folder / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
    if corrections and person is None and (message := corrections.report(unused)):
        note(message)
    return count


def by_family(paths: Sequence[Path], folder: Path) -> Iterator[pl.DataFrame]:
    """The mentions in saved digests, their names resolved, in frames that each hold whole families."""

    def in_order() -> Iterator[pl.DataFrame]:
        start = 0
        for path in paths:
            shard = pl.read_parquet(path, glob=False)
            yield shard.with_columns(order=pl.int_range(start, start + pl.len()), document=document())
            start += len(shard)

    rows = sum(pl.scan_parquet(path, glob=False).select(pl.len()).collect().item() for path in paths)
    pages = map(resolve_in_documents, partitioned(in_order(), "document", rows, folder))
    named = (page.with_columns(clan=pl.col("family").hash()) for page in pages)
    return partitioned(named, "clan", rows, folder)


def identify(mentions: pl.DataFrame, person: str | None = None) -> pl.DataFrame:
    """Add to each mention its ``person``: the ``order`` of that person's first mention."""
    if person is not None:
        labels = [label for label in mentions["label"].unique() if same_person(label, person)]
        mentions = mentions.filter(pl.col("label").is_in(labels))
    mentions = with_name_groups(mentions)
    if person is None:
        says_something = pl.col("facts").is_not_null() | pl.col("text").is_not_null()
        mentions = mentions.filter(says_something.any().over("group"))
    return mentions.with_columns(person=separate(mentions)).with_columns(
        person=pl.col("order").min().over("person")
    )


def stated_facts(mentions: pl.DataFrame) -> pl.DataFrame:
    """A row for each mention of a fact."""
    rows = mentions.select("person", "order", "block", "source", "title", "facts").drop_nulls("facts")
    return rows.explode("facts").unnest("facts")


def describe_people(
    mentions: pl.DataFrame,
    fact_types: FactTypes,
    corrections: Corrections | None,
    infer: Sequence[str],
    unused: set[int],
    everyone: bool,
) -> pl.DataFrame:
    """The rows of people.jsonl. Corrections that find their person are taken out of ``unused``."""
    people = _names(mentions)
    facts, found = merge_facts(stated_facts(mentions), fact_types)
    facts = facts.with_row_index("fact")
    stated = found.select("person", "type", "key", "order").join(facts, on=["person", "type", "key"])
    candidates = mentions.select(
        "person", "order", "bio", "text", "context", "block", "source", "title", "text_start"
    ).filter(pl.col("bio") >= BIOGRAPHICAL)
    chosen = choose_blocks(candidates, stated.select("order", "fact", "probability"))
    facts = facts.with_columns(inferred=False, reviewed=False)
    if infer:
        facts = pl.concat([facts, _inferred(chosen, facts, fact_types, infer)], how="diagonal_relaxed")
    if corrections:
        facts, used = corrections.apply_to_people(facts, found, people)
        unused -= used

    order = list(dict.fromkeys([*fact_types, *facts["type"].unique().sort()]))
    probability = pl.col("probability").round(6)
    facts = facts.sort(
        pl.col("type").cast(pl.Enum(order)), ~pl.col("reviewed"), -pl.col("support").round(6), "first", "key"
    ).with_columns(probability, pl.col("sources").fill_null([]))
    blocks = pl.struct(
        "block",
        "source",
        "title",
        "text",
        start="text_start",
        probability=pl.col("bio").cast(pl.Float64).round(6),
    )
    for name, rows, record in (("facts", facts, pl.struct(_FACT_FIELDS)), ("biography", chosen, blocks)):
        lists = rows.select("person", record.alias(name)).group_by("person").agg(name)
        people = people.join(lists, on="person", how="left", maintain_order="left")
    fact_count, told = pl.col("facts").list.len().fill_null(0), pl.col("biography").is_not_null()
    worth = pl.when("stray").then(told & (fact_count >= STRAY_FACTS)).otherwise(told | (fact_count > 0))
    people = people.filter(
        worth | pl.col("given") | (everyone & ~pl.col("stray")) | (everyone & (fact_count > 0))
    )
    return people.select(
        _ids(people), "name", "aliases", pl.col("facts", "biography").fill_null([]), "blocks"
    )


def _names(mentions: pl.DataFrame) -> pl.DataFrame:
    """Each person's blocks and names: that given with a block, else a page's title, else the commonest."""
    rank = pl.col("given") * 2e9 + pl.col("subject") * 1e9 + pl.len().over("person", "label")
    full = pl.col("name").str.contains(" ", literal=True)
    return (
        mentions.select(
            "person",
            "block",
            "given",
            "stray",
            "clan",
            label=pl.when("given").then("name").otherwise("label"),
            alias=pl.when(full).then("name"),
            rank=rank + pl.col("label").str.len_chars() / 1e3,
        )
        .group_by("person")
        .agg(
            pl.col("given").any(),
            pl.col("stray", "clan").first(),
            name=pl.col("label").get(pl.col("rank").arg_max()),
            aliases=pl.col("alias").drop_nulls().unique(maintain_order=True),
            blocks=pl.col("block").unique(maintain_order=True),
        )
        .with_columns(pl.col("aliases").list.set_difference(pl.concat_list("name")).list.sort())
        .sort("clan", "person")
    )


def _ids(people: pl.DataFrame) -> pl.Series:
    """Safe file names that stay the same while a person's name and first block do."""
    rows = people.select("name", pl.col("blocks").list.first()).with_columns(
        twin=pl.int_range(pl.len()).over("name", "blocks")
    )
    ids = []
    for name, block, twin in rows.iter_rows():
        stem = slug(name)
        mark = blake2b(f"{name}\n{block}\n{twin}".encode(), digest_size=4 if len(stem) > 7 else 8)
        ids.append(f"{stem}-{mark.hexdigest()}")
    return pl.Series("id", ids, pl.String)


def _inferred(
    biographies: pl.DataFrame, facts: pl.DataFrame, fact_types: FactTypes, wanted: Sequence[str]
) -> pl.DataFrame:
    """Guesses at the ``wanted`` attributes, for the people whose text does not state them."""
    from bootstrap.attributes.implicit import infer_attributes

    stated = facts.select("person", "type").filter(pl.col("type").is_in(wanted)).unique()
    complete = stated.group_by("person").len().filter(len=len(set(wanted)))
    texts = biographies.select("person", "text").join(
        complete, on="person", how="anti", maintain_order="left"
    )
    guesses = infer_attributes(texts["text"].to_list(), texts["person"].to_numpy(), wanted).select(
        "value",
        person="owner",
        type="attribute",
        normalized="value",
        probability="confidence",
        support="confidence",
        conflict=False,
        inferred=True,
        reviewed=False,
    )
    return with_value_keys(guesses.join(stated, on=["person", "type"], how="anti"), fact_types)
