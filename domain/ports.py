"""What the core needs from the network and the machine. Storage is in `storage.py`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from nitpicker.domain.visits import Request, Response, Unread, Visit, VisitResult


class Fetcher(Protocol):
    async def fetch(self, request: Request) -> Response:
        """Send one request and return any answer. Raise FetchError if none comes whole."""


class Visitor(Protocol):
    async def visit(self, visit: Visit) -> VisitResult | Unread:
        """Request one URL and read it. A failure of that URL is a result, not an exception."""


class Resolver(Protocol):
    async def addresses(self, host: str) -> Sequence[str]:
        """Return the IP addresses of a host name, or none if it does not resolve."""


class Clock(Protocol):
    def now(self) -> datetime:
        """Return the time, with a time zone."""
