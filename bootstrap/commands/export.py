"""``biosnowball export``"""

from pathlib import Path
from typing import Annotated

import typer

from bootstrap.commands.site import SummaryFolder


def export(
    folder: SummaryFolder,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The folder to write to; by default DIR/export.")
    ] = None,
    formats: Annotated[
        str, typer.Option("--format", help="Which files to write, separated by commas.")
    ] = "facts,people,graphml,mediawiki",
) -> None:
    """Write the profiles as CSV sheets, a GraphML graph of relatives, and XML that MediaWiki imports.

    Mark rows of facts.csv right or wrong, and give it to `summarize --corrections` or `train --seeds`.
    """
    from bootstrap.profiles.exports import export_profiles
    from mln.console import note, progress

    with progress("Exporting"):
        paths = export_profiles(folder, output, [name.strip().lower() for name in formats.split(",")])
    note(f"Wrote {', '.join(path.name for path in paths)} to {paths[0].parent}")
