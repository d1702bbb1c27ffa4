"""The one kind of error that users are meant to read."""

from __future__ import annotations

from os import PathLike


class InputError(ValueError):
    """Bad input, printed as ``file:line:column: what is wrong; what to do``."""

    def __init__(
        self,
        message: str,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message, file, line, column)
        self.message, self.file, self.line, self.column = message, file, line, column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.message}" if place else self.message
