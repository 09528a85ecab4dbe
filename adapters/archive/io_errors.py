"""Turns the operating system's errors into ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nitpicker.domain.errors import ArchiveError


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise ArchiveError(f"cannot {action} {path}: {cause}") from error
