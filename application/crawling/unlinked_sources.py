"""URLs that are visited though no link leads to them: the sitemap's, and an inventory's."""

import re
from collections.abc import Sequence

from nitpicker.application.crawling.selecting import ensure_rows
from nitpicker.application.results import Reporter
from nitpicker.domain.archive.file import FileLoads
from nitpicker.domain.crawling.frontier import Reached
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.crawling.sitemaps import SiteSitemaps
from nitpicker.domain.errors import UsageError
from nitpicker.domain.fetching.visits import Purpose
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.urls import origin_of
from nitpicker.domain.urls.typed_urls import typed_address

_INDEX_FILE = re.compile(r"/index\.(?:s?html?|php)$")
_FOUND_BY_NAME = ("/robots.txt", "/sitemap.xml", "/favicon.ico")


def take_inventory(
    work: Workspace, plan: Plan, typed: Sequence[str] | None, reporter: Reporter
) -> None:
    """Store the list of what the server holds.

    It is remembered, or the next update would call its orphans unlinked.
    """
    if typed is None:
        return
    if not plan.settings.recursive:
        raise UsageError("--inventory needs a crawl that follows links")
    listed = {typed_address(text, plan.roots[0]).url: False for text in typed}
    inside = {url: False for url in listed if plan.site.in_scope(url)}
    if len(inside) < len(listed):
        reporter.warn(f"{len(listed) - len(inside):,} of the inventory's URLs are out of scope")
    work.properties.save_inventory(inside)


def choose_unlinked(work: Workspace, plan: Plan, sitemaps: SiteSitemaps | None) -> list[Reached]:
    """Add these URLs to the frontier. Call this when all that links lead to has been visited."""
    wanted = _orphans(work, plan)
    if plan.options.from_sitemap:
        # A sitemap that cannot be read has not lost its pages.
        wanted += sitemaps.lastmods if sitemaps else ()
        wanted += () if sitemaps and sitemaps.whole else work.sitemap.urls()
    wanted = list(dict.fromkeys(filter(plan.site.in_scope, wanted)))
    ensure_rows(work, plan, wanted)
    return work.frontier.choose(dict.fromkeys(wanted, Purpose.PAGE), depth=1) if wanted else []


def served_orphans(archive: Archive) -> list[str]:
    urls = [url for url, is_orphan in archive.properties.inventory().items() if is_orphan]
    pages = archive.pages.load(urls)
    answers = {url: pages[url].answer for url in urls if url in pages and pages[url].is_reached}
    return [url for url, answer in answers.items() if answer and answer.is_success]


def _orphans(work: Workspace, plan: Plan) -> list[str]:
    inventory = work.properties.inventory()
    if inventory and not plan.state.has_found_orphans and plan.state.is_complete:
        reached = work.frontier.results().keys()
        users = work.resources.referrers([row.url for row in work.resources.resources()])
        loaded = [url for url in users if not reached.isdisjoint(users[url])]
        loaded += FileLoads(work.files.loads()).loaded_by(loaded)
        loaded += (origin_of(root) + path for root in plan.roots for path in _FOUND_BY_NAME)
        used = {_file_of(url) for url in (*reached, *loaded)}
        inventory = {url: _file_of(url) not in used for url in inventory}
        work.properties.save_inventory(inventory)
        plan.state.has_found_orphans = True
    return [url for url, is_orphan in inventory.items() if is_orphan]


def _file_of(url: str) -> str:
    """Return the file that a URL stands for.

    A server's file answers with any query, and an index file also under its folder's name.
    """
    return _INDEX_FILE.sub("", url.partition("?")[0]).rstrip("/")
