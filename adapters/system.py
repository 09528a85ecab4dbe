"""The machine's clock and name resolver."""

from collections.abc import Sequence
from datetime import UTC, datetime

import anyio


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)


class SystemResolver:
    async def addresses(self, host: str) -> Sequence[str]:
        try:
            return [entry[4][0] for entry in await anyio.getaddrinfo(host, None)]
        except (OSError, UnicodeError):
            return []
