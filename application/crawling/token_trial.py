"""Requests the spellings of one link, to see whether they lead to the same page."""

from collections import defaultdict

from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.domain.archive.page import Page, Version
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.likeness import AnswerKind, PageCopy, are_alike, copy_of
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.extraction.content import ContentReader
from nitpicker.domain.fetching.visits import Fetched, Purpose
from nitpicker.domain.urls import origin_of, parse
from nitpicker.domain.urls.tokens import Parameters, possible_tokens, without


class LinkTrial:
    """The copies that were fetched of one link.

    `request` is the link as it is written. Without a `purpose`, the run may not request it.
    """

    def __init__(
        self,
        plan: Plan,
        dispatcher: Dispatcher,
        contents: ContentReader,
        link: RowSummary,
        purpose: Purpose | None,
        tokens: Parameters,
        is_over_limit: bool,
    ) -> None:
        self._plan = plan
        self._dispatcher = dispatcher
        self._contents = contents
        self._link = link
        self._purpose = purpose
        self._tokens = tokens
        self._is_over_limit = is_over_limit
        self._copies: defaultdict[str, list[PageCopy]] = defaultdict(list)
        # Cookies would let the bare URL show what the link has just chosen.
        self._without_cookies = True
        self.bare = without(link.url, tokens)

    async def copy(self, url: str, number: int = 0) -> PageCopy:
        copies = self._copies[url]
        while len(copies) <= number:
            copy = await self._fetch(url)
            if copy.shown is AnswerKind.ERROR and self._without_cookies and url == self._link.url:
                self._without_cookies = False  # a nonce may hold only with its cookie
                copy = await self._fetch(url)
            copies.append(copy)
        return copies[number]

    async def is_like(self, other: str) -> bool:
        copies, verdict = 0, None
        while verdict is None:
            await self.copy(self._link.url, copies)
            await self.copy(other, copies)
            copies += 1
            verdict = are_alike(self._copies[self._link.url][:copies], self._copies[other][:copies])
        return verdict

    async def is_bare_kept_out(self) -> bool:
        """Whether the URL without its tokens may not be requested.

        It sends no request, since the bare URL may act as the link does.
        """
        plan, bare = self._plan, self.bare
        if self._purpose is None or plan.skip_reason(bare):
            return True
        if plan.settings.ignore_robots:
            return False
        return (await self._dispatcher.robots.of(origin_of(bare))).refusal(bare) is not None

    async def _fetch(self, url: str) -> PageCopy:
        link = self._link
        # What keeps the run from a link keeps it from the link's other spellings too.
        is_barred = (
            url != link.url and (await self.copy(link.url)).shown is AnswerKind.NOT_REQUESTED
        )
        if self._purpose is None or is_barred:
            return PageCopy(AnswerKind.NOT_REQUESTED)
        if self._is_over_limit:
            return PageCopy(AnswerKind.NO_ANSWER)
        address = parse(url)
        summary = link if url == link.url or not address else RowSummary(url, address.request)
        job, outcome = await self._dispatcher.check(summary, self._purpose, self._without_cookies)
        content = None
        if isinstance(outcome, Fetched) and outcome.snapshot:
            page = Page(job.current.url, answer=outcome.answer)
            content = self._contents.read(Version(page, outcome.snapshot), outcome.encoding)
        names = {token.name for token in self._tokens}
        tokens = {*self._tokens, *(one for one in possible_tokens(url) if one.name in names)}
        return copy_of(url, job.current.url, outcome, content, tokens)
