"""Finds out which links of a page carry a token, before any of them is followed."""

from collections.abc import Callable
from typing import NamedTuple

import anyio
from anyio.abc import TaskGroup

from nitpicker.application.crawling.recorder import Recorder
from nitpicker.application.crawling.stored_pages import has_parameters
from nitpicker.application.crawling.token_trial import LinkTrial
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.jobs import Job
from nitpicker.domain.archive.page import Page, Reference, Relation
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.likeness import AnswerKind
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.suspects import PageLinks, Suspect, Suspicions, renewals
from nitpicker.domain.fetching.visits import Fetched, Outcome, Purpose, Reading
from nitpicker.domain.urls.tokens import (
    Parameters,
    Proof,
    as_needed,
    exception,
    pattern_of,
    possible_tokens,
    proof_for,
    stem_of,
    subsets,
)

_TRIALS_AT_A_TIME = 8
_MOST_SIBLINGS_TRIED = 5
_REDIRECT = "\0"  # the text of the link that a redirect amounts to


class _PageOnTrial(NamedTuple):
    """One page's links on trial. `pending` has the proofs that other links may yet vouch for."""

    reading: Reading
    depth: int
    page: PageLinks
    pending: list[tuple[Suspect, AnswerKind, list[str]]]


class TokenProbe:
    """Tries suspect links, and stores the proofs.

    `on_arrival` gets each outcome when its links have been tried.
    """

    def __init__(
        self,
        plan: Plan,
        recorder: Recorder,
        dispatcher: Dispatcher,
        on_arrival: Callable[[Job, Outcome], None],
    ) -> None:
        self._plan = plan
        self._recorder = recorder
        self._stored = recorder.stored
        self._dispatcher = dispatcher
        self._on_arrival = on_arrival
        self._suspicions = Suspicions()
        self._judged: set[tuple[str, Proof | None]] = set()
        self._first: dict[str, str] = {}  # the URL that this run first merged in each pattern
        self._tried: set[str] = set()
        self._turn = anyio.Lock()

    def start(self, tasks: TaskGroup) -> None:
        self._tasks = tasks

    def arrived(self, job: Job, outcome: Outcome) -> None:
        links = self._links(job, outcome)
        if isinstance(outcome, Fetched) and any(self._is_open(url) for url, _ in links):
            self._tasks.start_soon(self._probe, job, outcome, PageLinks(links))
        else:
            self._on_arrival(job, outcome)

    async def _probe(self, job: Job, outcome: Fetched, page: PageLinks) -> None:
        async with self._turn:
            await self._judge_links(job, _PageOnTrial(outcome.reading, job.depth, page, []))
        if job.hops and (row := self._stored.row_of(job.current.url)) != job.current.url:
            summary = self._stored.summary(row) or RowSummary(row, "")
            job.current = summary._replace(request=job.current.request)
            outcome = outcome._replace(difference=None)
        elif outcome.difference and outcome.difference.changes and self._stored.rules.tokens:
            outcome = outcome._replace(difference=None)  # it was compared before the proofs
        self._on_arrival(job, outcome)

    async def _judge_links(self, job: Job, case: _PageOnTrial) -> None:
        page, suspicions = case.page, self._suspicions
        found = list(dict.fromkeys(url for url, _ in page.links if self._is_open(url)))
        doubts = [url for url in found if not self._is_trusted(url, page)]
        if not doubts:
            return
        if sum(suspicions.wants_second_copy(url, bool(self._proof(url))) for url in doubts):
            suspicions.took_second_copy()
            summary = self._stored.summary(job.source) if job.hops else job.current
            source = RowSummary(job.source, summary.request if summary else job.source)
            page.fresh = renewals(page.links, self._links(*await self._dispatcher.check(source)))
            doubts = found
        page.new = renewals(page.links, self._stored_links(job))
        # A link that was passed over gets a second turn, since the others may vouch for its value.
        for is_last_turn in (False, True):
            waiting, doubts = doubts, []
            while waiting:
                # Spellings of one URL take turns, since the verdict on one bears on the next.
                now = {stem_of(url): url for url in reversed(waiting[:_TRIALS_AT_A_TIME])}.values()
                waiting = [url for url in waiting if url not in now]
                async with anyio.create_task_group() as tasks:
                    for url in now:
                        tasks.start_soon(self._judge, url, case, None if is_last_turn else doubts)
        for suspect, shown, proofs in case.pending:
            if suspicions.is_enough(suspect, shown):
                self._accept(suspect.url, proofs)

    async def _judge(self, url: str, case: _PageOnTrial, passed_over: list[str] | None) -> None:
        if proof := self._proof(url):
            if self._is_trusted(url, case.page):
                return
            await self._check(url, proof, case)
        if self._proof(url):
            self._judged.add((url, self._proof(url)))
            return
        if suspect := self._suspicions.suspect(url, case.page):
            for tokens in subsets(suspect.tokens):
                if await self._prove(suspect._replace(tokens=tokens), case):
                    break
            else:
                self._suspicions.note_different(url, suspect.tokens)
        elif passed_over is not None:
            passed_over.append(url)
            return
        if not (proof := self._proof(url)):
            self._stored.note_spelling(url)
        self._judged.add((url, proof))

    async def _prove(self, suspect: Suspect, case: _PageOnTrial) -> bool:
        """Return whether the spellings are alike, even if that is not yet proof."""
        url, tokens, other = suspect[:3]
        trial, pattern = self._trial(url, tokens, case), pattern_of(url, tokens)
        names = {token.name for token in tokens}

        def is_sibling(one: str) -> bool:
            own = tuple(token for token in possible_tokens(one) if token.name in names)
            return one != url and pattern_of(one, own) == pattern

        siblings = list(filter(is_sibling, self._stored.spellings_like(url)))
        if not suspect.is_issued and set(siblings) - {other}:
            return False
        copy = await trial.copy(url)
        other = other if other and is_sibling(other) else None
        if other and not await self._may_be_one(trial, suspect, other, copy.title):
            return False
        if copy.shown is AnswerKind.NOT_REQUESTED:
            # If only its token keeps a link out, nothing says that the bare URL is the same page.
            proofs = [pattern if await trial.is_bare_kept_out() else as_needed(pattern)]
        elif await trial.is_like(trial.bare):
            proofs = [pattern]
        elif other and await self._takes_any_value(trial, suspect, other):
            proofs = [as_needed(pattern)]
        else:
            return False
        if len(siblings) > _MOST_SIBLINGS_TRIED and not suspect.is_fresh:
            return False
        for sibling in siblings[:_MOST_SIBLINGS_TRIED]:
            if sibling != other and await self._stands_apart(trial, sibling):
                own = tuple(token for token in possible_tokens(sibling) if token.name in names)
                proofs.append(exception(sibling, own))
        self._suspicions.note_alike(url, tokens, suspect.fresh, copy)
        if self._suspicions.is_enough(suspect, copy.shown):
            self._accept(url, proofs)
        else:
            case.pending.append((suspect, copy.shown, proofs))
        return True

    async def _may_be_one(self, trial: LinkTrial, suspect: Suspect, other: str, title: str) -> bool:
        """Whether a parameter may still be a token.

        A link has had another value. If that led to another page, the value chooses the page.
        """
        if suspect.is_fresh:
            return await trial.is_like(other) or (await trial.copy(other)).shown is AnswerKind.ERROR
        if not suspect.is_issued and self._stored.title(other) not in (None, title):
            return False
        return not await self._stands_apart(trial, other)

    async def _takes_any_value(self, trial: LinkTrial, suspect: Suspect, other: str) -> bool:
        """Whether a page that needs its tokens is the same with others, or was when they held."""
        copy, tokens = await trial.copy(suspect.url), set(suspect.tokens)
        if not suspect.is_issued or tokens & set(possible_tokens(other)):
            return False
        if copy.shown is AnswerKind.NOTICE and not self._suspicions.are_confirmed(suspect):
            return False
        has_expired = (await trial.copy(other)).shown in (AnswerKind.ERROR, AnswerKind.REDIRECT)
        return await trial.is_like(other) or (
            has_expired and copy.title == self._stored.title(other)
        )

    async def _stands_apart(self, trial: LinkTrial, url: str) -> bool:
        """Whether it still shows a page of its own, which an expired session does not."""
        copy = await trial.copy(url)
        is_as_stored = self._stored.title(url) in (None, copy.title)
        is_read = copy.shown in (AnswerKind.PAGE, AnswerKind.NOTICE, AnswerKind.REDIRECT)
        return is_read and is_as_stored and not await trial.is_like(url)

    async def _check(self, url: str, proof: Proof, case: _PageOnTrial) -> None:
        """Test a proof again.

        A proved pattern has new values. They must show what the others of this run show.
        """
        first = self._first.get(proof.pattern, url)
        fresh = case.page.fresh.get(url)
        witness = first if first != url else proof.bare
        if witness == proof.pattern:
            witness = fresh.other if fresh else url
        trial = self._trial(url, proof.tokens, case)
        is_alike, copy = await trial.is_like(witness), await trial.copy(url)
        if is_alike:
            self._suspicions.note_alike(url, proof.tokens, fresh.tokens if fresh else (), copy)
        elif AnswerKind.NO_ANSWER not in (copy.shown, (await trial.copy(witness)).shown):
            self._stored.learn([exception(url, proof.tokens)])
            return
        self._first.setdefault(proof.pattern, url)

    def _accept(self, url: str, proofs: list[str]) -> None:
        self._stored.learn(proofs)
        if proof := self._proof(url):
            self._first.setdefault(proof.pattern, url)
            self._judged.add((url, proof))

    def _is_trusted(self, url: str, page: PageLinks) -> bool:
        if not (proof := self._proof(url)):
            return False
        is_first = self._first.get(proof.pattern, url) == url
        if is_trusted := self._suspicions.is_trusted(url, proof.tokens, page, is_first):
            self._first.setdefault(proof.pattern, url)
        return is_trusted

    def _is_open(self, url: str) -> bool:
        """Whether a link is still to be judged. A value that has lasted a whole run is no token."""
        if not possible_tokens(url):
            return False
        proof = self._proof(url)
        return (url, proof) not in self._judged and bool(proof or not self._stored.was_reached(url))

    def _proof(self, url: str) -> Proof | None:
        return proof_for(url, self._stored.proofs)

    def _trial(self, url: str, tokens: Parameters, case: _PageOnTrial) -> LinkTrial:
        plan, reading = self._plan, case.reading
        link = RowSummary(url, reading.spellings.get(url, url))
        purpose = Purpose.RESOURCE if url in reading.resources else None
        if plan.site.in_scope(url) or (not purpose and plan.purpose_of_link(link)):
            purpose = Purpose.PAGE
        if Reference(url, Relation.ACTION) in reading.references and not plan.includes(url):
            purpose = None
        limits = plan.limits
        is_too_deep = limits.max_depth is not None and case.depth >= limits.max_depth
        is_too_many = url not in self._tried and len(self._tried) >= limits.max_pages
        is_over_limit = is_too_many or (is_too_deep and purpose is Purpose.PAGE)
        if not is_over_limit:
            self._tried.add(url)
        return LinkTrial(
            plan, self._dispatcher, self._recorder.contents, link, purpose, tokens, is_over_limit
        )

    def _links(self, job: Job, outcome: Outcome) -> list[tuple[str, str]]:
        if not isinstance(outcome, Fetched):
            return []
        end = job.current.url if job.hops else ""
        if "=" not in end and not has_parameters(outcome.reading):
            return []
        return self._own(outcome.reading, end)

    def _stored_links(self, job: Job) -> list[tuple[str, str]]:
        source = self._stored.page(job.source)
        end = source.redirect.destination if source and source.redirect else ""
        page = self._stored.page(end or job.current.url) if job.hops else source
        return self._own(page, end) if page else []

    def _own(self, page: Reading | Page, end: str) -> list[tuple[str, str]]:
        """All that a page names on the site itself, and where redirects have led to it."""
        links = [(link.url, link.text) for link in page.links]
        links += [(url, "") for url in (*page.resources, *(r.url for r in page.references))]
        links += [(end, _REDIRECT)] if end else []
        return [link for link in links if not self._plan.site.is_external(link[0])]
