"""What judging a run needs to know of a site, before the run and after it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import Page
from nitpicker.domain.extraction.content import Content


class SiteState(Protocol):
    """A site's pages and files at one time, by URL."""

    @property
    def starts(self) -> Sequence[str]: ...

    def page(self, url: str) -> Page | None:
        """Return None for a URL that has never been fetched as a page."""

    def row(self, url: str) -> Page | None:
        """The same page, maybe without its links, images and files, which is quicker to read."""

    def file(self, url: str) -> File | None: ...

    def content(self, url: str) -> Content | None: ...

    def last_good(self, url: str) -> Content | None:
        """Return a page's content from when it last answered as it should."""

    def users(self, urls: Collection[str]) -> Mapping[str, Sequence[str]]:
        """Return the pages that link to each URL or load it. Only a latest state knows them."""

    def loaders_of(self, url: str) -> Sequence[str]:
        """Return the stylesheets and manifests through which a file is loaded, in the same way."""
