"""Wikinews: download and verify only. See README.md."""

from upstream import Source

SOURCES = [
    Source("vanatteveldt/wikinews", "347254178bf343f3801aac1d03c41cc09c35decb", ("data",)),
]
