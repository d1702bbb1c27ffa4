"""Reading text as people save it, and writing files that are whole or absent."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mln.errors import InputError

PathArgument = str | os.PathLike[str]


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    encodings = ["utf-8", "cp1252", "latin-1"]
    return (UnicodeDammit(data, user_encodings=encodings).unicode_markup or "") if data else ""


def read_text(path: PathArgument) -> str:
    """A whole text file, its line ends turned into ``\\n``."""
    try:
        return decode(Path(path).read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path", path) from error


@contextmanager
def replacing(path: PathArgument) -> Iterator[Path]:
    """Yield a draft's path; the draft takes the place of ``path`` only if the block succeeds."""
    if Path(path).is_char_device() or Path(path).is_fifo():
        yield Path(path)
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathArgument, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def refuse_overwrite(outputs: Iterable[PathArgument], inputs: Iterable[PathArgument]) -> None:
    """Stop before an output would replace an input."""
    read = {Path(path).resolve() for path in inputs}
    for output in outputs:
        if Path(output).resolve() in read:
            raise InputError("is an input and would be overwritten; choose another output", output)
