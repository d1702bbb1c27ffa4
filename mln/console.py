"""What the commands share: one-line errors, notes and progress on standard error."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mln.errors import InputError


def run_command(command: Callable[[], object]) -> None:
    """Run a command line, turning bad input and failing disks into one message and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Results are files, whatever the locale.
    try:
        command()
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(str(InputError(f"{error.strerror or error}; fix that and run again", error.filename)))


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(activity: str) -> Iterator[Callable[[str], None]]:
    """Show a spinner on a terminal; the yielded function updates the detail beside it."""
    if not sys.stderr.isatty():
        yield lambda detail: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(activity)) as status:
        yield lambda detail: status.update(Text(f"{activity}: {detail}"))
