"""Remembers how the last job on an archive ended, even if that job could not write the archive."""

from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Protocol

from nitpicker.domain.archive.job_records import FailedJob


class RunningJob(Protocol):
    """A job that the log has begun, and that is to say how it ended."""

    def end(self, error: str | None) -> None: ...


class JobLog(Protocol):
    """Knows of each archive whether its last job failed."""

    def running(self, archive: Path, now: datetime) -> AbstractContextManager[RunningJob]:
        """Log a job for the length of the block.

        A job that leaves this without an `end` counts as stopped.
        """

    def last_failure(self, archive: Path) -> FailedJob | None:
        """Return the last job that is over, unless it went well. It never holds up a job."""
