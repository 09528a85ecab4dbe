"""What an origin's robots.txt allows (RFC 9309)."""

import re

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.page import Answer, is_failure
from nitpicker.domain.fetching.visits import Failed, Fetched, Outcome, Skipped

BLOCKED = "blocked by robots.txt"
PRIVATE_ADDRESS = "private address (--allow-private)"
_PARSED_BYTES = 512 * 1024  # section 2.5 asks for at least 500 KiB

_AGENT_LINE = re.compile(r"^([ \t]*user[- ]?agent\b[ \t]*:?)[ \t]*(\*|[\w-]*).*", re.I | re.M)
# The first word, a name with a version, or the name in "compatible; Name".
_PRODUCT = re.compile(r"^[\w-]+|[\w-]+(?=/\d)|(?<=compatible; )[\w-]+")
_HIGH_OCTET = re.compile(r"%([89a-fA-F][0-9a-fA-F])|[\x80-\xff]")
_OCTET_LETTER = re.compile("[\u0180-\u01ff]")


class Robots:
    """One robots.txt, as it applies to our user agent."""

    def __init__(self, outcome: Outcome, user_agent: str) -> None:
        from protego import Protego  # commands that only read do without it

        self._refusal: Failed | Skipped | None = None
        self.body = b""
        # Unreachable disallows everything. That is a failure, so it removes nothing stored.
        if isinstance(outcome, Failed) and not outcome.error.startswith("redirect"):
            self._refusal = Failed(f"{failure_codes.NO_ROBOTS_TXT}: {outcome.error}")
        elif isinstance(outcome, Fetched) and is_failure(outcome.answer.status):
            self._refusal = Failed(f"{failure_codes.NO_ROBOTS_TXT}: HTTP {outcome.answer.status}")
        elif isinstance(outcome, Fetched) and outcome.answer.is_success:
            self.body = outcome.body[:_PARSED_BYTES]
        self._rules = Protego.parse(_with_our_groups_named(_text_of(self.body), user_agent))

    def refusal(self, url: str) -> Failed | Skipped | None:
        if self._refusal or self._rules.can_fetch(_octets_as_letters(url), "us"):
            return self._refusal
        return Skipped(BLOCKED)

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay("us") or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return [_OCTET_LETTER.sub(_escaped, url) for url in self._rules.sitemaps]


def allows(body: bytes, user_agent: str, url: str) -> bool:
    return Robots(Fetched(Answer(200), body=body), user_agent).refusal(url) is None


def _text_of(body: bytes) -> str:
    text = body.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n").decode("latin-1")
    return _octets_as_letters(text)


def _with_our_groups_named(text: str, user_agent: str) -> str:
    """Rewrite a robots.txt so that Protego finds our groups.

    A product token matches whole, and all groups that match are one. Protego takes a prefix.
    """
    products = set(_PRODUCT.findall(user_agent.lower()))

    def rename(line: re.Match[str]) -> str:
        name = line[2].lower()
        return f"{line[1]} {'us' if name in products else '*' if name == '*' else 'other'}"

    return _AGENT_LINE.sub(rename, text)


def _octets_as_letters(text: str) -> str:
    """Rewrite percent-encoded octets for Protego.

    Paths match by octets. Protego would read them as UTF-8, and so confuse Shift_JIS ones.
    """
    return _HIGH_OCTET.sub(
        lambda found: chr(0x100 + (int(found[1], 16) if found[1] else ord(found[0]))), text
    )


def _escaped(letter: re.Match[str]) -> str:
    return f"%{ord(letter[0]) - 0x100:02X}"
