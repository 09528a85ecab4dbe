"""A stored site, as it would be at the address of another copy."""

from collections.abc import Collection, Sequence

from nitpicker.application.history.site_state import StoredSite
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import Page
from nitpicker.domain.changes.same_site import Move
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.ports.storage import Archive


class MovedSite:
    """Implements SiteState."""

    def __init__(self, archive: Archive, site: StoredSite, move: Move) -> None:
        self._site = site
        self._move = move
        self.starts = [move.text(url) for url in site.starts]
        # A row for the other copy, which is an outside link here, gives way to the site's own.
        rows = [
            (p.is_target or not p.is_external, p.url) for p in archive.pages.scan(children=False)
        ]
        rows += ((not row.is_external, row.url) for row in archive.resources.resources())
        rows += (
            (True, url) for url in archive.files.changed_since(-1) if url.endswith("/robots.txt")
        )
        self._stored = {move.text(url): url for _, url in sorted(rows)}

    @property
    def urls(self) -> Collection[str]:
        return self._stored

    def page(self, url: str) -> Page | None:
        page = self._site.page(self._stored.get(url, url))
        return page and self._move.page(page)

    def file(self, url: str) -> File | None:
        file = self._site.file(self._stored.get(url, url))
        return file and self._move.file(file)

    def content(self, url: str) -> Content | None:
        content = self._site.content(self._stored.get(url, url))
        return content and self._move.content(content)

    def last_good(self, url: str) -> Content | None:
        content = self._site.last_good(self._stored.get(url, url))
        return content and self._move.content(content)

    def users(self, urls: Collection[str]) -> dict[str, list[str]]:
        found = self._site.users([self._stored.get(url, url) for url in urls])
        return {self._move.text(url): list(map(self._move.text, found[url])) for url in found}

    def loaders_of(self, url: str) -> Sequence[str]:
        return list(map(self._move.text, self._site.loaders_of(self._stored.get(url, url))))
