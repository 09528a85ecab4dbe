"""Reads from an archive what a relaunch compares."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from sys import maxsize

from nitpicker.application.history.lookup import run_numbers, version_after
from nitpicker.domain.archive.page import Page, Snapshot, State
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.fetching.link_health import is_refused
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.relaunch.corpus import Corpus
from nitpicker.domain.relaunch.main_text import MainText, SiteFrame, read_main_text
from nitpicker.domain.relaunch.sites import UNREAD, UrlAnswer, stop_of

_ROWS_AT_A_TIME = 500
_PAGES_IN_A_SAMPLE = 100


class StoredTexts:
    """The texts of some or all of an archive's pages."""

    def __init__(self, archive: Archive, reader: PageReader) -> None:
        self._archive, self._reader = archive, reader
        self._runs: dict[str, int] = {}  # of the pages that are read as an earlier run left them
        self.stops: dict[str, UrlAnswer] = {}
        self.pages: list[str] = []  # the HTML pages that were read in full

    def take(self, rows: Iterator[Page], run: int | None = None) -> None:
        while pages := list(islice(rows, _ROWS_AT_A_TIME)):
            others = [page.url for page in pages if page.answer and not page.answer.is_html]
            files = self._archive.files.load(others, run) if others else {}
            for page in pages:
                digest = files[page.url].digest if page.url in files else None
                if (stop := stop_of(page, digest)) is not UNREAD:
                    self.stops[page.url] = stop
                if page.is_fine_page and page.has_snapshot:
                    self.pages.append(page.url)

    def sample(self) -> Iterator[MainText]:
        step = len(self.pages) // _PAGES_IN_A_SAMPLE + 1
        return map(self._text, sorted(self.pages)[::step])

    def corpus(self, frame: SiteFrame, advance: Callable[[str], object] = len) -> Corpus:
        corpus = Corpus(frame, self._text)
        for url in sorted(self.pages):
            corpus.add(url)
            advance(url)
        return corpus

    def _text(self, url: str) -> MainText:
        snapshot: Snapshot | None
        if url in self._runs:
            snapshot = version_after(self._archive, url, self._runs[url]).snapshot
        else:
            snapshot = self._archive.pages.snapshot(url)
        html = snapshot.html() if snapshot else ""
        return read_main_text(html, self.stops[url].title, self._reader)

    def _earlier(self, url: str, run: int) -> Page:
        self._runs[url] = run
        return version_after(self._archive, url, run).page


class EarlierTexts(StoredTexts):
    """The site after a run. A page that failed or refused us then stands as it last answered."""

    def __init__(self, archive: Archive, reader: PageReader, run: int) -> None:
        super().__init__(archive, reader)
        self.take(self._rows_after(run), run)

    def _rows_after(self, run: int) -> Iterator[Page]:
        history, is_latest = self._archive.history, run == run_numbers(self._archive)[-1]
        replaced = set(() if is_latest else history.replaced_since(run))
        for page in self._archive.pages.scan(children=False):
            if page.url in replaced:
                page = self._earlier(page.url, run)
            elif not (is_latest or history.existed_after(page.url, run)):
                continue
            is_held_back = page.state is State.FAILED or is_refused(page)
            if is_held_back and (ended := page.trace.last_good_until):
                page = self._earlier(page.url, ended - 1)
            yield page


class LastGoodTexts(StoredTexts):
    """Chosen pages as they last answered. `first_loss` is the earliest run that one was lost in."""

    def __init__(self, archive: Archive, reader: PageReader, urls: Collection[str]) -> None:
        super().__init__(archive, reader)
        self.first_loss = maxsize
        self.add(urls)

    def add(self, urls: Collection[str]) -> None:
        self.take(self._last_good(self._archive.pages.load(urls, children=False).values()))

    def _last_good(self, pages: Iterable[Page]) -> Iterator[Page]:
        for page in pages:
            if ended := page.trace.last_good_until:
                self.first_loss = min(self.first_loss, ended)
                page = self._earlier(page.url, ended - 1)
            yield page
