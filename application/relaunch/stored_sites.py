"""Reads from an archive what a relaunch compares."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from nitpicker.application.history.lookup import run_numbers, version_after
from nitpicker.domain.archive.page import Page, Snapshot, State, Version
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.outline import MARK
from nitpicker.domain.extraction.reading import parse_document
from nitpicker.domain.fetching.link_health import is_refused
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.relaunch.corpus import Corpus
from nitpicker.domain.relaunch.main_text import Frame, MainText, read_main_text
from nitpicker.domain.relaunch.sites import UNREAD, Stop, stop_of

_ROWS_AT_A_TIME = 500
_PAGES_IN_A_SAMPLE = 120


class StoredTexts:
    """The pages of an archive as they stand."""

    def __init__(self, archive: Archive, reader: PageReader) -> None:
        self._archive, self._reader = archive, reader
        self.stops: dict[str, Stop] = {}
        self.pages: list[str] = []  # the HTML pages that were read in full

    def load(self) -> None:
        rows = self._rows()
        while pages := list(islice(rows, _ROWS_AT_A_TIME)):
            others = [page.url for page in pages if page.answer and not page.answer.is_html]
            digests = self._digests(others) if others else {}
            for page in pages:
                if (stop := stop_of(page, digests.get(page.url))) is not UNREAD:
                    self.stops[page.url] = stop
                if page.is_fine_page and page.has_snapshot:
                    self.pages.append(page.url)

    def text(self, url: str) -> MainText:
        snapshot = self._snapshot(url)
        html = snapshot.html().replace(MARK, "") if snapshot else ""
        return read_main_text(parse_document(self._reader, html), self.stops[url].title)

    def sample(self) -> Iterator[MainText]:
        step = len(self.pages) // _PAGES_IN_A_SAMPLE + 1
        return map(self.text, sorted(self.pages)[::step])

    def corpus(self, frame: Frame, advance: Callable[[str], None]) -> Corpus:
        corpus = Corpus(frame, self.text)
        for url in sorted(self.pages):
            corpus.add(url)
            advance(url)
        return corpus

    def _rows(self) -> Iterator[Page]:
        return self._archive.pages.scan(children=False)

    def _snapshot(self, url: str) -> Snapshot | None:
        return self._archive.pages.snapshot(url)

    def _digests(self, urls: Sequence[str], run: int | None = None) -> dict[str, str | None]:
        return {url: file.digest for url, file in self._archive.files.load(urls, run).items()}


class EarlierTexts(StoredTexts):
    """The pages after a run. One that failed or refused us then stands as it last answered."""

    def __init__(self, archive: Archive, reader: PageReader, run: int) -> None:
        super().__init__(archive, reader)
        self._run = run
        self._runs: dict[str, int] = {}  # of the pages that are not read as they stand
        self.own: set[str] = set()  # the URLs that are not another site's

    def _rows(self) -> Iterator[Page]:
        history, run = self._archive.history, self._run
        is_latest = run == run_numbers(self._archive)[-1]
        replaced = set(() if is_latest else history.replaced_since(run))
        for page in super()._rows():
            if page.url in replaced:
                page = self._earlier(page.url, run).page
            elif not (is_latest or history.existed_after(page.url, run)):
                continue
            is_held_back = page.state is State.FAILED or is_refused(page)
            if is_held_back and (ended := page.trace.last_good_until):
                page = self._earlier(page.url, ended - 1).page
            if page.redirect or not page.is_external:
                self.own.add(page.url)
            yield page

    def _earlier(self, url: str, run: int) -> Version:
        self._runs[url] = run
        return version_after(self._archive, url, run)

    def _snapshot(self, url: str) -> Snapshot | None:
        if url in self._runs:
            return version_after(self._archive, url, self._runs[url]).snapshot
        return super()._snapshot(url)

    def _digests(self, urls: Sequence[str], run: int | None = None) -> dict[str, str | None]:
        return super()._digests(urls, self._run)
