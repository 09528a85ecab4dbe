"""Finds in an archive the pages that a visual check opens."""

from collections.abc import Sequence
from typing import NamedTuple

from nitpicker.application.results import Reporter
from nitpicker.domain.archive.looks import FlawWeight, Look
from nitpicker.domain.archive.page import Page, State
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.dom import PageReader
from nitpicker.domain.extraction.parsing import parse_document
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.urls import readable
from nitpicker.domain.urls.typed_urls import typed_address
from nitpicker.domain.visual.sample import choose_pages, has_form

_LEFT = (State.GONE, State.REDIRECTING)


class ChosenPages(NamedTuple):
    """The pages of one visual check.

    `requests` has the spelling of each page to open. Those `due` must be seen. `waiting` were
    checked before and are still there, whether or not they can be opened now.
    """

    requests: dict[str, str]
    due: set[str]
    waiting: set[str]


def choose(
    archive: Archive,
    plan: Plan,
    named: Sequence[str],
    latest: Sequence[Look],
    reader: PageReader,
    reporter: Reporter,
) -> ChosenPages:
    pages, base = archive.pages, plan.state.starts[0]
    wanted = {(a := typed_address(text, base)).url: a.request for text in named}
    for url in filter(plan.site.is_external, wanted):
        raise UsageError(f"the visual check opens only the site's own pages, not {readable(url)}")
    redirects, templates = pages.redirects(), pages.templates()
    starts, named = (
        [redirects[url].destination if url in redirects else url for url in some]
        for some in (plan.roots[:1], wanted)
    )
    recent = sorted(latest, key=lambda look: -look.check)
    rows = pages.load({*named, *(look.url for look in latest)}, children=False)

    def may_open(url: str) -> bool:
        is_barred = url in rows and rows[url].state is State.SKIPPED
        return not (is_barred or plan.site.is_external(url) or plan.skip_reason(url))

    def is_form(url: str) -> bool:
        snapshot = pages.snapshot(url)
        return bool(snapshot) and has_form(
            parse_document(reader, snapshot.html() if snapshot else "")
        )

    for url in (url for url in named if not may_open(url)):
        reporter.warn(f"the visual check leaves out {readable(url)}, as the crawl does")
    waiting = [
        look for look in recent if _is_there(rows.get(look.url)) and not plan.skip_reason(look.url)
    ]
    harmed = (
        look.url for look in waiting if any(f.weight != FlawWeight.BASELINE for f in look.flaws)
    )
    # A page that a crash has cut off from the start page is opened all the same.
    kept = [look.url for look in waiting if look.check >= recent[0].check - 1]
    first = [*(url for url in starts if url in templates or url in kept), *named, *harmed]
    fine = {url: key for url, key in templates.items() if may_open(url)}
    urls = choose_pages(fine, [*filter(may_open, first)], [*filter(may_open, kept)], is_form)
    known = pages.summaries(urls)
    return ChosenPages(
        {url: wanted.get(url) or (known[url].request if url in known else url) for url in urls},
        {url for url in urls if url in named or (url in kept and url in fine)},
        {look.url for look in waiting if look.url in urls or not may_open(look.url)},
    )


def _is_there(page: Page | None) -> bool:
    """Whether a page can still be opened. A page that the user named may have no row."""
    return page is None or page.state not in _LEFT
