"""The machine's clock and name resolver."""

import socket
from collections.abc import Sequence
from datetime import UTC, datetime

import anyio


class SystemClock:
    """The Clock that is used unless an embedder gives one."""

    def now(self) -> datetime:
        return datetime.now(UTC)


class SystemResolver:
    """Looks host names up as the operating system does."""

    async def addresses(self, host: str) -> Sequence[str]:
        try:
            found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            return []
        return [entry[4][0] for entry in found]
