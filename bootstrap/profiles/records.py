"""people.jsonl and its manifest, as `site` and `export` read them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from bootstrap.fact_types import FactTypes
from bootstrap.text.names import fold
from mln import InputError
from mln.files import PathArgument, read_text

FORMAT_VERSION = 1
BIOGRAPHICAL = 0.5  # the least probability of a block in a biography
PEOPLE, MANIFEST = PROFILE_FILES = ("people.jsonl", "profiles.json")

_NOT_PLAIN = re.compile(r"[^a-z0-9]+")


class _Version(BaseModel):
    format_version: int = FORMAT_VERSION


class Rejected(BaseModel):
    """A fact that the user marked wrong."""

    person: str
    type: str
    value: str
    block: str | None


class Manifest(_Version):
    fact_types: FactTypes
    rejected: list[Rejected] = []


@dataclass(frozen=True, slots=True)
class Source:
    """A mention of a fact. Offsets count characters of the block."""

    block: str
    source: str | None
    title: str | None
    start: int
    end: int
    probability: float
    sentence: str
    sentence_start: int


@dataclass(frozen=True, slots=True)
class Fact:
    type: str
    value: str
    normalized: str | None
    probability: float
    conflict: bool  # another value of a single-valued type is stated too
    inferred: bool  # guessed from the biography's words, and not stated in it
    reviewed: bool  # marked right or added by the user
    sources: list[Source]  # likeliest first


@dataclass(frozen=True, slots=True)
class Passage:
    """A block of a biography or, from ``start`` on, part of a very long one."""

    block: str
    source: str | None
    title: str | None
    text: str
    start: int
    probability: float


@dataclass(frozen=True, slots=True)
class Person:
    id: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,99}$")]  # it names a file
    name: str
    aliases: list[str]
    facts: list[Fact]
    biography: list[Passage]  # best first
    blocks: list[str]


_PERSON = TypeAdapter(Person)


def slug(name: str) -> str:
    """The Latin letters and digits of a name, for a file's name."""
    return _NOT_PLAIN.sub("-", fold(name))[:60].strip("-") or "person"


def read_manifest(folder: PathArgument) -> Manifest:
    path = Path(folder) / MANIFEST
    if not (path.is_file() and path.with_name(PEOPLE).is_file()):
        raise InputError(f"has no {PEOPLE} and {MANIFEST}; name a folder written by `summarize`", folder)
    text = read_text(path)
    try:
        version = _Version.model_validate_json(text).format_version
        if version > FORMAT_VERSION:
            cause = f"has format version {version}, and this release reads up to {FORMAT_VERSION}"
            raise InputError(f"{cause}; upgrade biosnowball", path)
        return Manifest.model_validate_json(text)
    except ValidationError as error:
        raise InputError("is damaged; run `summarize` again", path) from error


def read_people(folder: PathArgument) -> Iterator[Person]:
    """Stream the profiles that ``summarize`` wrote to a folder."""
    path = Path(folder) / PEOPLE
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield _PERSON.validate_json(line)
            except ValidationError as error:
                fault = error.errors()[0]
                cause = ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
                raise InputError(
                    f"{cause}; correct the line or run `summarize` again", path, number
                ) from None
