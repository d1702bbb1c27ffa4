"""Biographical Directory of the US Congress: download and verify only. See README.md."""

from upstream import Source

SOURCES = [
    Source("declanrjb/congress-bioguide", "884d69a13f2466ad34c0477a2aac9fc4bbe41735", ("data/raw",)),
]
