"""Writes what a run learned: rows, the versions they replace, and events."""

from collections.abc import Mapping, Sequence

from nitpicker.domain.content import ContentReader
from nitpicker.domain.events import Event, EventKind
from nitpicker.domain.frontier import Verdict
from nitpicker.domain.noise import stable_url
from nitpicker.domain.page import Page, Redirect, State, Version
from nitpicker.domain.plan import Plan
from nitpicker.domain.ports import Clock
from nitpicker.domain.reconcile import Finding, Past, Transition, reconcile
from nitpicker.domain.storage import Workspace
from nitpicker.domain.visits import Fetched


class Recorder:
    def __init__(self, work: Workspace, plan: Plan, reader: ContentReader, clock: Clock) -> None:
        self._work = work
        self._plan = plan
        self._reader = reader
        self._clock = clock
        self._run = plan.state.number
        self._past = Past(
            work.pages.snapshot, lambda url, run: work.history.version_after(url, run - 1)
        )

    def record(self, findings: Sequence[Finding]) -> dict[str, Transition]:
        """Apply at most one finding for each URL. The caller commits."""
        work = self._work
        stored = work.pages.load([finding.url for finding in findings])
        transitions = {}
        replaced = []
        spellings: dict[str, str] = {}
        for finding in findings:
            url = finding.url
            before = stored.get(url) or Page(url, finding.is_external)
            transitions[url] = reconcile(before, finding, self._run, self._past, self._reader)
            if transitions[url].supersedes and url in stored and self._run > 1:
                replaced.append(self._version_of(before))
            if isinstance(finding.news, Fetched):
                spellings.update(finding.news.reading.spellings)
        work.history.keep(self._run, replaced)
        versions = [Version(step.page, step.snapshot) for step in transitions.values()]
        work.pages.save(versions, self._plan.site.is_external, spellings)
        for url, step in transitions.items():
            if step.kind and not self._is_news(url, step):
                transitions[url] = step._replace(kind=None, changes={})
        self._announce(transitions)
        return transitions

    def repoint(self, redirects: Mapping[str, Redirect]) -> None:
        """Give redirects a new destination. A URL that has had its event gets no second one."""
        work, is_external = self._work, self._plan.site.is_external
        findings, silent = [], []
        for url, page in work.pages.load(redirects).items():
            if page.state is State.REDIRECTING and not work.log.events(self._run, url=url):
                findings.append(
                    Finding(url, redirects[url], is_external(redirects[url].destination))
                )
            else:
                work.history.keep(self._run, [self._version_of(page)])
                silent.append(Version(page._replace(redirect=redirects[url])))
        work.pages.save(silent, is_external)
        self.record(findings)

    def _version_of(self, page: Page) -> Version:
        return Version(page, self._work.pages.snapshot(page.url) if page.has_snapshot else None)

    def _announce(self, transitions: Mapping[str, Transition]) -> None:
        now = self._clock.now().replace(microsecond=0)
        self._work.log.append(
            [
                Event(self._run, now, url, step.kind, step.changes)
                for url, step in transitions.items()
                if step.kind
            ]
        )

    def _is_news(self, url: str, step: Transition) -> bool:
        """A URL that only trades one token or cache buster for another is neither new nor lost."""
        stable = stable_url(url)
        if (
            stable == url
            or self._run == 1
            or step.kind not in (EventKind.ADDED, EventKind.UNLINKED)
        ):
            return True
        pages = self._work.pages
        alike = [other for other in pages.urls(stable.partition("?")[0]) if other != url]
        twins = pages.known([other for other in alike if stable_url(other) == stable]).values()
        return all(twin.state in (State.NEW, State.UNLINKED) for twin in twins)


def verdict_of(step: Transition) -> Verdict:
    page = step.page
    if page.state is State.FAILED:
        return Verdict.FAILED
    if step.kind:
        return Verdict.DIFFERENT
    return Verdict.NOT_REQUESTED if page.state is State.SKIPPED else Verdict.SAME
