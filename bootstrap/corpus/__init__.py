"""Files, pages and dumps, read into blocks and seeds."""

from bootstrap.corpus.blocks import read_blocks
from bootstrap.corpus.documents import Skipped, list_files
from bootstrap.corpus.records import BLOCK_SCHEMA

__all__ = ["BLOCK_SCHEMA", "Skipped", "list_files", "read_blocks"]
