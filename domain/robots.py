"""What an origin's robots.txt allows (RFC 9309)."""

from protego import Protego

from nitpicker.domain.page import is_failure
from nitpicker.domain.visits import Failed, Fetched, Outcome, Skipped

BLOCKED = "blocked by robots.txt"
PRIVATE_ADDRESS = "private address (--allow-private)"
_PARSED_BYTES = 512 * 1024  # section 2.5 asks for at least 500 KiB


class Robots:
    def __init__(self, outcome: Outcome, user_agent: str) -> None:
        self._agent = user_agent
        self._refusal: Failed | Skipped | None = None
        text = ""
        # Unreachable disallows everything. That is a failure, so it removes nothing stored.
        if isinstance(outcome, Failed) and not outcome.error.startswith("redirect"):
            self._refusal = Failed(f"robots.txt is unreachable: {outcome.error}")
        elif isinstance(outcome, Fetched) and is_failure(outcome.answer.status):
            self._refusal = Failed(f"robots.txt is unreachable: HTTP {outcome.answer.status}")
        elif isinstance(outcome, Fetched) and outcome.answer.is_success:
            text = outcome.body[:_PARSED_BYTES].decode("utf-8-sig", errors="replace")
        self._rules = Protego.parse(text)

    def refusal(self, url: str) -> Failed | Skipped | None:
        if self._refusal or self._rules.can_fetch(url, self._agent):
            return self._refusal
        return Skipped(BLOCKED)

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay(self._agent) or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)
