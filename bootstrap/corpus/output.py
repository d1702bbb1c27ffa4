"""Writing JSON Lines files."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from mln.files import PathArgument, replacing


@contextmanager
def writing_lines(path: PathArgument) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all, compressed if its name ends in ``.gz``."""
    with replacing(path) as draft, draft.open("wb") as output:
        if Path(path).suffix == ".gz":
            # Without a name or a time in the header, equal content gives equal files.
            with gzip.GzipFile("", "wb", 6, output, mtime=0) as compressed:
                yield cast(IO[bytes], compressed)
        else:
            yield output
