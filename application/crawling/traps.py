"""Holds back URLs that may be actions or traps, and has them judged when all else has been read.

The evidence is then the same in every run, in whatever order the answers came.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.sitemap_reader import SitemapReader
from nitpicker.domain.archive.page import Page, Reference, Relation, State, Version
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.left_out import LeftOutReason, why_left_out
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.read_so_far import Ruling
from nitpicker.domain.crawling.series import LONGEST_GAP, Series, is_dated, series_of
from nitpicker.domain.crawling.views import Views
from nitpicker.domain.extraction.content import Content, ContentReader
from nitpicker.domain.fetching.visits import Fetched, Purpose
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import parse
from nitpicker.domain.urls.actions import action_pattern
from nitpicker.domain.urls.view_names import last_segment, may_be_a_view

Waiting = tuple[RowSummary, Purpose, int]

_PAGES_REMEMBERED = 1024


class RunSoFar:
    """The pages that this run has finished, for the rules on traps.

    The ReadSoFar of a run, on its workspace.
    """

    def __init__(self, work: Workspace, finished: Collection[str], reader: ContentReader) -> None:
        self._pages = work.pages
        self._finished = finished
        self._reader = reader
        self._load = lru_cache(_PAGES_REMEMBERED)(lambda url: work.pages.load([url]).get(url))
        self._sources: dict[str, dict[str, str]] = {}

    def has(self, url: str) -> bool:
        return url in self._finished

    def page(self, url: str) -> Page | None:
        return self._load(url) if url in self._finished else None

    def content(self, url: str) -> Content | None:
        page = self.page(url)
        is_fine = page is not None and page.is_fine_page
        return (
            self._reader.read(Version(page, self._pages.snapshot(url)))
            if page and is_fine
            else None
        )

    def sources(self, url: str) -> Mapping[str, str]:
        if url not in self._sources:
            self._look_up([url])
        return self._sources[url]

    def refresh(self, urls: Collection[str]) -> None:
        """Look up anew which pages link to these URLs, since more has been read."""
        self._sources.clear()
        self._look_up(urls)

    def _look_up(self, urls: Collection[str]) -> None:
        found = self._pages.referrers(urls)
        for url in urls:
            links = sorted(found.get(url, ()), key=lambda link: (len(link.text), link.text))
            self._sources[url] = {
                page: text
                for page, text, linked in reversed(links)
                if page != url and self.has(page) and (linked == url or self.has(linked))
            }


class Traps:
    """The doubtful URLs of a run, and the rules that release or skip each."""

    def __init__(
        self,
        work: Workspace,
        plan: Plan,
        finished: Collection[str],
        reader: ContentReader,
        dispatcher: Dispatcher,
        sitemaps: SitemapReader,
    ) -> None:
        self._work = work
        self._plan = plan
        self._finished = finished
        self._reader = reader
        self._dispatcher = dispatcher
        self._sitemaps = sitemaps
        self.site = RunSoFar(work, finished, reader)
        self.views = Views(self.site, plan.roots[0], plan.state.samples)
        self.series = Series(self.site, plan.state.started.year)
        self._buttons: set[str] = set()  # what any link that acts leads to
        self._depths: dict[str, int] = {}
        self._held: dict[str, Waiting] = {}
        self._ruled_out: dict[str, Waiting] = {}
        # An interrupted run has chosen these already.
        self._sampled = {url for sample in plan.state.samples.values() for url in sample}
        self._in_series: set[str] = set()
        self._listed: set[str] | None = None

    async def start(self) -> None:
        """Take up what the archive, and the run before an interruption, have found."""
        for references in self._work.pages.references().values():
            self.note_links(references)
        self.note_reached(self._finished)
        for far in self._plan.state.endless:
            self.series.learn(series_of(far), far, await self._probe(far))
        for url in self._finished:
            if is_dated(url) or self.series.is_endless(url):
                self._add_to_series(url)

    def note_links(self, references: Iterable[Reference]) -> None:
        self._buttons.update(url for url, relation in references if relation is Relation.ACTION)

    def note_reached(self, urls: Iterable[str]) -> None:
        depths = self._depths
        for url in urls:
            name, slashes = last_segment(url), url.rstrip("/").count("/")
            if depths.get(name, slashes) >= slashes and not self._plan.site.is_external(url):
                depths[name] = slashes

    def forget_depths(self) -> None:
        self._depths.clear()

    @property
    def holding(self) -> bool:
        return bool(self._held or self._ruled_out)

    def holds(self, summary: RowSummary, purpose: Purpose, depth: int, is_chosen: bool) -> bool:
        plan, url = self._plan, summary.url
        if not plan.state.follows_links:
            is_doubtful = summary.state is State.SKIPPED or url in self._buttons
        elif is_chosen or url in self._buttons:
            is_doubtful = not is_chosen
        elif purpose is not Purpose.PAGE:
            is_doubtful = False
        else:
            if (depth > LONGEST_GAP or is_dated(url)) and not self.series.ends(url):
                self._add_to_series(url)
            # Once views have been sampled, any URL may have come from one.
            may_be = plan.state.samples or may_be_a_view(url, self._depths, self._finished)
            is_doubtful = url in self._in_series or bool(may_be and not self.views.is_ordinary(url))
        if not is_doubtful or url in self._sampled or plan.includes(url) or plan.skip_reason(url):
            return False
        self._held[url] = (summary, purpose, depth)
        return True

    async def release(self, is_last: bool) -> list[tuple[Waiting, str | None]]:
        """Return the held URLs that are judged. One that comes with a reason is left out.

        Call this while no page is under way. Any later page may speak for a URL, so none is left
        out before the run `is_last`.
        """
        released: list[tuple[Waiting, str | None]] = []
        while self._held and not released:
            released = await self._round(self._held)
        if is_last and not released:
            self._held, self._ruled_out = self._ruled_out, {}
            reasons: dict[str, str] = {}
            released = await self._round(self._held, reasons)
            if not released and not self._held:
                released = [(waiting, reasons[url]) for url, waiting in self._ruled_out.items()]
                self._ruled_out = {}
        return released

    async def _round(
        self, held: dict[str, Waiting], reasons: dict[str, str] | None = None
    ) -> list[tuple[Waiting, str | None]]:
        self._work.frontier.index_links()
        self.site.refresh(held)
        ruling = await self._rule([url for url in held if url not in self._finished])
        to_read = {*ruling.to_read, *(url for url in held if url in self._finished)}
        if ruling.reasons:
            to_read |= (await self._in_sitemaps()).intersection(ruling.reasons)
        self._ruled_out |= {url: held.pop(url) for url in ruling.reasons if url not in to_read}
        if reasons is not None:
            reasons |= ruling.reasons
        return [(held.pop(url), None) for url in list(held) if url in to_read]

    async def _rule(self, held: list[str]) -> Ruling:
        stored = self._work.pages.load(held, children=False)
        reasons = {url: why for url in held if (why := self._reason_without_sample(stored[url]))}
        rest = [url for url in held if url not in reasons]
        if not self._plan.state.follows_links:
            return Ruling(rest, reasons)
        # A page that was a real one is read again, so that a new `noindex` on it is told.
        real = {url for url in rest if self.views.is_real(stored[url])}
        pages = [url for url in rest if self._held[url][1] is Purpose.PAGE]
        read_before = {url for url in pages if stored[url].is_reached}
        families = self.views.families(pages, real)
        rulings = [self.views.rule(*family, read_before) for family in sorted(families.items())]
        ordinary = set(rest).difference(*families.values())
        in_series = sorted(ordinary & self._in_series)
        for series, far in self.series.probes(in_series).items():
            self.series.learn(series, far, await self._probe(far))
            if self.series.is_endless(far):
                self._plan.state.endless.append(far)
        rulings.append(self.series.rule(in_series))
        to_read = list(ordinary.difference(in_series))
        for ruling in rulings:
            to_read += ruling.to_read
            reasons |= ruling.reasons
        return Ruling(to_read, reasons)

    def _reason_without_sample(self, stored: Page) -> str | None:
        """Return the reason to leave a URL out, if it takes no sample to tell."""
        url, why = stored.url, why_left_out(stored)
        if not self._plan.state.follows_links:
            is_new_button = url in self._buttons and stored.state is State.NEW
            if not is_new_button:
                return stored.skip_reason if why else None
            return LeftOutReason.ACTS.reason(action_pattern(url))
        if url in self._buttons and all(self._acts(page, url) for page in self.site.sources(url)):
            return LeftOutReason.ACTS.reason(action_pattern(url))
        # A site that has just gone `noindex` as a whole no longer tells which are its views.
        return (
            stored.skip_reason if why is LeftOutReason.VIEW and self.views.site_is_hidden else None
        )

    def _acts(self, source: str, url: str) -> bool:
        page = self.site.page(source)
        return page is not None and Reference(url, Relation.ACTION) in page.references

    def _add_to_series(self, url: str) -> None:
        if url not in self._in_series:
            self._in_series.add(url)
            self.series.note(url)

    async def _probe(self, url: str) -> Content | None:
        address = parse(url)
        assert address
        job, outcome = await self._dispatcher.check(RowSummary(address.url, address.request))
        if not (isinstance(outcome, Fetched) and outcome.answer.is_success) or job.hops:
            return None
        page = Page(url, answer=outcome.answer)
        return self._reader.read(Version(page, outcome.snapshot), outcome.encoding)

    async def _in_sitemaps(self) -> set[str]:
        if self._listed is None:
            follows = self._plan.state.follows_links and self._plan.settings.recursive
            sitemaps = await self._sitemaps.read() if follows else None
            self._listed = set(sitemaps.lastmods if sitemaps else ())
            if not (sitemaps and sitemaps.whole):
                self._listed.update(self._work.sitemap.urls())
        return self._listed
