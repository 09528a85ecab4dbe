"""A site as an archive holds it, now or after an earlier run."""

from collections.abc import Collection, Sequence, Set
from functools import cached_property, lru_cache
from itertools import chain

from nitpicker.application.history.earlier_answers import (
    file_before_refusal,
    is_refused_file,
    page_before_refusal,
)
from nitpicker.application.history.lookup import current_version, starts_of
from nitpicker.domain.archive.file import File, FileLoads
from nitpicker.domain.archive.page import Page, Version, is_error_page
from nitpicker.domain.extraction.content import Content, ContentReader
from nitpicker.domain.fetching.link_health import is_refused
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.urls import host_of


def error_pages_among(archive: Archive, urls: Set[str]) -> set[str]:
    """What an error page links to or loads is not counted as used by it."""
    failing = [url for url in archive.pages.failing() if url in urls] if urls else []
    pages = archive.pages.load(failing, children=False)
    return {url for url, page in pages.items() if is_error_page(page)}


class StoredSite:
    """The SiteState of an archive.

    In the past, a URL that refused us stands as it last answered.
    """

    def __init__(self, archive: Archive, reader: ContentReader, run: int | None = None) -> None:
        self._archive = archive
        self._reader = reader
        self._run = run
        self.starts: Sequence[str] = starts_of(archive)
        self._pages = lru_cache(maxsize=512)(self._page)
        self._files = lru_cache(maxsize=256)(self._file)

    def page(self, url: str) -> Page | None:
        return self._pages(url)

    def row(self, url: str) -> Page | None:
        if self._run is not None:
            return self.page(url)
        page = self._archive.pages.load([url], children=False).get(url)
        return page if page and page.trace.fetched else None

    def file(self, url: str) -> File | None:
        return self._files(url)

    def content(self, url: str) -> Content | None:
        page = self.page(url)
        return page and self._reader.read(
            self._replaced(url) or current_version(self._archive, page)
        )

    def last_good(self, url: str) -> Content | None:
        page = self.page(url)
        if page and (ended := page.trace.last_good_until):
            good = self._archive.history.version_after(url, ended - 1)
            return good and self._reader.read(good)
        return self.content(url) if page and page.is_fine_page else None

    def users(self, urls: Collection[str]) -> dict[str, list[str]]:
        if not urls:
            return {}
        loaders = {url: self._loads.loaders_of(url) for url in urls}
        loading = self._archive.resources.referrers({*urls, *chain(*loaders.values())})
        linking = self._archive.pages.referrers(urls)
        users = {
            url: {*(link.page for link in linking.get(url, ()))}.union(
                *(loading.get(file, ()) for file in (url, *files))
            )
            for url, files in loaders.items()
        }
        left_out = error_pages_among(self._archive, set().union(*users.values()))
        return {url: sorted(rest) for url, pages in users.items() if (rest := pages - left_out)}

    def loaders_of(self, url: str) -> list[str]:
        return self._loads.loaders_of(url)

    @cached_property
    def _loads(self) -> FileLoads:
        return FileLoads(self._archive.files.loads())

    def _page(self, url: str) -> Page | None:
        archive = self._archive
        if self._run is not None and not (
            self._run and archive.history.existed_after(url, self._run)
        ):
            return None
        replaced = self._replaced(url)
        page = replaced.page if replaced else archive.pages.load([url]).get(url)
        return page if page and page.trace.fetched else None

    def _replaced(self, url: str) -> Version | None:
        version = self._archive.history.version_after(url, self._run) if self._run else None
        page = version.page if version else self._run and self._archive.pages.load([url]).get(url)
        if page and self._run and is_refused(page):
            return page_before_refusal(self._archive, url, self._run) or version
        return version

    def _file(self, url: str) -> File | None:
        """Return a file's state. A resource that format 2 has never requested has only its row."""
        files = self._archive.files
        if file := files.load([url], self._run).get(url):
            is_external = host_of(url) not in map(host_of, self.starts)
            if self._run and is_refused_file(file, is_external):
                return file_before_refusal(self._archive, url, self._run, is_external) or file
            return file
        row = None if files.load([url]) else self._archive.resources.load([url]).get(url)
        return File(url, row.answer, inherited=True) if row and row.answer else None
