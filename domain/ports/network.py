"""What the core needs from the network."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from nitpicker.domain.fetching.visits import Request, Response, Unread, Visit, VisitResult

# Gives the only IP addresses at which a URL may be requested, or raises FetchError.
Destinations = Callable[[str], Awaitable[Sequence[str]]]


class Fetcher(Protocol):
    """Sends one request, and follows no redirect. It raises FetchError if no answer comes."""

    async def fetch(self, request: Request) -> Response:
        """Send one request and return any answer. Raise FetchError if none comes whole."""


class Visitor(Protocol):
    """Turns one request into one result, without the archive."""

    async def visit(self, visit: Visit) -> VisitResult | Unread:
        """Request one URL and read it. A failure of that URL is a result, not an exception."""


class Resolver(Protocol):
    """Looks up the addresses of a host name."""

    async def addresses(self, host: str) -> Sequence[str]:
        """Return the IP addresses of a host name, or none if it does not resolve."""
