"""GUM: download and convert. See README.md."""

from pathlib import Path

from upstream import Source, write_archive

SOURCES = [
    Source(
        "amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316", ("xml", "coref/gum/tsv", "LICENSE.txt")
    ),
]
GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
FOLDERS = {"xml": "xml", "coref_tsv": "coref/gum/tsv"}


def convert(raw: Path, data: Path) -> None:
    members = {
        f"gum/{name}/{file.name}": file
        for name, folder in FOLDERS.items()
        for genre in GENRES
        for file in (raw / folder).glob(f"GUM_{genre}_*")
    }
    write_archive(data / "tagging/gum.tar.xz", {"gum/LICENSE.txt": raw / "LICENSE.txt", **members})
