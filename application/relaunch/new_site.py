"""Crawls the new site, from its start and from every old URL, into an archive that is not kept."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nitpicker.application.crawling.planning import plan_outside_a_run
from nitpicker.application.crawling.runner import visit_only
from nitpicker.application.crawling.selecting import ensure_rows
from nitpicker.application.environment import Environment
from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.relaunch.visiting import RelaunchPlan, open_visitor
from nitpicker.application.results import Reporter
from nitpicker.application.threads import entered_in_thread
from nitpicker.domain.archive.events import RunMode
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import Options
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import NitpickerError
from nitpicker.domain.fetching.visits import Failed, Fetched, Purpose
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.relaunch.staging import Staging
from nitpicker.domain.urls import readable

_URLS_AT_A_TIME = 2000


def plan_of(
    archive: Archive, staging: Staging | None, options: Options, environment: Environment
) -> Plan:
    """Plan the crawl of the new site.

    The archive's own settings and limits hold. A staging site alone gets the credentials.
    """
    old, saved = plan_outside_a_run(archive, options, environment), archive.properties.options()
    staged = staging.staged if staging else str
    starts = list(dict.fromkeys(map(staged, old.roots)))
    scope = list(map(staged, old.state.scope if options.scope is None else options.scope))
    state = replace(
        old.state,
        number=1,
        mode=RunMode.CRAWL,
        starts=starts,
        scope=scope,
        twins=[] if staging else list(saved.twins),
        render=options.render or saved.render or "never",
    )
    settings = replace(
        old.settings,
        base_url=starts[0],
        roots=(),
        scope=list(map(staged, old.settings.scope)),
        exclude_urls=list(map(staged, old.settings.exclude_urls)),
    )
    now = replace(
        old.options, scope=None, exclude_urls=None, image=False, from_sitemap=True, force=True
    )
    if staging:
        now = replace(now, folder=None, credentials=options.credentials)
    return RelaunchPlan(state, settings, now, environment.reader_for(options.parser).name)


@asynccontextmanager
async def crawled(
    plan: Plan,
    spellings: Mapping[str, str],
    staging: Staging | None,
    environment: Environment,
    reporter: Reporter,
) -> AsyncIterator[Archive]:
    """Crawl the new site, and lend its archive.

    `spellings` has the URLs to ask for, each as it is requested.
    """
    environment = replace(environment, open_visitor=partial(open_visitor, environment, staging))
    with TemporaryDirectory(prefix="nitpicker-") as folder:
        creating = environment.store.create(Path(folder, "new.nitpicker"), plan.settings, True)
        async with entered_in_thread(creating) as work:
            work.properties.save_options(SavedOptions(starts=plan.state.starts, by_original=False))
            work.frontier.open()
            try:
                seed = partial(_seed, work, plan, spellings)
                await visit_only(work, plan, environment, reporter, seed)
                yield work
            finally:
                work.discard()


async def _seed(
    work: Workspace, plan: Plan, spellings: Mapping[str, str], dispatcher: Dispatcher
) -> bool:
    for root in plan.roots:
        job, outcome = await dispatcher.check(RowSummary(root, spellings[root]), Purpose.TITLE)
        if isinstance(outcome, Fetched) and outcome.answer.is_success and job.hops:
            plan.site.adopt(job.current.url)  # the site has a new domain or folder
        elif isinstance(outcome, Failed) and not job.hops and len(plan.roots) == 1:
            raise NitpickerError(f"cannot reach {readable(root)}: {outcome.error}")
    wanted: Sequence[str] = [url for url in spellings if plan.may_request(url)]
    for start in range(0, len(wanted), _URLS_AT_A_TIME):
        some = {url: spellings[url] for url in wanted[start : start + _URLS_AT_A_TIME]}
        ensure_rows(work, plan, list(some), some)
        work.frontier.choose(dict.fromkeys(some, Purpose.PAGE), depth=0)
    return True
