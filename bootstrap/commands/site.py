"""``biosnowball site``"""

from pathlib import Path
from typing import Annotated

import typer

SummaryFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder written by `summarize`.")]


def site(folder: SummaryFolder) -> None:
    """Make a page for each person, with an index and search, in DIR/site. It opens from disk."""
    from bootstrap.profiles.site import build_site
    from mln.console import note

    index, people = build_site(folder)
    note(f"Wrote pages for {people:,} people. Open {index.resolve().as_uri()}")
