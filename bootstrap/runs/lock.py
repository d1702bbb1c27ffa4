"""One run at a time in a folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mln import InputError

LOCK = ".lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder and hold it. The lock is the operating system's, so it ends with a killed run.

    The lock's file is removed afterwards, and so is a new folder that was left empty.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError("is a file; name a folder to write to", folder)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            "another run is writing here; wait for it or choose another folder", folder
        ) from None
    try:
        yield
    finally:
        with suppress(PermissionError):  # on Windows, releasing is what removes it
            (folder / LOCK).unlink(missing_ok=True)
        lock.release()
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
