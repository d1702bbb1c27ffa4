"""Cora: download and verify only. See README.md."""

from upstream import Source

SOURCES = [
    Source("expressGNN/ExpressGNN", "79789734"),
]
