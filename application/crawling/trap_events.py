"""Keeps a run's events free of what came or went only because of what it leaves out."""

from collections.abc import Collection, Iterable

from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.crawling.traps import Traps
from nitpicker.application.history.lookup import version_after
from nitpicker.application.results import Reporter
from nitpicker.domain.archive.events import ARRIVALS, Event, EventKind
from nitpicker.domain.archive.page import Page, Version
from nitpicker.domain.changes.reconcile import Observation, Unlinked
from nitpicker.domain.crawling.frontier import TurnResult
from nitpicker.domain.crawling.left_out import LeftOutReason, notices, why_left_out
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls.actions import is_surely_an_action

_PAGES_AT_A_TIME = 256


class LeftOut:
    """The actions and traps of a run that has visited all the rest."""

    def __init__(self, work: Workspace, plan: Plan, traps: Traps, recorder: Recorder) -> None:
        self._work = work
        self._plan = plan
        self._traps = traps
        self._recorder = recorder
        self._run = plan.state.number
        skipped = [u for u, v in work.frontier.results().items() if v is TurnResult.NOT_REQUESTED]
        skipped += [event.url for event in work.log.events(self._run, kinds=[EventKind.SKIPPED])]
        rows = work.pages.load(skipped, children=False)
        self._rows = {url: page for url, page in rows.items() if why_left_out(page)}
        self._has_views = any(
            why_left_out(page) is LeftOutReason.VIEW for page in self._rows.values()
        )

    def tell(self, reporter: Reporter) -> None:
        saved = self._work.properties.options()
        reasons = [page.skip_reason or "" for page in self._rows.values()]
        for notice in notices(reasons, saved.left_out if self._plan.state.follows_links else ()):
            reporter.warn(notice)
        saved.left_out = sorted({*saved.left_out, *reasons})
        self._work.properties.save_options(saved)

    def withdraw_events(self) -> None:
        """Drop the events of what is left out. Call this before unreached pages are counted."""
        work, run, state = self._work, self._run, self._plan.state
        if run == 1:
            return
        events = work.log.events(run) if self._rows else []
        out = [event.url for event in events if event.url in self._rows]
        lost = self._lost_with_traps(out, events) if state.follows_links else []
        for start in range(0, len(lost) if state.is_complete else 0, _PAGES_AT_A_TIME):
            some = lost[start : start + _PAGES_AT_A_TIME]
            self._recorder.record([Observation(url, Unlinked(), False) for url in some])
        work.frontier.finish(dict.fromkeys((*out, *lost), TurnResult.NOT_REQUESTED), state.started)
        work.log.remove(run, [*out, *lost, *self._new_samples(events)])

    def _new_samples(self, events: Iterable[Event]) -> set[str]:
        """Return the new URLs that are empty pages, mere views, or linked only from views."""
        traps = self._traps
        new = {event.url for event in events if event.kind in ARRIVALS}
        found = set(filter(traps.series.is_empty, new))
        if self._has_views:
            traps.site.refresh(new)
            views = traps.views.mere_views()
            while more := {url for url in new - views if traps.views.hangs_on(url, views)}:
                views |= more
            found |= new & views
        return found

    def _lost_with_traps(self, newly_out: Collection[str], events: Iterable[Event]) -> list[str]:
        """Return the unreached URLs that were traps themselves, or lay behind one."""
        work, unreached = self._work, set(self._work.frontier.unreached())
        rows = work.pages.load(unreached, children=False)
        lost = {url for url, page in rows.items() if self._was_a_trap(page)}
        views = self._traps.views
        lost |= views.former_views(rows.values()) if self._has_views else set()
        # A page that an edit has unlinked is news, whatever else used to link to it.
        edited = (event.url for event in events if event.kind not in ARRIVALS)
        if lost or newly_out:
            unreached -= self._former_links(
                url
                for url in edited
                if url not in self._rows and not views.is_hidden(self._traps.site.page(url))
            )
        level = {*newly_out, *lost}
        while level := (self._former_links(level) & unreached) - lost:
            lost |= level
        return sorted(lost)

    def _was_a_trap(self, page: Page) -> bool:
        if why_left_out(page) or (
            is_surely_an_action(page.url) and not self._plan.includes(page.url)
        ):
            return True
        if not (page.is_fine_page and self._traps.series.is_endless(page.url)):
            return False
        version = Version(page, self._work.pages.snapshot(page.url))
        return self._traps.series.looks_empty(page.url, self._recorder.contents.read(version))

    def _former_links(self, urls: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for url in urls:
            page = version_after(self._work, url, self._run - 1).page
            found.update(page.named_urls)
            if page.redirect:
                found.add(page.redirect.next_url)
        return found
