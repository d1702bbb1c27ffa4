"""Any inputs, as one stream of batches of blocks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from bootstrap.corpus.documents import Skipped, Unreadable, documents
from bootstrap.corpus.ids import UniqueIds
from bootstrap.corpus.markup import Page
from bootstrap.corpus.pages import read_pages
from bootstrap.corpus.records import BLOCK_SCHEMA, LINKS, RECORD_FORMATS, read_records
from mln import InputError
from mln.files import PathArgument

_FRAME_BLOCKS = 2000  # a frame for each small page would cost more than parsing it


def read_blocks(
    inputs: Sequence[PathArgument], *, batch_characters: int = 1_000_000, skipped: Skipped | None = None
) -> Iterator[pl.DataFrame]:
    """Stream the blocks of files, folders and archives as frames of ``BLOCK_SCHEMA``.

    A batch ends with the block that brings it to ``batch_characters``. Ids are unique. Pages that cannot
    be read are added to ``skipped``; a broken record, or input with no block at all, is an InputError.
    """
    skipped = Skipped() if skipped is None else skipped
    ids = UniqueIds()
    empty = True
    for batch in _batches(_frames(inputs, skipped), batch_characters):
        empty = False
        yield batch.with_columns(ids.claim(batch["id"]))
    if empty:
        raise nothing_found(
            "holds no text; give JSON Lines or a table with a `text` field, or text, HTML or wiki pages",
            inputs,
            skipped,
        )


def nothing_found(cause: str, inputs: Sequence[PathArgument], skipped: Skipped) -> InputError:
    """The error for input that gave nothing: the first page's fault if there was one, else ``cause``."""
    if skipped.pages:
        place, fault = skipped.pages[0]
        others = f" (and {skipped.count - 1:,} more could not be read)" if skipped.count > 1 else ""
        return InputError(fault + others, place)
    names = [inputs] if isinstance(inputs, str) or not isinstance(inputs, Sequence) else inputs
    return InputError(cause, ", ".join(map(str, names[:3])) + (", ..." if len(names) > 3 else "") or None)


def _frames(inputs: Sequence[PathArgument], skipped: Skipped) -> Iterator[pl.DataFrame]:
    rows = _PageRows()
    for document in documents(inputs, skipped):
        if document.format not in RECORD_FORMATS:
            for name, page in read_pages(document, skipped):
                rows.add(name, page)
                if len(rows.blocks) >= _FRAME_BLOCKS:
                    yield rows.take()
            continue
        if rows.blocks:
            yield rows.take()
        started = False
        try:
            for frame in read_records(document):
                started = True
                yield frame
        except Unreadable as error:
            # A table of something else may lie in a folder, but half a table must not pass for the whole.
            if document.named or started:
                raise
            skipped.add(error)
    if rows.blocks:
        yield rows.take()


class _PageRows:
    """Pages' paragraphs, gathered into a frame."""

    def __init__(self) -> None:
        self.blocks: list[tuple[str, str, str, str | None]] = []
        self.links: list[tuple[int, int, int, str]] = []
        self._name, self._number = "", 0

    def add(self, name: str, page: Page) -> None:
        if name != self._name:  # a long text file arrives as several pages of one name
            self._name, self._number = name, 0
        for paragraph in page.paragraphs:
            self._number += 1
            self.links += [(len(self.blocks), link.start, link.end, link.target) for link in paragraph.links]
            self.blocks.append((f"{name}:{self._number}", paragraph.text, page.source, page.title))

    def take(self) -> pl.DataFrame:
        blocks = pl.DataFrame(
            self.blocks, dict.fromkeys(["id", "text", "source", "title"], pl.String), orient="row"
        )
        schema = {"row": pl.UInt32, "start": pl.Int64, "end": pl.Int64, "target": pl.String}
        links = pl.DataFrame(self.links, schema, orient="row")
        self.blocks, self.links = [], []
        by_row = links.group_by("row").agg(links=pl.struct("start", "end", "target"))
        return (
            blocks.with_row_index("row")
            .join(by_row, on="row", how="left", maintain_order="left")
            .with_columns(pl.col("links").cast(LINKS), person=pl.lit(None, pl.String))
            .select(BLOCK_SCHEMA.names())
        )


def _batches(frames: Iterable[pl.DataFrame], characters: int) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    room = characters
    for frame in frames:
        ends = frame["text"].str.len_chars().cast(pl.Int64).cum_sum().to_numpy()
        start = used = 0
        while (last := int(ends.searchsorted(used + max(room, 1)))) < len(ends):
            yield pl.concat([*held, frame[start : last + 1]]).rechunk()
            held, room, start, used = [], characters, last + 1, ends[last]
        if start < len(ends):
            held.append(frame[start:])
            room -= ends[-1] - used
    if held:
        yield pl.concat(held).rechunk()
