"""RC (relational classification): download and verify only. See README.md."""

from upstream import Source

SOURCES = [
    Source("HazyResearch/tuffy", "4353759c"),
]
