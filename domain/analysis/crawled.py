"""The crawl as analyzers see it: which pages they read, and what lies behind a URL."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, lru_cache

from nitpicker.domain.archive.file import FileLoads
from nitpicker.domain.archive.indexing import Alternate
from nitpicker.domain.archive.page import (
    Answer,
    Link,
    Metadata,
    Page,
    Reference,
    Resource,
    State,
    Validators,
    is_error_page,
    is_stale,
)
from nitpicker.domain.archive.uses import Uses
from nitpicker.domain.fetching.link_health import Diagnosis, Health, diagnose, diagnose_page
from nitpicker.domain.urls import readable
from nitpicker.domain.urls.asset_names import without_cache_busters

_PAGES_KEPT = 64
_JUDGED_HEADERS = ("content-security-policy", "link", "x-robots-tag")


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawledSite:
    """The whole site, for the rules that look across pages.

    `pages` and `resources` are abridged. The callables read the rest from the archive. `roots` are
    the start URLs, unless those are a list. The crawl `is_whole` if it followed every link.
    `visited` is the time of the latest run. `orphans` are in the inventory and out of reach.
    """

    pages: Mapping[str, Page]
    resources: Mapping[str, Resource]
    loads: FileLoads
    sitemap: Collection[str]
    sitemap_alternates: Mapping[str, tuple[Alternate, ...]]
    starts: Sequence[str]
    orphans: Sequence[str]
    roots: Sequence[str]
    hosts: Collection[str]
    is_whole: bool
    visited: datetime | None
    outages: Container[str]  # URLs of other hosts that have answered 5xx in several runs in a row
    certificates: Mapping[str, datetime]
    uses: Callable[[], Uses]
    links_to: Callable[[Collection[str]], Mapping[str, Sequence[Link]]]
    references: Callable[[], Mapping[str, Sequence[Reference]]]
    load: Callable[[str], Page]
    source: Callable[[str], str]  # the text of a page or a stylesheet
    added_after: Callable[[int], set[str]]  # the URLs that later runs were the first to request
    is_excluded: Callable[[str], bool]
    _spellings: dict[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)

    def spellings_on(self, url: str) -> Mapping[str, Sequence[str]]:
        """What a page names, under each URL that a finding may know it by."""
        if url not in (known := self._spellings):
            page, found = self.load(url), defaultdict(list)
            for named in (*page.named_urls, *self.loads.loaded_by(page.resources)):
                for key in {named, without_cache_busters(named)}:
                    found[key].append(named)
            if len(known) >= _PAGES_KEPT:
                del known[next(iter(known))]
            known[url] = found
        return known[url]

    def diagnose(self, url: str) -> Diagnosis:
        """Judge a URL by the end of its redirects."""
        route = self.route(url)
        if route[-1] in route[:-1]:
            return Diagnosis(Health.LOOPING, " -> ".join(map(readable, route)))
        found = diagnose_page(self.pages.get(route[-1]), route[-1] in self.outages)
        if found.health is Health.NOT_REQUESTED and (resource := self.resources.get(url)):
            return self.diagnose_resource(resource)
        return found

    def diagnose_resource(self, resource: Resource) -> Diagnosis:
        return diagnose(resource.answer, resource.is_external, None, resource.url in self.outages)

    def has_unread_pages(self, read: Container[str]) -> bool:
        return any(page.is_fine_page and url not in read for url, page in self.pages.items())

    def route(self, url: str) -> list[str]:
        """Return a URL and each one that it redirects to. In a loop the last is a repeat."""
        route = [url]
        while (page := self.pages.get(route[-1])) and page.state is State.REDIRECTING:
            assert page.redirect
            route.append(page.redirect.next_url)
            if route[-1] in route[:-1]:
                break
        return route


def abridged_pages(pages: Iterable[Page]) -> dict[str, Page]:
    """Keep only what the rules read, and what is equal once, since all pages are in memory."""
    shared, no_validators = cache(lambda trace: trace), Validators()
    return {
        page.url: page._replace(
            answer=_abridged(page.answer),
            meta=Metadata(
                title=page.meta.title, description=page.meta.description, noindex=page.meta.noindex
            ),
            validators=no_validators,
            trace=shared(page.trace),
        )
        for page in pages
    }


def abridged_resources(resources: Iterable[Resource]) -> dict[str, Resource]:
    return {one.url: one._replace(answer=_abridged(one.answer)) for one in resources}


def _abridged(answer: Answer | None) -> Answer | None:
    """Return an answer with only the headers that rules read.

    Any header may explain a failure, so only a success loses some.
    """
    if answer is None or not answer.is_success:
        return answer
    kept = ((name, answer.headers[name]) for name in _JUDGED_HEADERS if name in answer.headers)
    return _shared_answer(answer.status, answer.status_text, answer.content_type, *kept)


@lru_cache(maxsize=256)
def _shared_answer(status: int, text: str, kind: str | None, *headers: tuple[str, str]) -> Answer:
    return Answer(status, text, kind, headers=dict(headers))


def is_site_html(page: Page) -> bool:
    """Whether the archive holds this page's HTML, however stale."""
    is_html = page.answer is not None and page.answer.is_html
    return is_html and page.is_target and not page.is_external and page.redirect is None


def remarks(site: CrawledSite) -> Iterator[str]:
    """Account for the pages that are not analyzed as they stand on the site."""
    held = [page for page in site.pages.values() if is_site_html(page)]
    reached = [page for page in held if page.is_reached]
    counts = {
        "pages left out, since the last run did not reach them": len(held) - len(reached),
        "error pages, which only main-contents and search read": sum(map(is_error_page, reached)),
        "failing or refusing pages, analyzed as they last answered": sum(map(is_stale, reached)),
    }
    return (f"{words}: {count:,}" for words, count in counts.items() if count)
