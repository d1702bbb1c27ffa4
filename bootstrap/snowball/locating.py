"""Find known facts among the candidates of a batch, by hyperlink and by text (section 3.2 of the paper)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import polars as pl

from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import Flags
from bootstrap.joint.reading import Reading
from bootstrap.snowball.batches import Batch
from bootstrap.snowball.cues import Cues, find_cues
from bootstrap.snowball.knowledge import Knowledge
from bootstrap.snowball.values import agreeing, with_forms, with_keys

FULL_DATE = r"^-?\d{4}-\d\d-\d\d$"


class Located(NamedTuple):
    """Tables of candidates by kinds of fact, but for ``known``."""

    known: pl.DataFrame  # person, entity: who the people of the batch were found to be
    matching: Flags  # the phrase is a known value of this type
    firm: Flags  # and is stated as such here
    denied: Flags  # it is a known-wrong value
    wrong: Flags  # it is that, or a rival to the known value of a single-valued type
    cues: Cues


def locate(reading: Reading, batch: Batch, knowledge: Knowledge) -> Located:
    """A person is the ``entity`` that the batch gives, else the one of their name whose facts fit best."""
    people = batch.people.with_row_index("person").cast({"person": pl.Int32})
    is_given = "entity" in people.columns
    links = people.drop_nulls("entity") if is_given else people.join(knowledge.entities, on="identity")
    links = links.select("person", "entity", "subject")
    cues = find_cues(reading)
    matches = _matches(reading, batch, links, knowledge)
    rows, kinds = matches["row"].to_numpy(), matches["kind"].to_numpy()
    is_full_date = pl.col("form").str.contains(FULL_DATE) & (pl.col("form") == pl.col("known_form"))
    matches = matches.with_columns(
        firm=pl.col("exact") & (pl.lit(pl.Series(cues.confirming[rows, kinds])) | is_full_date)
    )
    if not is_given:
        links = _best_namesakes(links, matches)
        matches = matches.join(links, on=["person", "entity"], how="semi")

    def table(condition: pl.Expr) -> Flags:
        flags, chosen = np.zeros_like(cues.confirming), matches.filter(condition)
        flags[chosen["row"].to_numpy(), chosen["kind"].to_numpy()] = True
        return flags & reading.candidates.allowed

    correct = pl.col("correct")
    denied = table(~correct)
    matching = table(correct) & ~denied
    firm = table(correct & pl.col("firm")) & matching
    # A person has one birth date, so no other is theirs, unless the text insists: the seed may be in error.
    rivals = _settled_types(reading, links, knowledge) & ~matching & ~cues.confirming
    return Located(links.select("person", "entity"), matching, firm, denied, denied | rivals, cues)


def _matches(reading: Reading, batch: Batch, links: pl.DataFrame, knowledge: Knowledge) -> pl.DataFrame:
    """Each candidate's ``row`` with each fact of its person's entities that its phrase spells."""
    candidates = pl.DataFrame(
        {"person": reading.candidates.person, "phrase": reading.units.phrase[reading.candidates.unit]}
    )
    candidates = candidates.with_row_index("row").join(links, on="person")
    phrases = reading.phrases(candidates["phrase"].unique().to_numpy())
    targets = batch.blocks.select("links").with_row_index("block").explode("links").drop_nulls("links")
    targets = targets.select(
        pl.col("block").cast(pl.Int32), pl.col("links").struct.unnest().name.prefix("link_")
    )
    overlap = pl.min_horizontal("end", "link_end") - pl.max_horizontal("start", "link_start")
    linked = phrases.join(targets, on="block").filter(
        2 * overlap > pl.col("link_end") - pl.col("link_start"), pl.col("kind") != "date"
    )
    spellings = pl.concat(
        [phrases.select("phrase", "kind", "value"), linked.select("phrase", "kind", value="link_target")]
    )
    keys = with_keys(with_forms(spellings)).drop("kind")
    pairs = candidates.join(keys, on="phrase").join(knowledge.keys, on=["entity", "key"])
    ids = batch.blocks["id"].gather(reading.text.people.block[pairs["person"].to_numpy()])
    pairs = agreeing(pairs.filter(pl.col("only_in").is_null() | (pl.col("only_in") == ids)))
    return pairs.with_columns(kind=pl.col("type").cast(pl.Enum(kinds_of(reading.fact_types))).to_physical())


def _best_namesakes(links: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """A name alone may be a stranger's: it takes a matching fact, or a page of their own, to link it."""
    support = matches.group_by("person", "entity").agg(
        support=pl.col("type").n_unique() + pl.col("type").filter("firm").n_unique()
    )
    links = links.join(support, on=["person", "entity"], how="left").with_columns(
        pl.col("support").fill_null(0)
    )
    has_own_page = pl.col("subject").fill_null(False) & (pl.len().over("person") == 1)
    links = links.filter((pl.col("support") > 0) | has_own_page)
    return links.sort("support", "entity", descending=[True, False]).unique("person", keep="first")


def _settled_types(reading: Reading, links: pl.DataFrame, knowledge: Knowledge) -> Flags:
    """For each candidate, the single-valued types whose value is known for its person."""
    kinds = kinds_of(reading.fact_types)
    single = [name for name, fact_type in reading.fact_types.items() if fact_type.single]
    known = links.join(knowledge.facts.filter("correct", pl.col("type").is_in(single)), on="entity")
    settled = np.zeros((len(reading.considered), len(kinds)), np.bool_)
    settled[known["person"].to_numpy(), known["type"].cast(pl.Enum(kinds)).to_physical().to_numpy()] = True
    return settled[reading.candidates.person] & reading.candidates.allowed
