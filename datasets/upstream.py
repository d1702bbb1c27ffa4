"""What the data sets' scripts share: a download pinned to a commit, and writing the converted files."""

from __future__ import annotations

import json
import subprocess
import tarfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from bootstrap.corpus.output import writing_lines
from mln import InputError
from mln.console import note
from mln.files import replacing

Record = dict[str, Any]


class Source(NamedTuple):
    repository: str  # owner/name
    commit: str
    paths: tuple[str, ...] = ("*",)  # files, folders or patterns, from the repository's root


def download(source: Source, folder: Path, host: str = "https://github.com") -> Path:
    """Fetch only the named paths. Git checks each file against the commit's hash, which is the checksum."""
    clone = folder / source.repository.replace("/", "+")

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=False)
        if done.returncode:
            raise InputError(f"{done.stderr.strip()}; check the network and the source", source.repository)
        return done.stdout

    if not (clone / ".git").is_dir():
        options = ("--filter=blob:none", "--no-checkout", "--config=core.autocrlf=false")
        git("clone", *options, f"{host}/{source.repository}", str(clone))
    git("-C", str(clone), "sparse-checkout", "set", "--no-cone", *(f"/{path}" for path in source.paths))
    git("-C", str(clone), "checkout", "--detach", source.commit)
    if git("-C", str(clone), "status", "--porcelain"):
        raise InputError(f"differs from commit {source.commit}; delete the folder and run again", clone)
    for path in source.paths:
        if not any(clone.glob(path)):
            raise InputError(f"has no {path} at commit {source.commit}; correct the source", clone)
    note(f"{clone} is at {source.commit}")
    return clone


def write_records(path: Path, records: Iterable[Record]) -> None:
    count = 0
    with writing_lines(path) as output:
        try:
            for record in records:
                output.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
                count += 1
        except KeyError as error:
            raise InputError(f"the download has no field {error}; correct the converter", path) from None
        if not count:
            raise InputError("the download is not in the form expected; correct the converter", path)
    note(f"Wrote {count:,} records to {path}")


def write_archive(path: Path, members: Mapping[str, Path]) -> None:
    with replacing(path) as draft, tarfile.open(draft, "w:xz") as archive:
        for name, file in sorted(members.items()):
            member = tarfile.TarInfo(name)
            member.size = file.stat().st_size
            with file.open("rb") as content:
                archive.addfile(member, content)
    note(f"Wrote {len(members):,} files to {path}")
