"""How much of a site a run has read, and why not the rest."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple


class Obstacle(StrEnum):
    """What kept a run from a page. Any other cause is an HTTP status, as in `403`."""

    ROBOTS = "robots.txt"
    CHALLENGE = "challenge"
    NO_ANSWER = "no answer"
    MAX_PAGES = "max-pages"
    MAX_DEPTH = "max-depth"
    MAX_URL_LENGTH = "max-url-length"
    BEYOND_LIMIT = "beyond a limit"  # only pages that a limit kept out lead to it
    LEFT_OUT = "left out"  # these three are said only of a start URL
    OFF_SITE = "off site"
    NO_PAGE = "no page"


class Reach(NamedTuple):
    """How much of its site a run has read.

    `read` counts the pages that answered, and `missed` the others by cause, the commonest first.
    `starts` has the cause for each start URL that gave no page.
    """

    read: int
    missed: Mapping[str, int] = {}
    starts: Mapping[str, str] = {}

    @property
    def unread(self) -> int:
        return sum(self.missed.values())

    @property
    def misses_a_real_share(self) -> bool:
        """Whether a tenth of the site is unread.

        One or two closed pages are usual even on a small one.
        """
        unread, known = self.unread, self.read + self.unread
        return unread * 10 >= known and (unread >= 3 or unread * 4 > known)
