"""Light readings of many pages at once, for reports and queries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Referrer(NamedTuple):
    """A link as seen from its target. `url` is the one that it names, which may redirect."""

    page: str
    text: str
    url: str


class ListedPage(NamedTuple):
    """A row of the index of all URLs.

    A document is one of the site's own HTML pages that the site reaches, of any status.
    """

    url: str
    status: int | None
    title: str | None
    is_document: bool


class Uses(NamedTuple):
    """The URLs that each page links to, loads, and refers to, in the order of its document."""

    links: Mapping[str, Sequence[str]]
    resources: Mapping[str, Sequence[str]]
    references: Mapping[str, Sequence[str]]
