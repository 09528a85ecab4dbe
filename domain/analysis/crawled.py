"""The crawl as analyzers see it: which pages they read, and what lies behind a URL."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from nitpicker.domain.page import Page, Resource, State


class CrawledSite(NamedTuple):
    """`pages` lack their links and resources, which `with_links` reads a few pages at a time."""

    pages: Mapping[str, Page]
    resources: Mapping[str, Resource]
    sitemap: Collection[str]
    with_links: Callable[[], Iterator[Page]]

    def route(self, url: str) -> list[str]:
        """Return a URL and each one that it redirects to. In a loop the last is a repeat."""
        route = [url]
        while (page := self.pages.get(route[-1])) and page.state is State.REDIRECTING:
            assert page.redirect
            route.append(page.redirect.next_url)
            if route[-1] in route[:-1]:
                break
        return route


def is_site_html(page: Page) -> bool:
    """Whether the archive holds this page's HTML, however stale."""
    is_html = page.answer is not None and page.answer.is_html
    return is_html and page.is_target and not page.is_external and page.redirect is None


def is_reached(page: Page) -> bool:
    return page.scraped and page.skip_reason is None


def is_stale(page: Page) -> bool:
    """A page that fails now keeps the snapshot of its last good answer."""
    return page.state is State.FAILED and page.trace.last_good_until is not None


def is_error_page(page: Page) -> bool:
    return not (is_stale(page) or (page.answer and page.answer.is_success))


def remarks(site: CrawledSite) -> Iterator[str]:
    """Account for the pages that are not analyzed as they stand on the site."""
    held = [page for page in site.pages.values() if is_site_html(page)]
    reached = [page for page in held if is_reached(page)]
    counts = {
        "pages left out, since the last run did not reach them": len(held) - len(reached),
        "error pages, which only main-contents and search read": sum(map(is_error_page, reached)),
        "failing pages, analyzed as they last answered": sum(map(is_stale, reached)),
    }
    return (f"{words}: {count:,}" for words, count in counts.items() if count)
