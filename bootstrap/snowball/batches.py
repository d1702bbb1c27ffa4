"""Tagged batches of blocks, and the files that keep them from round to round."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
import polars as pl

from bootstrap.joint.columns import Indexes
from bootstrap.snowball.knowledge import identity_of
from bootstrap.snowball.values import for_distinct
from bootstrap.text import annotate
from bootstrap.text.annotations import Annotations
from bootstrap.text.names import same_person, without_qualifier

# A saved batch travels as bytes, since a cluster's workers may share no disk.
BatchFiles = Mapping[str, bytes]
_BLOCKS, _PEOPLE, _TEXT = "blocks.parquet", "people.parquet", "text.npz"


@dataclass(frozen=True)
class Batch:
    # A row for each block: id, document, links, and bio (whether it is its subject's biography, or null).
    blocks: pl.DataFrame
    # A row for each person of ``text``: block, identity, and subject (whether the block's page is about
    # them; null where it is not known to be about anyone).
    people: pl.DataFrame
    text: Annotations

    def take(self, blocks: Indexes) -> Batch:
        """Some blocks, given in ascending order."""
        people = self.people.filter(np.isin(self.text.people.block, blocks))
        text = self.text.take(blocks)
        return Batch(self.blocks[blocks], people.with_columns(block=text.people.block), text)

    @classmethod
    def joined(cls, batches: Sequence[Batch]) -> Batch:
        """Many small batches as one, since each costs training a pass over the whole vocabulary."""
        text = _concatenate([batch.text for batch in batches])
        people = pl.concat(batch.people for batch in batches).with_columns(block=text.people.block)
        return cls(pl.concat(batch.blocks for batch in batches), people, text)

    def to_files(self) -> dict[str, bytes]:
        blocks, people = BytesIO(), BytesIO()
        self.blocks.write_parquet(blocks)
        self.people.write_parquet(people)
        with TemporaryDirectory() as folder:
            self.text.save(text := Path(folder) / _TEXT)
            return {_BLOCKS: blocks.getvalue(), _PEOPLE: people.getvalue(), _TEXT: text.read_bytes()}

    @classmethod
    def from_files(cls, files: BatchFiles) -> Batch:
        text = Annotations.load(cast(Any, BytesIO(files[_TEXT])))
        return cls(pl.read_parquet(files[_BLOCKS]), pl.read_parquet(files[_PEOPLE]), text)


def read_batch_files(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in (_BLOCKS, _PEOPLE, _TEXT)}


def _concatenate(parts: Sequence[Annotations]) -> Annotations:
    """Tagging a few chosen blocks again is as quick as merging their vocabularies, and gives the same."""
    texts: list[str] = []
    persons: dict[int, str] = {}
    for part in parts:
        given = np.flatnonzero(part.people.given)
        persons |= {len(texts) + part.people.block[person]: part.people.name[person] for person in given}
        texts += part.texts
    return annotate(texts, [persons.get(block) for block in range(len(texts))])


def people_of(text: Annotations) -> pl.DataFrame:
    names = pl.Series(text.people.name, dtype=pl.String)
    columns = {"block": text.people.block, "name": names, "given": text.people.given}
    return pl.DataFrame(columns).with_columns(identity=for_distinct(names, identity_of))


def with_documents(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Add each block's ``document``, and ``bio`` for the block that opens a page."""
    document, previous = pl.col("document"), None
    for frame in frames:
        frame = frame.with_columns(document=pl.coalesce("title", "source", "id"))
        opens = document.ne_missing(document.shift(fill_value=previous))
        yield frame.with_columns(bio=pl.when(opens & pl.coalesce("title", "source").is_not_null()).then(True))
        previous = frame["document"][-1] if len(frame) else previous


def tag_to_files(seeds: Collection[str], blocks: pl.DataFrame) -> BatchFiles:
    batch = tag_batch(blocks, seeds)
    return batch.take(np.unique(batch.text.people.block)).to_files()  # a block without people teaches nothing


def tag_batch(blocks: pl.DataFrame, seeds: Collection[str]) -> Batch:
    """Tag blocks, and let each page's title say who "Einstein" is, and who "he" is on a seed's page."""
    titles = for_distinct(blocks["document"], identity_of)
    seed_title = pl.when(titles.is_in(list(seeds))).then(for_distinct(blocks["document"], without_qualifier))
    persons = blocks.select(pl.coalesce("person", seed_title)).to_series()
    text = annotate(blocks["text"].to_list(), persons.to_list())
    people = people_of(text)
    people = people.with_columns(
        document=blocks["document"].gather(people["block"]), title=titles.gather(people["block"])
    )
    names, fits, subject = pl.col("name"), pl.col("fits"), pl.col("subject")
    shares_a_word = pl.col("identity").str.split(" ").list.set_intersection(pl.col("title").str.split(" "))
    pairs = people.filter(shares_a_word.list.len() > 0).select("name", "document").unique()
    pairs = pairs.with_columns(
        fits=pl.Series([same_person(*pair) for pair in pairs.iter_rows()], dtype=pl.Boolean)
    )
    # "Einstein" alone does not make "Einstein ring" a person, and a relative may share the family name.
    in_full = fits & (names.str.contains(" ") | (pl.col("identity") == pl.col("title")))
    people = (
        people.join(pairs, on=["name", "document"], how="left", maintain_order="left")
        .with_columns(fits.fill_null(False))
        .with_columns(subject=fits & in_full.any().over("document"))
        .with_columns(subject=subject & (subject.cum_sum().over("block") == 1))
        .with_columns(
            subject=pl.when(pl.col("given").any().over("block"))
            .then(fits & pl.col("given"))
            .otherwise(subject)
        )
        .select(
            "block",
            identity=pl.when(subject).then("title").otherwise("identity"),
            subject=pl.when(subject.any().over("document")).then(subject),
        )
    )
    return Batch(blocks.select("id", "document", "links", "bio"), people, text)
