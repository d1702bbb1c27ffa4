"""Find known facts among the candidates of a batch, by hyperlink and by text (section 3.2 of the paper)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import polars as pl

from bootstrap.joint.candidates import kinds_of
from bootstrap.joint.columns import Flags, Indexes
from bootstrap.joint.reading import Reading
from bootstrap.snowball.batches import Batch
from bootstrap.snowball.cues import Cues, descriptions, find_cues
from bootstrap.snowball.keywords import contexts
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
    tally: pl.DataFrame  # of the contexts, for `keywords.total`


def locate(reading: Reading, batch: Batch, knowledge: Knowledge) -> Located:
    """A person is the ``entity`` that the batch gives, else the one of their name whose facts fit best."""
    people = batch.people.with_row_index("person").cast({"person": pl.Int32})
    is_given = "entity" in people.columns
    links = people.drop_nulls("entity") if is_given else people.join(knowledge.entities, on="identity")
    links = links.select("person", "entity", "subject")
    cues, context = find_cues(reading), contexts(reading)
    revealed = _table(reading, context.join(knowledge.keywords, on="context"))
    cues = Cues(cues.stating, cues.confirming | revealed, cues.suggesting | revealed)
    matches = _matches(reading, batch, links, knowledge)
    tally = _tally(reading, context, links, matches, knowledge)
    is_cued = pl.Series(cues.confirming[matches["row"].to_numpy(), _kinds(reading, matches)])
    is_full_date = pl.col("form").str.contains(FULL_DATE) & (pl.col("form") == pl.col("known_form"))
    matches = matches.with_columns(firm=pl.col("exact") & (is_full_date | is_cued))
    if not is_given:
        links = _best_namesakes(links, matches)
        matches = matches.join(links, on=["person", "entity"], how="semi")
    denied = _table(reading, matches.filter(~pl.col("correct")))
    matching = _table(reading, matches.filter("correct")) & ~denied
    firm = _table(reading, matches.filter("correct", "firm")) & matching
    # A person has one birth date, so no other is theirs, unless the text insists: the seed may be in error.
    settled = _settled_types(reading, links, knowledge)
    wrong = denied | (settled & ~matching & ~cues.confirming)
    cues = cues._replace(
        stating=(cues.stating | _familiar_predicates(reading, knowledge)) & ~settled & ~denied
    )
    return Located(links.select("person", "entity"), matching, firm, denied, wrong, cues, tally)


def _kinds(reading: Reading, rows: pl.DataFrame) -> Indexes:
    return rows["type"].cast(pl.Enum(kinds_of(reading.fact_types))).to_physical().to_numpy()


def _table(reading: Reading, marked: pl.DataFrame) -> Flags:
    flags = np.zeros_like(reading.candidates.allowed)
    flags[marked["row"].to_numpy(), _kinds(reading, marked)] = True
    return flags & reading.candidates.allowed


def _tally(
    reading: Reading, context: pl.DataFrame, links: pl.DataFrame, matches: pl.DataFrame, knowledge: Knowledge
) -> pl.DataFrame:
    """Everyone of a known name is tried: among those linked by a match, any context would seem to hold."""
    types = (
        knowledge.facts.filter("correct").join(links, on="entity").select("person", "entity", "type").unique()
    )
    trials = context.with_columns(person=reading.candidates.person[context["row"].to_numpy()]).join(
        types, on="person"
    )
    trials = trials.filter(reading.candidates.allowed[trials["row"].to_numpy(), _kinds(reading, trials)])
    hits = matches.filter("correct", "exact").select("row", "entity", "type", held=True)
    trials = trials.join(hits, on=["row", "entity", "type"], how="left")
    entity = pl.col("entity")
    return trials.group_by("context", "type").agg(
        tried=entity.n_unique(), held=entity.filter("held").n_unique()
    )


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
    return agreeing(pairs.filter(pl.col("only_in").is_null() | (pl.col("only_in") == ids)))


def _familiar_predicates(reading: Reading, knowledge: Knowledge) -> Flags:
    """If some seed is a poet, "she was a poet" states an occupation, whoever she is."""
    rows = np.flatnonzero(descriptions(reading)[0])
    phrases = reading.phrases(reading.units.phrase[reading.candidates.unit[rows]]).with_columns(row=rows)
    familiar = knowledge.keys.filter("seeded", "correct", "exact").select("key", "type").unique()
    table = _table(reading, with_keys(with_forms(phrases)).join(familiar, on="key"))
    return table & (table.sum(axis=1) == 1)[:, None]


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
    known = links.join(knowledge.facts.filter("correct", knowledge.is_single), on="entity")
    settled = np.zeros((len(reading.considered), reading.candidates.allowed.shape[1]), np.bool_)
    settled[known["person"].to_numpy(), _kinds(reading, known)] = True
    return settled[reading.candidates.person] & reading.candidates.allowed
