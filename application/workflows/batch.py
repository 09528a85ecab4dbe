"""The jobs of several site files, one after another, and then their digests."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from nitpicker.application.environment import Environment
from nitpicker.application.results import ProgressListener
from nitpicker.application.workflows.delivery import Outbox, send_digest
from nitpicker.application.workflows.site_run import SiteJob, SiteResult, tell_of_wrong_file
from nitpicker.domain.ports.jobs import RunningJob
from nitpicker.domain.sites.site_file import SiteFile, WrongFile
from nitpicker.domain.sites.status import names_of

_NO_ROOM = "the digest had no room for this site's news, which the next run tells"


@dataclass(kw_only=True)
class _Turn:
    """A job that has run, and may still be waiting for a digest."""

    name: str
    lang: str
    outbox: Outbox
    job: SiteJob | None
    record: RunningJob | None
    result: SiteResult
    undelivered: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    async def finish(self) -> SiteResult:
        result, warnings = self.result, self.warnings
        if self.job:
            result = await self.job.record_digests(self.undelivered)
        else:
            warnings += self.undelivered
        if self.record:
            self.record.end(result.error)
        self.result = replace(result, warnings=(*result.warnings, *dict.fromkeys(warnings)))
        return self.result


async def run_sites(
    environment: Environment,
    sites: Sequence[SiteFile | WrongFile],
    digest: bool,
    listener: ProgressListener | None,
    on_start: Callable[[Path], None] | None = None,
    on_result: Callable[[SiteResult], None] | None = None,
) -> list[SiteResult]:
    """Run the jobs in turn, and return their results.

    A job whose message is held is not over, and has no result, until the digests have gone.
    """
    users = Counter(url for site in sites for url in {to.url for to in site.notify})
    shared = [url for url, count in users.items() if digest and count > 1]
    on_result, turns = on_result or (lambda _: None), list[_Turn]()
    with ExitStack() as records:
        for site, name in zip(sites, names_of([site.path for site in sites]), strict=True):
            if on_start:
                on_start(site.path)
            own, record = records.enter_context(ExitStack()), None
            if site.archive:
                now = environment.clock.now()
                record = own.enter_context(environment.jobs.running(site.archive, now))
            outbox = Outbox(environment, site.notify, shared)
            if isinstance(site, WrongFile):
                job, result = None, await tell_of_wrong_file(environment, site, outbox)
            else:
                result = await (job := SiteJob(environment, site, outbox, listener)).do()
            turn = _Turn(
                name=name, lang=site.lang, outbox=outbox, job=job, record=record, result=result
            )
            turns.append(turn)
            if not outbox.held:
                with own:
                    on_result(await turn.finish())
        for url in shared:
            await _send_digest(environment, url, turns)
        for turn in turns:
            if turn.outbox.held:
                on_result(await turn.finish())
    return [turn.result for turn in turns]


async def _send_digest(environment: Environment, url: str, turns: Sequence[_Turn]) -> None:
    held = [(turn, message) for turn in turns for message in turn.outbox.held.get(url, ())]
    if not held:
        return
    messages = [message._replace(site=turn.name) for turn, message in held]
    [(lang, _)] = Counter(turn.lang for turn, _ in held).most_common(1)
    outcomes = await send_digest(environment, url, messages, lang)
    for turn in turns:
        own = [outcome for (one, _), outcome in zip(held, outcomes, strict=True) if one is turn]
        if None in own:
            turn.warnings.append(_NO_ROOM)
        elif own:
            turn.undelivered += turn.outbox.note(url, all(own))
