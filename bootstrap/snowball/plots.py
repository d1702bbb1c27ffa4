"""Plots as SVG files that repeat exactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mln.files import PathArgument, replacing

_STYLE: Any = {
    "svg.hashsalt": "",
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@contextmanager
def figure(path: PathArgument, panels: int = 1) -> Iterator[Sequence[Axes]]:
    """Yield a row of panels to draw on, then write them to ``path``."""
    with rc_context(_STYLE):
        drawing = Figure(figsize=(4.5 * panels, 3.4), layout="constrained")
        yield drawing.subplots(1, panels, squeeze=False)[0]
        with replacing(path) as draft:
            drawing.savefig(draft, format="svg", metadata={"Date": None})
