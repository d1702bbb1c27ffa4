"""Short names for inputs and settings, by which saved work is known to be still valid."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from uuid import uuid4

import cloudpickle
import numpy as np
import polars as pl
from pydantic import BaseModel

import bootstrap
import mln


class Unpicklable(mln.InputError):
    """Something holds what cannot leave this process, such as an open file."""


def fingerprint(*parts: object) -> str:
    """A digest of the parts' contents and of this release, the same in every process.

    A part may be a number, text, bytes, an array, a frame, a settings record, a function, a ``Path`` (its
    bytes count, not its name), or a list, tuple or mapping of parts. What cannot be read twice or
    serialised, such as a pipe, matches nothing.

    >>> fingerprint("a", {"seed": 1}) == fingerprint("a", {"seed": 1}) != fingerprint("a", {"seed": 2})
    True
    """
    return _digest((release_fingerprint(), parts))


@cache
def release_fingerprint() -> str:
    """The code and the tagger themselves, since a checkout changes without a new version number."""
    roots = [Path(package.__file__ or "").parent for package in (mln, bootstrap)]
    patterns = "**/*.py", "assets/*.npz"
    return _digest([sorted(root.glob(pattern)) for root in roots for pattern in patterns])


def pickled(value: object) -> bytes:
    """For sending to workers and for hashing; never for files."""
    try:
        return cloudpickle.dumps(value)
    except Exception as error:  # an object may refuse with any exception
        raise Unpicklable(
            f"your --evidence cannot be sent to workers ({error}); create that object inside the function"
        ) from error


def _digest(value: object) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(len(piece).to_bytes(8) + piece)
    return digest.hexdigest()[:32]


def _pieces(value: object) -> Iterator[bytes]:
    yield type(value).__name__.encode() if not isinstance(value, Path) else b"Path"
    match value:
        case None | int() | float():
            yield repr(value).encode()
        case str():
            yield value.encode(errors="surrogatepass")
        case bytes():
            yield value
        case np.ndarray():
            yield from (f"{value.dtype}{value.shape}".encode(), value.tobytes())
        case pl.DataFrame():
            yield from _pieces([pl.__version__, str(value.schema), value.hash_rows().to_numpy()])
        case BaseModel():
            yield value.model_dump_json().encode()
        case Path():
            yield _file_digest(value) if value.is_file() else uuid4().bytes
        case Mapping():
            yield from _pieces(list(value.items()))
        case list() | tuple():
            yield repr(len(value)).encode()
            for part in value:
                yield from _pieces(part)
        case _:
            yield from _object_pieces(value)


def _object_pieces(value: object) -> Iterator[bytes]:
    try:
        yield pickled(value)
    except Unpicklable:
        yield uuid4().bytes
    # A function that can be imported is pickled as its name alone.
    if inspect.isfunction(value) and (source := Path(value.__code__.co_filename)).is_file():
        yield _file_digest(source)


def _file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
