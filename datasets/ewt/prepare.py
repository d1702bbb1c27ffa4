"""English Web Treebank: download and convert. See README.md."""

from pathlib import Path

from upstream import Source, write_archive

SOURCES = [
    Source(
        "UniversalDependencies/UD_English-EWT",
        "15d613d8447b3478787d4c278730a1e48a945efb",
        ("en_ewt-ud-*.conllu", "README.md", "LICENSE.txt"),
    ),
]


def convert(raw: Path, data: Path) -> None:
    names = ["README.md", "LICENSE.txt", *(f"en_ewt-ud-{part}.conllu" for part in ("train", "dev", "test"))]
    write_archive(
        data / "tagging/ud-english-ewt.tar.xz", {f"ud-english-ewt/{name}": raw / name for name in names}
    )
