"""A report is written beside its place and then renamed, so that nobody sees half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nitpicker.adapters.permissions import inherit_permissions
from nitpicker.domain.errors import NitpickerError


@contextmanager
def atomic_write(output: Path) -> Iterator[Path]:
    """Yield a path to write, in a folder that is the writer's own until it is done."""
    final = Path(os.path.realpath(output))
    try:
        with TemporaryDirectory(prefix=".nitpicker-report-", dir=final.parent) as folder:
            draft = Path(folder, "draft")
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            inherit_permissions(draft, final)
            draft.replace(final)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise NitpickerError(f"cannot write {output}: {cause}") from error
