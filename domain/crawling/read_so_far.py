"""The evidence on which a run judges the URLs that it has held back."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from nitpicker.domain.archive.page import Page
from nitpicker.domain.extraction.content import Content


class ReadSoFar(Protocol):
    """The pages that a run has read.

    Only what this run has finished counts, so that the archive's past has no say.
    """

    def has(self, url: str) -> bool: ...

    def page(self, url: str) -> Page | None: ...

    def content(self, url: str) -> Content | None: ...

    def sources(self, url: str) -> Mapping[str, str]:
        """Return the pages that link to a URL, each with its shortest link text."""


class Ruling(NamedTuple):
    """Which held URLs are read next, and why others are left out.

    A URL that is in neither part waits until the ones to read have been read.
    """

    to_read: list[str]
    reasons: dict[str, str]  # why each of the others is left out, unless more evidence comes


def end_of(url: str, site: ReadSoFar) -> Page | None:
    page = site.page(url)
    return site.page(page.redirect.destination) if page and page.redirect else page
