"""Tests a server's 304 answers by fetching a sample in full, before an update relies on them.

A URL that differs and still answers 304 is a suspect, and the run fetches all of its kind in full.
Later runs do so too if the difference stands as an event, and was not noise after all.
"""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from itertools import islice

import anyio

from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.results import Reporter
from nitpicker.domain.archive.changes import Change, Difference
from nitpicker.domain.archive.events import Event, EventKind, RunMode, Subject
from nitpicker.domain.archive.file import File, FileContent, FileLoads
from nitpicker.domain.archive.page import Answer, Snapshot, State, is_failure
from nitpicker.domain.changes.comparison import with_answers
from nitpicker.domain.changes.file_comparison import compare_files
from nitpicker.domain.crawling.frontier import RowSummary, resource_summary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.spot_checks import (
    policies_in,
    sample_of_files,
    sample_of_pages,
    validators_in,
    without_volatile,
)
from nitpicker.domain.extraction.templates import sample_by_template
from nitpicker.domain.fetching.trust import kind_of, unconditional
from nitpicker.domain.fetching.visits import Failed, Fetched, NotModified, Purpose
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import origin_of, readable

_MOST_FAILURES = 3  # after these the site is taken to be down, which is the guard's business
_MOST_FETCHES_AGAIN = 3  # a timing can come out the same twice
_USERS = 12  # the pages whose files are sampled

_Check = tuple[RowSummary, Purpose]


class SpotChecks:
    """The full fetches of one update, and the kinds of URL that they show to lie."""

    def __init__(
        self, work: Workspace, plan: Plan, dispatcher: Dispatcher, recorder: Recorder
    ) -> None:
        self._work = work
        self._plan = plan
        self._state = plan.state
        self._dispatcher = dispatcher
        self._recorder = recorder
        self._failures = 0

    async def before_visits(self) -> None:
        """What it finds goes into the run's state, so a resumed run goes on in the same way."""
        state = self._state
        if state.is_spot_checked or state.mode is RunMode.CRAWL:
            return
        state.distrusted = list(self._work.properties.options().distrusted)
        if self._plan.options.conditional:
            await self._each(self._sample(), self._check)
        state.is_spot_checked = True

    async def after_visits(self) -> None:
        """Test the 304s of a sample of the chosen pages that have changed.

        Chosen pages are fetched in full, so those that changed can show a lie for others.
        """
        state, work = self._state, self._work
        if state.follows_links:
            return
        changed = [event.url for event in work.log.events(state.number, kinds=[EventKind.CHANGED])]
        rows, checks = work.pages.summaries(changed), []
        for url in sample_of_files(rows, state.number):
            summary, version = rows[url], work.history.version_after(url, state.number - 1)
            # With the same digest, it is what a rendered page loads that has changed.
            if version and version.page.validators.digest != summary.validators.digest:
                earlier = validators_in(version.page, summary.validators.reading_key)
                checks.append((summary._replace(validators=earlier), Purpose.PAGE))
        await self._each([check for check in checks if self._relies_on_304(*check)], self._accuse)

    def conclude(self, reporter: Reporter) -> None:
        """Note which kinds of URL have lied. Call this when the run's events are settled."""
        state, work = self._state, self._work
        lies = {
            kind: url
            for url, kind in sorted(state.suspects.items(), reverse=True)
            if any(map(_is_a_lie, work.log.events(state.number, url=url)))
        }
        if not lies:
            return
        saved = work.properties.options()
        saved.distrusted = sorted({*saved.distrusted, *lies})
        work.properties.save_options(saved)
        work.commit()
        reporter.warn(
            f"{readable(min(lies.values()))} has changed, but the server says that it has not"
            f" (HTTP 304), so updates now fetch these in full: {', '.join(sorted(lies))}"
        )

    def _sample(self) -> list[_Check]:
        plan, pages, turn = self._plan, self._work.pages, self._state.number
        if not self._state.follows_links:
            named = dict.fromkeys(page.summary.url for page in self._work.frontier.waiting()[0])
            return self._files_of(sample_by_template(named, _USERS, turn))
        templates = pages.templates()
        policies, files = self._candidates(templates)
        chosen = [root for root in plan.roots if root in policies or root in files]
        chosen += sample_of_pages(policies, templates, turn) + sample_of_files(files, turn)
        rows = pages.summaries(chosen)
        chosen = [url for url in dict.fromkeys(chosen) if self._is_within_run(rows[url])]
        chosen = [url for url in chosen if self._relies_on_304(rows[url], Purpose.PAGE)]
        checks = [(rows[url], Purpose.PAGE) for url in chosen]
        # A site's files may answer 304 though its pages never do.
        users = [url for url in chosen if url in templates]
        return checks + self._files_of(users or sample_by_template(templates, _USERS, turn))

    def _candidates(self, fine: Collection[str]) -> tuple[dict[str, str], set[str]]:
        """The pages that may answer 304, each with its security headers, and the other URLs."""
        # A run takes pages in about the order in which they were first found.
        past_the_limit = set(islice(fine, self._plan.limits.max_pages, None))
        policies, files = {}, set()
        for summary in self._work.pages.scan_summaries():
            url, validators = summary.url, summary.validators
            if (
                (validators.etag or validators.last_modified)
                and summary.state is State.PRESENT
                and not (summary.is_external or url in past_the_limit)
                and (self._state.covers_site or self._is_within_run(summary))
            ):
                if url in fine:
                    policies[url] = policies_in(validators)
                else:
                    files.add(url)
        return policies, files

    def _files_of(self, pages: Sequence[str]) -> list[_Check]:
        work, is_external = self._work, self._plan.site.is_external
        used = {url for page in work.pages.load(pages).values() for url in page.resources}
        used.update(FileLoads(work.files.loads()).loaded_by(used))
        chosen = sample_of_files([url for url in used if not is_external(url)], self._state.number)
        rows = work.resources.load(chosen)
        found = (
            resource_summary(url, None, rows[url].answer, file.digest)
            for url, file in work.files.load(rows).items()
        )
        checks = [(summary, Purpose.RESOURCE) for summary in found if summary]
        return [check for check in checks if self._relies_on_304(*check)]

    def _is_within_run(self, summary: RowSummary) -> bool:
        is_followed = self._plan.purpose_of_link(summary) is Purpose.PAGE
        return is_followed or summary.url in self._state.starts

    def _relies_on_304(self, summary: RowSummary, purpose: Purpose) -> bool:
        validators = self._plan.usable_validators(summary, purpose)
        is_own = summary.state is State.PRESENT and not summary.is_external
        return is_own and bool(validators.etag or validators.last_modified)

    async def _each(
        self, checks: Iterable[_Check], do: Callable[[RowSummary, Purpose], Awaitable[None]]
    ) -> None:
        waiting = iter(checks)

        async def take_turns() -> None:
            while self._failures < _MOST_FAILURES and (check := next(waiting, None)):
                await do(*check)

        async with anyio.create_task_group() as tasks:
            for _ in range(self._plan.settings.senders):
                tasks.start_soon(take_turns)

    async def _check(self, summary: RowSummary, purpose: Purpose) -> None:
        in_full = summary._replace(validators=unconditional(summary.validators))
        job, outcome = await self._dispatcher.check(in_full, purpose)
        is_failing = isinstance(outcome, Fetched) and is_failure(outcome.answer.status)
        if is_failing or isinstance(outcome, Failed):
            self._failures += 1
        elif job.hops and purpose is Purpose.PAGE:
            await self._accuse(summary, purpose)
        elif isinstance(outcome, Fetched):
            if self._head_differs(summary, purpose, outcome.answer):
                await self._accuse(summary, purpose, whole_origin=True)
            elif (
                self._body_differs(summary.url, outcome)
                and await self._answers_304(summary, purpose)
                and await self._differs_steadily(in_full, purpose, outcome)
            ):
                self._suspect(summary)

    async def _accuse(
        self, summary: RowSummary, purpose: Purpose, whole_origin: bool = False
    ) -> None:
        """Stop trusting the 304s of a URL's kind, or of its origin.

        A setting that gives one kind of URL a header may give it to any other.
        """
        if await self._answers_304(summary, purpose):
            self._suspect(summary)
            if whole_origin:
                self._distrust(origin_of(summary.url))

    def _suspect(self, summary: RowSummary) -> None:
        self._state.suspects[summary.url] = kind = kind_of(summary.url, summary.is_fine_page)
        self._distrust(kind)

    def _distrust(self, kind: str) -> None:
        if kind not in self._state.distrusted:
            self._state.distrusted.append(kind)

    async def _answers_304(self, summary: RowSummary, purpose: Purpose) -> bool:
        """Whether the server still confirms the stored validators.

        It is asked after the full fetch, so an edit in between cannot pass for a lie.
        """
        job, outcome = await self._dispatcher.check(summary, purpose, with_validators=True)
        return isinstance(outcome, NotModified) and outcome.answer.status == 304 and not job.hops

    def _head_differs(self, summary: RowSummary, purpose: Purpose, answer: Answer) -> bool:
        if purpose is Purpose.RESOURCE:
            return not answer.is_success
        page = self._work.pages.load([summary.url], children=False)[summary.url]
        return _any_real(with_answers(page, page._replace(answer=answer), Difference()))

    def _body_differs(self, url: str, outcome: Fetched) -> bool:
        if outcome.snapshot:
            difference = outcome.difference or self._recorder.difference(url, outcome)
            return difference is not None and _any_real(difference.changes)
        stored = self._work.files.load([url]).get(url)
        now = File(url, outcome.answer, outcome.content)
        return stored is not None and _any_real(compare_files(stored, now))

    async def _differs_steadily(
        self, summary: RowSummary, purpose: Purpose, first: Fetched
    ) -> bool:
        """Whether a difference is left without what differs from one fetch to the next."""
        url, work = summary.url, self._work
        if first.snapshot:
            stored = work.pages.snapshot(url)
        else:
            stored = _text_of(work.files.load([url])[url].content)
        now = first.snapshot or _text_of(first.content)
        texts: list[str] = []
        while stored and now and len(texts) < _MOST_FETCHES_AGAIN:
            _, again = await self._dispatcher.check(summary, purpose)
            if not (isinstance(again, Fetched) and again.answer.is_success):
                break
            if not (text := again.snapshot or _text_of(again.content)):
                break
            texts.append(text.html())
            steady = Snapshot.of(without_volatile(stored.html(), now.html(), texts))
            rest = first._replace(snapshot=steady, difference=None)
            if steady == stored or (first.snapshot and not self._body_differs(url, rest)):
                return False
        return True


def _any_real(changes: Iterable[Change]) -> bool:
    return any(not change.noise for change in changes)


def _text_of(content: FileContent | None) -> Snapshot | None:
    return content.text if content else None


def _is_a_lie(event: Event) -> bool:
    """Whether a change shows that a 304 was false.

    A page may keep its validator over a new timing. Data that pages show may not.
    """
    return not event.minor or event.subject is Subject.FILE
