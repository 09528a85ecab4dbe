"""A job of a site file that did not end well."""

from datetime import datetime
from typing import NamedTuple


class FailedJob(NamedTuple):
    """One that was stopped has no `error`."""

    started: datetime
    error: str | None = None
