"""Two archives, compared as if the second were an update of the first."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import partial

from nitpicker.application.history.changes import ChangeReport
from nitpicker.application.history.lookup import current_version, run_numbers
from nitpicker.application.history.site_state import StoredSite
from nitpicker.domain.archive.changes import Change, Difference
from nitpicker.domain.archive.events import Event, Subject, new_event, subject_of
from nitpicker.domain.archive.file import File
from nitpicker.domain.archive.page import Page, Version
from nitpicker.domain.changes.comparison import compare, with_answers
from nitpicker.domain.changes.content_comparison import compare_content
from nitpicker.domain.changes.file_comparison import file_event
from nitpicker.domain.changes.noise.survey import Evidence
from nitpicker.domain.changes.noise.volatility import remembered_noise
from nitpicker.domain.changes.reconcile import event_of
from nitpicker.domain.changes.same_site import SiteMove
from nitpicker.domain.changes.settling import settle
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.extraction.content import Content, ContentReader
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.ports.clock import Clock
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.urls import host_of, origin_of
from nitpicker.domain.urls.tokens import without_tokens


class MovedSite:
    """The SiteState of a stored site, as it would be at the address of another copy."""

    def __init__(self, archive: Archive, site: StoredSite, move: SiteMove) -> None:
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

    def row(self, url: str) -> Page | None:
        return self.page(url)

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


def diff_archives(
    old: Archive, new: Archive, reader: PageReader, clock: Clock, same_site: bool
) -> ChangeReport:
    """Return the events that lead from one archive to the other.

    The events carry the second archive's latest run. What either ignores is left out.
    """
    saved = [side.properties.options() for side in (old, new)]
    contents = ContentReader(reader, saved[0].ignore_rules.with_those_of(saved[1].ignore_rules))
    last_run = max((run.number for run in old.log.runs()), default=None)
    sites = StoredSite(old, contents, last_run), StoredSite(new, contents)
    before: SiteState
    after: SiteState
    run, now = run_numbers(new)[-1], clock.now().replace(microsecond=0)
    times = [runs[-1].started if (runs := side.log.runs()) else now for side in (old, new)]
    files = {*new.files.changed_since(-1), *(row.url for row in new.resources.resources())}
    if same_site:
        move = SiteMove(sites[0].starts, sites[1].starts)
        proofs = frozenset(map(move.text, contents.rules.tokens))
        contents = ContentReader(reader, contents.rules._replace(tokens=proofs))
        before, after = MovedSite(old, sites[0], move), MovedSite(new, sites[1], move)
        events = list(_events_between_copies(before, after, contents.rules, run, now))
        files = set(map(move.text, files))
    else:
        before, after = sites
        events = list(_page_events(old, new, contents, run, now))
    events += _file_events(files, before, after, run, now)
    remembered = [name for options in saved for name in options.volatile]
    is_volatile = remembered_noise(remembered, {event.url: event.items for event in events})
    templates = new.pages.templates()
    evidence = Evidence(before, after, contents.rules, len(templates), times[0], run, times[1])
    evidence = evidence._replace(
        is_volatile=is_volatile, streaks=saved[0].streaks, templates=templates
    )
    return ChangeReport(events=settle(events, evidence).events)


def _page_events(
    old: Archive, new: Archive, contents: ContentReader, run: int, now: datetime
) -> Iterator[Event]:
    before, after = (_pages_by_url(side, contents.rules) for side in (old, new))
    hosts = {host_of(page.url) for page in after.values() if page.is_target}
    for url in after | before:
        was, page = before.get(url) or Page(url), after.get(url) or Page(url)
        kind, changes = event_of(
            was, page, partial(_since_last_good, old, was, new, page, contents)
        )
        if kind:
            url = page.url if page.scraped else was.url
            subject = subject_of(was, page, host_of(url) not in hosts)
            yield new_event(run, now, url, kind, subject, changes)


def _events_between_copies(
    before: MovedSite, after: MovedSite, rules: IgnoreRules, run: int, now: datetime
) -> Iterator[Event]:
    def differences(url: str, was: Page, page: Page) -> list[Change]:
        old, new = before.content(url), after.content(url)
        found = Difference(tuple(compare_content(old, new, rules))) if old and new else None
        return with_answers(was, page, found)

    def reached(site: MovedSite, url: str) -> Page:
        page = site.page(url)
        return page if page and page.scraped else Page(url)

    hosts = set(map(host_of, after.starts))
    for url in dict.fromkeys((*after.urls, *before.urls)):
        was, page = reached(before, url), reached(after, url)
        kind, changes = event_of(was, page, partial(differences, url, was, page))
        if kind:
            subject = subject_of(was, page, host_of(url) not in hosts)
            yield new_event(run, now, url, kind, subject, changes)


def _pages_by_url(archive: Archive, rules: IgnoreRules) -> dict[str, Page]:
    pages = sorted(archive.pages.scan(children=False), key=lambda page: page.scraped)
    return {without_tokens(page.url, rules.tokens): page for page in pages}


def _since_last_good(
    old: Archive, was: Page, new: Archive, page: Page, contents: ContentReader
) -> list[Change] | None:
    good: Version | None = current_version(old, was)
    if not was.state.is_good:
        ended = was.trace.last_good_until
        good = old.history.version_after(was.url, ended - 1) if ended else None
    return good and compare(good, current_version(new, page), contents)


def _file_events(
    urls: set[str], before: SiteState, after: SiteState, run: int, now: datetime
) -> Iterator[Event]:
    robots = {f"{origin_of(url)}/robots.txt" for url in after.starts}
    for url in sorted({*after.users(urls), *robots}):
        old_file, file = before.file(url), after.file(url)
        if file and (old_file or url not in robots):
            kind, changes = file_event(old_file, file)
            if kind:
                subject = Subject.SITE if url in robots else Subject.FILE
                yield new_event(run, now, url, kind, subject, changes)
