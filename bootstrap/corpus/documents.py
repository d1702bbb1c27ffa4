"""Files, folders, archives and compression, opened into one stream of documents.

Nothing is unpacked to disk, so the name of an archive's member is only ever a label.
"""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyzstd

from bootstrap.corpus import limits
from bootstrap.corpus.formats import SNIFFED_BYTES, format_by_content, format_by_name, is_wanted
from mln import InputError
from mln.files import PathArgument

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    b"\xfd7zXZ": lzma.open,
    rb"\(\xb5\x2f\xfd": pyzstd.open,
}
DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    pyzstd.ZstdError,
    tarfile.TarError,
    zipfile.BadZipFile,
    NotImplementedError,  # these two are also zipfile's, for a wrong header
    ValueError,
)
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Unreadable(InputError):
    """A fault that spoils one page or file, and no other."""


@dataclass
class Skipped:
    """The pages that could not be read: how many, and the first ``limits.NAMED_SKIPS`` with their causes."""

    count: int = 0
    pages: list[tuple[str, str]] = field(default_factory=list)

    def add(self, error: InputError) -> None:
        self.count += 1
        if len(self.pages) < limits.NAMED_SKIPS:
            self.pages.append(
                (f"{error.file}:{error.line}" if error.line else str(error.file), error.message)
            )

    def __len__(self) -> int:
        return self.count

    def __str__(self) -> str:
        lines = [f"  {name}: {cause}" for name, cause in self.pages]
        if self.count > len(lines):
            lines.append(f"  and {self.count - len(lines):,} more")
        return "\n".join([f"Skipped {self.count:,} that could not be read:", *lines])


@dataclass(frozen=True)
class Document:
    place: str  # where it is, for messages
    name: str  # its path within the input, for ids and sources: the same from any working folder
    format: str
    stream: io.BufferedReader[Any]  # valid until the next document is taken
    named: bool  # given by the user, not found in a folder or archive

    def read(self, limit: int = limits.PAGE_BYTES) -> bytes:
        data = bytearray()
        while chunk := self.stream.read(1 << 20):
            data += chunk
            if len(data) > limit:
                raise Unreadable(f"is larger than the limit of {limit >> 20} MB; split it", self.place)
        return bytes(data)


@dataclass
class _Allowance:
    """The bytes that one file on disk may still expand to, over all its layers."""

    left: int
    place: str


class _Layer(io.RawIOBase):
    """A stream that reports damage as an InputError and draws on its file's allowance."""

    def __init__(self, stream: IO[bytes], place: str, allowance: _Allowance) -> None:
        self.stream, self.place, self.allowance = stream, place, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self.stream.read(len(buffer))
        except DAMAGE as error:
            raise _damaged(error, self.place) from None
        self.allowance.left -= len(data)
        if self.allowance.left < 0:
            raise InputError(
                f"expands to more than {limits.EXPANSION_RATIO} times its size; "
                "if you trust it, unpack it and give the result",
                self.allowance.place,
            )
        buffer[: len(data)] = data
        return len(data)


class _TarMember(tarfile.TarInfo):
    """By itself, tarfile takes a missing or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from error


def list_files(inputs: Sequence[PathArgument]) -> list[Path]:
    """The files that will be read, in order. A file reached twice is read once."""
    return [path for path, _, _ in _find(inputs)]


def documents(inputs: Sequence[PathArgument], skipped: Skipped) -> Iterator[Document]:
    for path, name, named in _find(inputs):
        place = label(str(path))
        try:
            stream = path.open("rb")
        except OSError as error:
            skipped.add(Unreadable(f"cannot be read ({error.strerror}); check its permissions", place))
            continue
        with stream:
            size = path.stat().st_size if path.is_file() else 1 << 50  # a pipe has no size
            allowance = _Allowance(max(limits.EXPANSION_BYTES, limits.EXPANSION_RATIO * size), place)
            yield from _Opener(allowance, skipped).open(stream, place, label(name), named, depth=0)


@dataclass
class _Opener:
    allowance: _Allowance
    skipped: Skipped

    def open(self, raw: IO[bytes], place: str, name: str, named: bool, depth: int) -> Iterator[Document]:
        if depth > limits.NESTING:
            raise InputError(f"is packed more than {limits.NESTING} layers deep; unpack it first", place)
        stream = io.BufferedReader(_Layer(raw, place, self.allowance), SNIFFED_BYTES)
        try:
            head = stream.peek(SNIFFED_BYTES)
        except Unreadable as error:
            if format_by_name(name) not in ("html", "text", "markdown", "wikitext"):
                raise
            self.skipped.add(error)
            return
        for magic, decompress in _DECOMPRESSORS.items():
            if re.match(magic, head):
                with decompress(stream) as inner:
                    yield from self.open(inner, place, name, named, depth + 1)
                return
        kind = format_by_content(name, head)
        try:
            if kind == "tar":
                yield from self._tar(stream, place, depth)
            elif kind == "zip":
                whole = Document(place, name, kind, stream, named)
                on_disk = depth == 0 and raw.seekable()
                yield from self._zip(
                    raw if on_disk else io.BytesIO(whole.read(limits.TABLE_BYTES)), place, depth
                )
            else:
                yield Document(place, name, kind, stream, named)
        except DAMAGE as error:
            raise _damaged(error, place) from None

    def _tar(self, stream: IO[bytes], place: str, depth: int) -> Iterator[Document]:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_TarMember) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # or memory grows with the archive
                name = _member_name(member.name)
                if member.isfile() and is_wanted(name) and (inner := archive.extractfile(member)):
                    yield from self.open(inner, f"{place}/{name}", name, False, depth + 1)
        while stream.read(SNIFFED_BYTES):  # a checksum is only verified at the end of the stream
            pass

    def _zip(self, stream: IO[bytes], place: str, depth: int) -> Iterator[Document]:
        with zipfile.ZipFile(stream) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                name = _member_name(member.filename)
                if not is_wanted(name) or member.is_dir():
                    continue
                with ExitStack() as stack:
                    try:
                        inner = stack.enter_context(archive.open(member))
                    except RuntimeError:
                        cause = "is encrypted or packed by an unusual method; unpack the archive first"
                        raise InputError(cause, f"{place}/{name}") from None
                    yield from self.open(inner, f"{place}/{name}", name, False, depth + 1)


def _find(inputs: Sequence[PathArgument]) -> Iterator[tuple[Path, str, bool]]:
    given = [Path(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    for path in given:
        if not path.exists():
            raise InputError("does not exist; check the path", path)
    seen = set()
    for root in given:
        named = not root.is_dir()
        for path in [root] if named else _walk(root):
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                yield path, path.name if named else path.relative_to(root).as_posix(), named


def _walk(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be listed ({error.strerror}); check its permissions", error.filename)

    for folder, folders, files in os.walk(root, onerror=refuse):
        # A browser saves a page's frames and scripts in "<page>_files".
        companions = {f"{Path(name).stem}_files" for name in files if format_by_name(name) == "html"}
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in companions)
        for name in sorted(files):
            if is_wanted(name) and (path := Path(folder, name)).is_file():
                yield path


def _member_name(name: str) -> str:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    return label("/".join(part for part in parts if part.strip("./")))


def label(name: str) -> str:
    """A name from outside, made safe to print and to store as UTF-8."""
    return _CONTROLS.sub("\ufffd", name)


def _damaged(error: Exception, place: str) -> InputError:
    if isinstance(error, InputError):  # from a layer beneath, which has named the cause
        return error
    return Unreadable(f"is damaged or cut short ({error}); download or copy it again", place)
