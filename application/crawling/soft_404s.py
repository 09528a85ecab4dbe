"""Takes a file that answers with a web page to have failed, though its status is 200.

Where a page needs a file, any web page is a soft 404. A link or a frame may lead to a real page
under a file's name, as `/wiki/File:Tea.png` does, so there it takes more evidence.
"""

from collections.abc import Callable
from functools import lru_cache, partial

from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.archive.page import State
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.embedding import Embedding, embeddings_in
from nitpicker.domain.extraction.metadata import read_title
from nitpicker.domain.extraction.parsing import parse_document
from nitpicker.domain.fetching import soft_404s
from nitpicker.domain.fetching.visits import Fetched, NotFollowed, NotModified, Outcome, Purpose
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import origin_of

_MOST_USERS_READ = 3


class Soft404Check:
    """Passes outcomes on, with each soft 404 as a failure.

    `on_arrival` gets each outcome, or the failure that it amounts to.
    """

    def __init__(
        self,
        work: Workspace,
        plan: Plan,
        reader: PageReader,
        dispatcher: Dispatcher,
        on_arrival: Callable[[Job, Outcome], None],
    ) -> None:
        self._work = work
        self._plan = plan
        self._reader = reader
        self._dispatcher = dispatcher
        self._on_arrival = on_arrival
        self._embeddings = lru_cache(maxsize=8)(self._read_embeddings)
        self._shown_for: dict[str, str | None] = {}  # the title that each absent URL answers with
        self._waiting: dict[str, list[tuple[Job, Outcome]]] = {}

    def arrived(self, job: Job, outcome: Outcome) -> None:
        url = job.source
        is_plain_page = job.purpose is Purpose.PAGE and job.current.is_fine_page and not job.hops
        is_plain_page |= not self._plan.finds_soft_404s
        if is_plain_page or job.purpose is Purpose.TITLE or self._plan.site.is_external(url):
            self._on_arrival(job, outcome)
        elif job.purpose is Purpose.RESOURCE:
            self._of_resource(job, outcome)
        elif job.hops:
            is_lost = self._leads_home(job) and self._is_file(url) and not self._led_home(url)
            self._pass_on(job, outcome, is_lost and _is_served(outcome))
        elif isinstance(outcome, Fetched) and outcome.snapshot and self._may_be_file(job.current):
            self._of_document(job, outcome)
        else:
            self._on_arrival(job, outcome)

    def _of_resource(self, job: Job, outcome: Outcome) -> None:
        if not soft_404s.web_page_in(outcome):
            return self._on_arrival(job, outcome)
        url, embedding = job.source, self._embedding_of(job.source)
        is_file = self._is_file(url)
        if embedding is not Embedding.FRAME:
            # A placeholder such as src="#" names a page of the site.
            is_needed = embedding is Embedding.FILE and not self._work.pages.summaries([url])
            return self._pass_on(job, outcome, is_file or is_needed)
        if is_file and not job.hops:
            return self._of_document(job, outcome)
        return self._pass_on(job, outcome, is_file and self._leads_home(job))

    def _of_document(self, job: Job, outcome: Outcome) -> None:
        """Judge a linked or framed URL that answered with a page.

        It is a soft 404 if it was a file by name and by nature, or if any name gives it.
        """
        url = job.source
        if not soft_404s.web_page_in(outcome):
            return self._on_arrival(job, outcome)
        if soft_404s.is_named_as_file(url) and self._was_file(url):
            return self._pass_on(job, outcome, True)
        absent = soft_404s.absent_sibling(url)
        if absent in self._shown_for:
            return self._pass_on(job, outcome, self._title_of(outcome) == self._shown_for[absent])
        waiting = self._waiting.setdefault(absent, [])
        waiting.append((job, outcome))
        if len(waiting) == 1:
            then = partial(self._probed, absent)
            self._dispatcher.submit(
                Job(RowSummary(absent, absent), Purpose.PAGE, then, is_check=True)
            )
        return None

    def _probed(self, absent: str, probe: Job, shown: Outcome) -> None:
        is_page = soft_404s.web_page_in(shown) and not probe.hops
        self._shown_for[absent] = self._title_of(shown) if is_page else None
        for job, outcome in self._waiting.pop(absent):
            self._of_document(job, outcome)

    def _pass_on(self, job: Job, outcome: Outcome, is_soft_404: bool) -> None:
        if is_soft_404:
            url, status = job.source, job.hops[0].status if job.hops else 200
            if job.hops and job.purpose is Purpose.PAGE:
                job.current = self._work.pages.summaries([url])[url]
                job.hops, job.was_fine = (), None
            outcome = soft_404s.page_for_a_file(status)
        self._on_arrival(job, outcome)

    def _may_be_file(self, summary: RowSummary) -> bool:
        """Whether a URL may be a file at all. It spares each new page a look-up."""
        if summary.state is State.NEW:
            return soft_404s.is_named_as_file(summary.url)
        return self._is_file(summary.url)

    def _is_file(self, url: str) -> bool:
        row = self._work.pages.summaries([url]).get(url)
        is_page = row is not None and row.is_fine_page
        return not is_page and (soft_404s.is_named_as_file(url) or self._was_file(url))

    def _was_file(self, url: str) -> bool:
        stored = self._work.files.load([url]).get(url)
        content = stored and stored.content
        return content is not None and not (
            content.text and soft_404s.is_markup(content.text.data())
        )

    def _leads_home(self, job: Job) -> bool:
        way = [*(hop.url for hop in job.hops[1:]), job.current.url]
        return not self._homes(job.source).isdisjoint(way)

    def _led_home(self, url: str) -> bool:
        """Whether a file's URL redirected to the home page before.

        Only an older version stores such a redirect, and it is no news.
        """
        page = self._work.pages.load([url], children=False)[url]
        end = page.redirect and page.redirect.destination
        return page.state is State.REDIRECTING and end in self._homes(url)

    def _homes(self, url: str) -> set[str]:
        homes = {origin_of(url), self._plan.root_of(url)}
        pages = self._work.pages.load(homes, children=False).values()
        return (homes | {page.redirect.destination for page in pages if page.redirect}) - {url}

    def _embedding_of(self, url: str) -> Embedding:
        users = self._work.resources.referrers([url]).get(url, [])[:_MOST_USERS_READ]
        found = (self._embeddings(user).get(url) for user in users)
        return next(filter(None, found), Embedding.UNKNOWN)

    def _read_embeddings(self, page: str) -> dict[str, Embedding]:
        snapshot = self._work.pages.snapshot(page)
        root = parse_document(self._reader, snapshot.html() if snapshot else "")
        return embeddings_in(root, self._work.pages.summaries([page])[page].request)

    def _title_of(self, outcome: Outcome) -> str:
        return read_title(
            self._reader.parse(soft_404s.web_page_in(outcome).decode(errors="replace"))
        )


def _is_served(outcome: Outcome) -> bool:
    if isinstance(outcome, Fetched):
        return outcome.answer.is_html and outcome.answer.is_success
    return isinstance(outcome, NotModified | NotFollowed)  # the run may have the home page already
