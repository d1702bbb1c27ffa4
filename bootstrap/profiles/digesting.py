"""What profiles need of one batch: a row for each person of each block, complete with its facts and text."""

from __future__ import annotations

import numpy as np
import polars as pl

from bootstrap.joint.columns import Flags, Indexes
from bootstrap.joint.model import Summary
from bootstrap.joint.reading import Reading
from bootstrap.profiles.contexts import as_lists, find_contexts
from bootstrap.profiles.naming import origins, with_identities
from bootstrap.profiles.records import BIOGRAPHICAL
from bootstrap.text.annotations import Annotations

MENTIONS = "mentions"
DIGEST_TABLES = (MENTIONS,)

# A very long block or sentence is quoted in part, so that the output grows linearly with it.
EXCERPT_CHARACTERS, QUOTE_REACH = 2500, 250
OPENING_TOKENS = 3  # room for "Sir" or "The Reverend" before the name that opens a block


def digest(batch: pl.DataFrame, reading: Reading, summary: Summary) -> dict[str, pl.DataFrame]:
    """The tables that `build_profiles` reads. A block's rows do not depend on the rest of its batch.

    ``summary`` is uncorrected: a value marked wrong must still gather its other spellings, to go with it.
    """
    text = reading.text
    people = reading.people.rename({"block": "row"}).hstack(origins(batch)[text.people.block])
    positions = _Positions(text)
    considered = people.filter(reading.considered)
    facts = _quoted_facts(summary.facts, considered, positions)
    bio = np.zeros(len(people), np.float32)
    scored = _with_person(summary.blocks, considered)
    bio[scored["person"].to_numpy()] = scored["probability"].to_numpy()
    fact_counts = np.bincount(facts["person"].to_numpy(), minlength=len(people))

    opening = text.block_tokens[text.people.block]
    anchor = opening.copy()
    anchor[text.mentions.person[::-1]] = text.mentions.first[::-1]
    described = text.people.given | (bio >= BIOGRAPHICAL)
    stated = facts["person"].to_numpy(), facts["first"].to_numpy(), facts["last"].to_numpy()
    contexts, era = find_contexts(text, anchor, described | (fact_counts > 1), stated)
    mentions = people.with_columns(
        contexts,
        *_excerpts(positions, anchor, described),
        era=era,
        bio=bio,
        given=text.people.given,
        gender=text.people.gender.astype(np.int8),
        opens=anchor - opening <= OPENING_TOKENS,
        link=_link_targets(batch, positions, len(people)),
        facts=as_lists(facts.drop("person", "first", "last").to_struct(), fact_counts),
    )
    return {MENTIONS: with_identities(mentions.filter(reading.considered).drop("person", "row"))}


def _with_person(rows: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """A summary's rows, with the numbers of their ``person`` and of their block's ``row``."""
    numbers = people.select("block", "name", "person", "row").unique(["block", "name"], keep="first")
    return rows.rename({"person": "name"}).join(numbers, on=["block", "name"], maintain_order="left")


class _Positions:
    """Finds tokens and sentences by their characters."""

    def __init__(self, text: Annotations) -> None:
        self.text = text
        self.token_block = np.arange(len(text.texts)).repeat(np.diff(text.block_tokens))
        self._starts = self.token_block << 32 | text.tokens.start

    def token_from(self, block: Indexes, character: Indexes) -> Indexes:
        return self._starts.searchsorted(block.astype(np.int64) << 32 | character)

    def sentence(self, token: Indexes) -> tuple[Indexes, Indexes]:
        tokens = self.text.tokens
        number = tokens.sentence[token]
        first, last = tokens.sentence.searchsorted(number), tokens.sentence.searchsorted(number, "right")
        return tokens.start[first], tokens.end[last - 1]

    def quote(self, block: Indexes, start: Indexes, end: Indexes) -> pl.Series:
        texts, spans = self.text.texts, zip(block.tolist(), start.tolist(), end.tolist(), strict=True)
        return pl.Series([texts[b][s:e] for b, s, e in spans], dtype=pl.String)


def _quoted_facts(facts: pl.DataFrame, people: pl.DataFrame, positions: _Positions) -> pl.DataFrame:
    facts = _with_person(facts, people).sort("person", maintain_order=True)
    block, start, end = (facts[name].to_numpy() for name in ("row", "start", "end"))
    first = positions.token_from(block, start)
    opens, closes = positions.sentence(first)
    opens = np.maximum(opens, start - QUOTE_REACH)
    return facts.select(
        "person",
        "type",
        "value",
        "normalized",
        "probability",
        pl.col("start", "end").cast(pl.Int32),
        sentence=positions.quote(block, opens, np.minimum(closes, end + QUOTE_REACH)),
        sentence_start=opens.astype(np.int32),
        first=first,
        last=positions.token_from(block, end),
    )


def _excerpts(positions: _Positions, anchor: Indexes, wanted: Flags) -> tuple[pl.Series, pl.Series]:
    """The block's text for the ``wanted`` people; of a long block, the part from their first sentence on."""
    text, rows = positions.text, np.flatnonzero(wanted)
    block = text.people.block[rows]
    lengths = np.fromiter(map(len, text.texts), np.int32, len(text.texts))[block]
    start, end = np.zeros(len(anchor), np.int32), lengths.copy()
    long = (lengths > EXCERPT_CHARACTERS) & (np.diff(text.block_tokens)[block] > 0)
    mention = anchor[rows[long]]
    begins = np.maximum(positions.sentence(mention)[0], text.tokens.start[mention] - QUOTE_REACH)
    limit = begins + EXCERPT_CHARACTERS
    cut_start, cut_end = positions.sentence(positions.token_from(block[long], limit) - 1)
    # The excerpt ends with a whole sentence, unless that would leave out its person.
    whole = (cut_end > limit) & (cut_start > text.tokens.start[mention])
    earlier_end = text.tokens.end[positions.token_from(block[long], cut_start) - 1]
    start[rows[long]], end[long] = begins, np.where(whole, earlier_end, np.minimum(cut_end, limit))
    quotes = positions.quote(block, start[rows], end)
    places = pl.Series(np.cumsum(wanted) - 1).set(pl.Series(~wanted), None)
    return quotes.gather(places).alias("text"), pl.Series("text_start", start)


def _link_targets(batch: pl.DataFrame, positions: _Positions, people: int) -> pl.Series:
    """For each person, the target of the first hyperlink that ends where a mention of them does."""
    targets = pl.repeat(None, people, dtype=pl.String, eager=True)
    if "links" not in batch.columns or batch["links"].null_count() == len(batch):
        return targets
    text = positions.text
    links = batch.select("links").with_row_index("row").explode("links").drop_nulls().unnest("links")
    ends = pl.DataFrame(
        {
            "person": text.mentions.person,
            "row": positions.token_block[text.mentions.first].astype(np.uint32),
            "end": text.tokens.end[text.mentions.last - 1].astype(np.int64),
        }
    )
    linked = ends.join(links, on=["row", "end"], maintain_order="left").unique("person", keep="first")
    return targets.scatter(linked["person"], linked["target"])
