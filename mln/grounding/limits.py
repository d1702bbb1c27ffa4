"""Refusing a ground network that would not fit in memory, before it is built."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from mln.errors import InputError
from mln.language.syntax import Place

BYTES_PER_ROW = 200  # A grounding's peak share of the joins, the graph and an inference method's arrays.
MAX_ROWS = 200_000_000  # Beyond this the edges of a graph could outgrow int32.
DEFAULT_MEMORY = 8 << 30  # Assumed where the system does not say.


class TooLarge(InputError):
    """A ground network past :func:`row_limit`."""

    def __init__(self, size: float, limit: float, subject: str, unit: str, place: Place) -> None:
        count = f"{size:,.0f}" if size < 1e18 else "over 10^18"
        problem = f"{subject} needs {count} {unit}, and there is memory for {limit:,.0f}"
        super().__init__(
            f"{problem}; narrow it with an evidence atom or a `where`, or split the data", *place
        )
        self.size, self.args = size, (size, limit, subject, unit, place)

    def with_limit(self, limit: float) -> TooLarge:
        return TooLarge(self.size, limit, *self.args[2:])


@cache
def row_limit() -> int:
    """The most atoms, groundings or table entries that this process's memory can hold."""
    limits = [DEFAULT_MEMORY]
    if sys.platform != "win32":
        import resource

        address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
        limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
        limits += [address_space] * (address_space > 0)
    for path in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text(encoding="ascii")))
    return min(MAX_ROWS, min(limits) // BYTES_PER_ROW)


def require_room(size: float, limit: float, subject: str, unit: str, place: Place) -> None:
    if size > limit:
        raise TooLarge(size, limit, subject, unit, place)
