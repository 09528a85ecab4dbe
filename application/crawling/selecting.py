"""Puts a run's first URLs into its frontier."""

from collections.abc import Mapping, Sequence

from nitpicker.application.fetching.dispatcher import Dispatcher
from nitpicker.application.fetching.sitemap_reader import SitemapReader
from nitpicker.application.history.lookup import named_rows
from nitpicker.application.results import Reporter
from nitpicker.domain.archive.page import Page, Version
from nitpicker.domain.crawling import targets
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.sitemaps import left_urls, stale_urls
from nitpicker.domain.crawling.targets import Selection
from nitpicker.domain.errors import NitpickerError
from nitpicker.domain.fetching.visits import Purpose
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import readable
from nitpicker.domain.urls.suggestions import missing_url_warnings
from nitpicker.domain.urls.typed_urls import is_url, without_password


def seed_starts(work: Workspace, plan: Plan, spellings: Mapping[str, str] | None = None) -> None:
    starts = targets.choose_targets(plan.state.starts, None, ()).chosen
    ensure_rows(work, plan, starts, spellings)
    work.frontier.choose(dict.fromkeys(starts, Purpose.PAGE), depth=0)


async def seed_selection(
    work: Workspace, plan: Plan, selection: Selection, dispatcher: Dispatcher, reporter: Reporter
) -> bool:
    """Return whether anything was chosen."""
    pages, starts = work.pages, plan.state.starts
    typed = [text for text in selection.urls if is_url(text, starts[0])]
    for text in sorted(set(selection.urls).difference(typed)):
        reporter.warn(f"{without_password(text)!r} is not in the archive: it is not a URL")
    given = named_rows(pages, typed, starts[0], plan.rules.drop_query)
    chosen, unknown = targets.choose_targets(starts, given, pages.summaries(given))
    for warning in missing_url_warnings(unknown, pages.urls() if unknown else ()):
        reporter.warn(warning)
    if selection.match:
        chosen += targets.matching(selection.match, pages.urls(), plan)
    if "failed" in selection.select:
        chosen += pages.failing()
    if "sitemap" in selection.select:
        chosen += await _by_sitemap(work, plan, dispatcher, reporter)

    purposes = {}
    listed = set(starts)
    for url, known in pages.summaries(chosen).items():
        if purpose := targets.purpose_of_selected(known, plan, listed):
            purposes[url] = purpose
        elif url in given:
            reporter.warn(
                f"{readable(url)} is on another host, which --no-fetch-external rules out"
            )
    work.frontier.choose(purposes, depth=0)
    return bool(purposes)


async def _by_sitemap(
    work: Workspace, plan: Plan, dispatcher: Dispatcher, reporter: Reporter
) -> list[str]:
    sitemaps = await SitemapReader(plan, dispatcher, reporter).read()
    if sitemaps is None:
        raise NitpickerError(
            "--select sitemap: no sitemap could be read, from robots.txt or at /sitemap.xml"
        )
    stored = work.sitemap.entries()
    stale, left = stale_urls(sitemaps, stored), left_urls(sitemaps, stored)
    if not plan.settings.recursive:
        stale = list(set(stale).intersection(plan.state.starts))
    members = {url: sitemaps.lastmods[url] for url in stale if url in sitemaps.lastmods}
    ensure_rows(work, plan, list(members))
    work.sitemap.update(members, left)
    return stale


def ensure_rows(
    work: Workspace, plan: Plan, urls: Sequence[str], spellings: Mapping[str, str] | None = None
) -> None:
    known = work.pages.summaries(urls)
    placeholders = [
        Version(Page(url, plan.site.is_external(url))) for url in urls if url not in known
    ]
    respelled = {url: spelling for url, spelling in (spellings or {}).items() if url not in known}
    work.pages.save(placeholders, plan.site.is_external, respelled)
