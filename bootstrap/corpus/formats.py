"""Which format a document has: by its name where that tells, else by how it begins."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from mln.files import decode

SNIFFED_BYTES = 1 << 16

_COMPRESSED = re.compile(r"(\.(gz|bz2|xz|zst|zstd))+$", re.IGNORECASE)
_SUFFIXES = {
    "jsonl": "jsonl ndjson jsonlines json",
    "csv": "csv tsv",
    "xlsx": "xlsx xlsm",
    "parquet": "parquet pq",
    "text": "txt text",
    "markdown": "md markdown",
    "html": "html htm xhtml shtml",
    "wikitext": "wiki wikitext mediawiki",
    "dump": "xml",
    "warc": "warc wet",
    "tar": "tar tgz tbz2 txz",
    "zip": "zip wacz",
    "other": "pdf doc docx rtf odt epub xls ods mht mhtml webarchive 7z rar",
}
_FORMATS = {f".{suffix}": kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_NOT_TEXT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|css|m?js|map|woff2?|[ot]tf|eot|mp[34]|webm|ogg|wav|mov"
    r"|pyc?|sh|ya?ml|toml|ini|cfg|log|bak|tmp|db|mln|cdxj?|idx|exe|download|graphml)$",
    re.IGNORECASE,
)
_OPENINGS = {
    "jsonl": r'\s*(\[\s*)?\{\s*"',
    "dump": r"\s*(<\?xml[^>]*>\s*)?<mediawiki",
    "html": r"(?is)\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|div|p|h1|table)\b",
    "wikitext": r"\s*\{\{",
}


def format_by_name(name: str) -> str | None:
    return _FORMATS.get(PurePosixPath(_COMPRESSED.sub("", name)).suffix.lower())


def format_by_content(name: str, head: bytes) -> str:
    """One of the formats above; "other" is one that is not read."""
    kind = format_by_name(name)
    if head[257:262] == b"ustar":
        return "tar"
    if head.startswith(b"WARC/"):
        return "warc"
    if head.startswith(b"PK\x03\x04") and kind not in ("xlsx", "other"):
        return "zip"
    if kind:
        return kind
    if head.startswith(b"PAR1"):
        return "parquet"
    text = decode(head)
    return next((kind for kind, opening in _OPENINGS.items() if re.match(opening, text)), "text")


def is_wanted(name: str) -> bool:
    """False for what lies beside documents in a folder or archive: images, styles, hidden and lock files."""
    path = PurePosixPath(name)
    # A leading dot hides a file, unless it is a page such as ".38 Special.html".
    hidden = path.name.startswith(".") and format_by_name(name) not in ("html", "wikitext")
    return not (
        hidden
        or path.name.startswith(("._", "~$"))
        or any(folder.startswith(".") or folder == "__MACOSX" for folder in path.parts[:-1])
        or _NOT_TEXT.search(_COMPRESSED.sub("", name))
    )


def title_from_name(name: str) -> str:
    """ "pages/AC%2FDC.html.gz" is titled "AC/DC"."""
    path = PurePosixPath(_COMPRESSED.sub("", name))
    return unquote(path.stem if format_by_name(name) else path.name).replace("_", " ")
