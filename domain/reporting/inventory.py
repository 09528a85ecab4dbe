"""The site as it stands now: its pages, and all that they link to and load."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from nitpicker.domain.excerpts import one_line
from nitpicker.domain.ordering import natural_key
from nitpicker.domain.page import Link, Page, Resource, State
from nitpicker.domain.reporting.targets import Condition, Target
from nitpicker.domain.reporting.text import plain

Item = TypeVar("Item")

_NOT_CURRENT = (State.NEW, State.UNLINKED, State.SKIPPED)
_LOADED = Link("", None, "")  # how a page mentions a resource


class Inventory:
    """Rows outlive the links to them, so what nothing reaches any more is left out.

    `pages` are the site's own HTML pages, `links` every URL that is not a redirect,
    and `resources` what the pages load. Each is in natural order, the site's own first.
    """

    def __init__(self, rows: Iterable[Page], resources: Iterable[Resource]) -> None:
        stored = {page.url: page for page in _compacted(rows)}
        self.unlinked = {url for url, page in stored.items() if page.state is State.UNLINKED}
        self._destinations = {
            url: page.redirect.destination
            for url, page in stored.items()
            if page.redirect and page.state is State.REDIRECTING
        }
        self._targets = {
            url: Target.of(page, one_line(page.meta.title))
            for url, page in stored.items()
            if url not in self._destinations
        }
        self._resources = {
            url: Target(url, is_external, answer, is_resource=True)
            for url, is_external, answer in resources
        }
        for url in sorted(self._destinations, key=natural_key):
            self.target(url).redirected_from.append(url)
        own = sorted(filter(_is_own_page, stored.values()), key=lambda page: natural_key(page.url))
        self.pages = [self._mended(page, stored) for page in own]
        for page in self.pages:
            self._note_mentions(page)
        self.links = _in_order(
            target
            for url, target in self._targets.items()
            if (url in stored and stored[url].scraped)
            or target.redirected_from
            or target.referrers()
        )
        strays = _loaded_by_hidden_rows(self._resources, stored)
        self.resources = _in_order(
            item for url, item in self._resources.items() if item.referrers() or url in strays
        )

    def target(self, url: str) -> Target:
        """Return where a link to `url` ends."""
        url = self._destinations.get(url, url)
        if url not in self._targets:
            # The repository hides the rows in which the original left a password.
            self._targets[url] = Target(url, is_external=False, remark="not requested")
        return self._targets[url]

    def title_of(self, url: str) -> str:
        return self._targets[url].title if url in self._targets else ""

    def broken_on(self, page: Page) -> list[Target]:
        used = dict.fromkeys(self.target(link.url) for link in page.links)
        return [
            item for item in (*used, *self.resources_of(page)) if item.condition is Condition.BROKEN
        ]

    def resources_of(self, page: Page) -> list[Target]:
        return [self._resources[url] for url in page.resources if url in self._resources]

    def broken(self) -> list[Target]:
        """The site's own first, then by how many pages they spoil."""
        found = {
            target.url: target
            for target in (*self.resources, *self.links)
            if target.condition is Condition.BROKEN
        }
        return sorted(found.values(), key=lambda item: (item.is_external, -len(item.referrers())))

    def _mended(self, page: Page, stored: dict[str, Page]) -> Page:
        """Undo what the original does to a page that it reached through a redirect.

        It stores the links again for each way in, and hangs the resources on the redirect.
        """
        ways_in = self.target(page.url).redirected_from
        if not (page.trace.by_original and ways_in):
            return page
        loaded = (url for way in (page.url, *ways_in) for url in stored[way].resources)
        resources = tuple(url for url in dict.fromkeys(loaded) if url not in (page.url, *ways_in))
        return page._replace(links=tuple(unrepeated(page.links)), resources=resources)

    def _note_mentions(self, page: Page) -> None:
        for link in page.links:
            self.target(link.url).mention(page.url, link)
        for resource in self.resources_of(page):
            resource.mention(page.url, _LOADED)


def unrepeated(items: Sequence[Item]) -> Sequence[Item]:
    """Return the shortest start of `items` that, repeated, gives all of them."""
    total = len(items)
    lengths = (length for length in range(1, total // 2 + 1) if total % length == 0)
    return items[: next((n for n in lengths if items[n:] == items[:-n]), total)]


def _compacted(rows: Iterable[Page]) -> Iterable[Page]:
    """Let pages share their equal links and URLs, so that millions of links fit in memory."""
    links: dict[Link, Link] = {}
    urls: dict[str, str] = {}

    def first_seen(link: Link) -> Link:
        link = Link(urls.setdefault(link.url, link.url), link.fragment, link.text)
        links[link] = link
        return link

    for page in rows:
        yield page._replace(
            links=tuple([links.get(link) or first_seen(link) for link in page.links]),
            resources=tuple([urls.setdefault(url, url) for url in page.resources]),
            images=(),
        )


def _loaded_by_hidden_rows(resources: Iterable[str], stored: dict[str, Page]) -> set[str]:
    """The original hangs the start page's resources on the row with the password in it.

    Until our first update, no other resource is without a page that loads it.
    """
    if any(page.scraped and not page.trace.by_original for page in stored.values()):
        return set()
    loaded = {url for page in stored.values() for url in page.resources}
    return {url for url in resources if url not in loaded and plain(url) not in stored}


def _is_own_page(page: Page) -> bool:
    is_html = page.answer is not None and page.answer.is_html
    return page.is_target and is_html and not page.redirect and page.state not in _NOT_CURRENT


def _in_order(targets: Iterable[Target]) -> list[Target]:
    return sorted(targets, key=lambda target: (target.is_external, natural_key(target.url)))
