"""Download a public data set, and convert it where its folder has a converter."""

from __future__ import annotations

import runpy
from argparse import ArgumentParser
from pathlib import Path

from upstream import download

from mln.console import note, run_command

HERE = Path(__file__).parent


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=sorted(script.parent.name for script in HERE.glob("*/prepare.py")))
    parser.add_argument("data", type=Path, help="the folder to fill; downloads go to its raw/")
    arguments = parser.parse_args()
    script = runpy.run_path(str(HERE / arguments.name / "prepare.py"))
    folders = [download(source, arguments.data / "raw" / arguments.name) for source in script["SOURCES"]]
    if "convert" in script:
        script["convert"](*folders, arguments.data)
    else:
        note(f"Downloaded and verified, not converted: see {HERE / arguments.name / 'README.md'}")


if __name__ == "__main__":
    run_command(main)
