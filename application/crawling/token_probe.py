"""Fetches a page twice when its links carry what may be a token, before any of them is followed."""

from collections.abc import Callable
from functools import partial

from nitpicker.application.crawling.stored_pages import StoredPages, has_parameters, mentions
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.crawling.frontier import Known
from nitpicker.domain.fetching.visits import Fetched, Outcome, Purpose
from nitpicker.domain.urls.tokens import differing_at_once, possible_tokens, without_tokens

_MOST_PROBES = 20


class TokenProbe:
    """Each parameter is tried once in a run. `on_arrival` gets each outcome when that is done."""

    def __init__(
        self,
        stored: StoredPages,
        dispatcher: Dispatcher,
        on_arrival: Callable[[Job, Outcome], None],
    ) -> None:
        self._stored = stored
        self._dispatcher = dispatcher
        self._on_arrival = on_arrival
        self._tried: set[str] = set()
        self._probes = 0
        self._waiting: list[tuple[Job, Outcome]] | None = None

    def arrived(self, job: Job, outcome: Outcome) -> None:
        links = self._links(outcome) if self._probes < _MOST_PROBES else []
        untried = possible_tokens(links) - self._tried
        if not untried:
            self._on_arrival(job, outcome)
        elif self._waiting is not None:
            self._waiting.append((job, outcome))
        else:
            self._waiting = [(job, outcome)]
            page, then = Known(job.known.url, job.known.request), partial(self._probed, links)
            self._dispatcher.submit(Job(page, Purpose.PAGE, then, is_check=True))

    def _probed(self, first: list[tuple[str, str]], _: Job, again: Outcome) -> None:
        self._stored.learn(differing_at_once(first, self._links(again)))
        self._tried |= possible_tokens(first)
        self._probes += 1
        waiting, self._waiting = self._waiting or [], None
        for job, outcome in waiting:
            self.arrived(job, outcome)

    def _links(self, outcome: Outcome) -> list[tuple[str, str]]:
        if not (isinstance(outcome, Fetched) and has_parameters(outcome.reading)):
            return []
        links = mentions(outcome.reading)
        tokens = self._stored.rules.tokens
        return [(without_tokens(url, tokens), text) for url, text in links if "?" in url]
