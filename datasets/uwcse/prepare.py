"""UW-CSE: download and verify only. See README.md."""

from upstream import Source

SOURCES = [
    Source("expressGNN/ExpressGNN", "79789734"),
    Source("HazyResearch/tuffy", "4353759c"),
]
