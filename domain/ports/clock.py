"""What the core needs to know the time."""

from datetime import datetime
from typing import Protocol


class Clock(Protocol):
    """Tells the time, so that a test or an embedder can set it."""

    def now(self) -> datetime:
        """Return the time, with a time zone."""
