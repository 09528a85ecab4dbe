"""PageRepository, ResourceRepository and Frontier, in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from nitpicker.adapters.memory.contents import MemoryTables
from nitpicker.adapters.memory.records import MemoryFiles
from nitpicker.domain.archive.page import (
    Link,
    Page,
    Redirect,
    Reference,
    Resource,
    Snapshot,
    State,
    Validators,
    Version,
)
from nitpicker.domain.archive.uses import ListedPage, Referrer, Uses
from nitpicker.domain.crawling.frontier import Reached, RowSummary, TurnResult, resource_summary
from nitpicker.domain.fetching.visits import NotModified, Purpose
from nitpicker.domain.ports.site_content import IsExternal
from nitpicker.domain.urls.ordering import natural_key


class MemoryPages:
    """The PageRepository port, on dictionaries."""

    def __init__(self, contents: MemoryTables) -> None:
        self._contents = contents
        self._pages = contents.pages

    def load(self, urls: Collection[str], children: bool = True) -> dict[str, Page]:
        pages = (self._pages[url] for url in urls if url in self._pages)
        return {page.url: page if children else _without_children(page) for page in pages}

    def index(self) -> list[ListedPage]:
        pages = (self._pages[url] for url in sorted(self._pages, key=natural_key))
        return [
            ListedPage(page.url, page.status, page.meta.title, page.is_document) for page in pages
        ]

    def uses(self, urls: Collection[str] | None = None) -> Uses:
        """Return the uses of all pages. That is more than is asked for, which does no harm."""
        pages = self._pages.values()
        return Uses(
            {p.url: [link.url for link in p.links] for p in pages if p.links},
            {p.url: list(p.resources) for p in pages if p.resources},
            {p.url: [named.url for named in p.references] for p in pages if p.references},
        )

    def links_to(self, urls: Collection[str]) -> dict[str, list[Link]]:
        return {
            page.url: [link for link in page.links if link.fragment or link.url in urls]
            for page in self._pages.values()
        }

    def references(self) -> dict[str, list[Reference]]:
        return {page.url: list(page.references) for page in self._pages.values() if page.references}

    def scan(self, children: bool = True) -> Iterator[Page]:
        for page in list(self._pages.values()):
            yield (page if children else _without_children(page))

    def summaries(self, urls: Collection[str]) -> dict[str, RowSummary]:
        spelled = self._contents.spellings.get
        return {
            url: RowSummary(
                url,
                spelled(url, url),
                p.state,
                p.is_target,
                p.is_external,
                p.validators,
                p.is_fine_page,
            )
            for url, p in self.load(urls).items()
        }

    def scan_summaries(self) -> Iterator[RowSummary]:
        return iter(self.summaries(self.urls()).values())

    def urls(self, prefix: str = "") -> list[str]:
        return sorted(url for url in self._pages if url.startswith(prefix))

    def routes(self) -> list[str]:
        links = ((to.url, to.fragment or "") for page in self._pages.values() for to in page.links)
        found = (url + name for url, name in links if name[1:2] in "/!" and name[2:].strip("/"))
        return list(dict.fromkeys(found))

    def failing(self) -> list[str]:
        return [
            page.url
            for page in self._pages.values()
            if page.scraped
            and page.state is not State.SKIPPED
            and not 0 <= (page.status or 0) < 400
        ]

    def skipped(self) -> dict[str, str]:
        own = (page for page in self._pages.values() if not page.is_external)
        return {page.url: page.skip_reason or "" for page in own if page.state is State.SKIPPED}

    def fine_pages(self) -> list[str]:
        return [url for url, page in self._pages.items() if page.is_fine_page]

    def templates(self) -> dict[str, str | None]:
        return {url: page.trace.template for url, page in self._pages.items() if page.is_fine_page}

    def redirects(self) -> dict[str, Redirect]:
        return {url: page.redirect for url, page in self._pages.items() if page.redirect}

    def referrers(self, urls: Collection[str]) -> dict[str, list[Referrer]]:
        found, redirects, urls = defaultdict(list), self.redirects(), set(urls)
        for page in self._pages.values():
            for link in _links_and_references(page):
                destination = redirects[link.url].destination if link.url in redirects else None
                for url in {link.url, destination}:
                    if url and url in urls:
                        found[url].append(Referrer(page.url, link.text, link.url))
        return dict(found)

    def snapshot(self, url: str) -> Snapshot | None:
        has_one = url in self._pages and self._pages[url].has_snapshot
        return self._contents.snapshots.get(url) if has_one else None

    def snapshots(self, urls: Collection[str]) -> dict[str, Snapshot]:
        return {url: snapshot for url in urls if (snapshot := self.snapshot(url))}

    def save(
        self,
        versions: Sequence[Version],
        is_external: IsExternal,
        spellings: Mapping[str, str] | None = None,
        stored: Mapping[str, Page] | None = None,
    ) -> None:
        contents = self._contents
        for page, snapshot in versions:
            self._pages[page.url] = page
            hop = (page.redirect.destination, page.redirect.next_url) if page.redirect else ()
            for url in (*hop, *(link.url for link in _links_and_references(page))):
                self._pages.setdefault(url, Page(url, is_external(url)))
            for url in page.resources:
                contents.resources.setdefault(url, Resource(url, is_external(url)))
            if snapshot:
                contents.snapshots[page.url] = snapshot
        contents.spellings.update(spellings or {})

    def refresh(self, confirmations: Mapping[str, NotModified]) -> None:
        for url, (answer, validators, _) in confirmations.items():
            page = self._pages[url]
            assert page.answer
            headers = {**(page.answer.headers if answer.status == 304 else {}), **answer.headers}
            refreshed = page.answer._replace(headers=headers)
            self._pages[url] = page._replace(answer=refreshed, validators=validators)

    def forget_validators(self) -> None:
        for url, page in self._pages.items():
            self._pages[url] = page._replace(validators=Validators())

    def number_in_order(self) -> None:
        """Do nothing. The order is a column of the file format, which no use case reads."""


class MemoryResources:
    """The ResourceRepository port, on a dictionary."""

    def __init__(self, contents: MemoryTables) -> None:
        self._resources = contents.resources
        self._pages = contents.pages

    def resources(self) -> Iterator[Resource]:
        return iter(list(self._resources.values()))

    def load(self, urls: Collection[str]) -> dict[str, Resource]:
        return {url: self._resources[url] for url in urls if url in self._resources}

    def failing(self) -> list[Resource]:
        return [r for r in self._resources.values() if r.answer and not 0 <= r.answer.status < 400]

    def referrers(self, urls: Collection[str]) -> dict[str, list[str]]:
        found, wanted = defaultdict(list), set(urls)
        for page in self._pages.values():
            for url in filter(wanted.__contains__, page.resources):
                found[url].append(page.url)
        return dict(found)

    def save(self, resources: Sequence[Resource]) -> None:
        self._resources.update((resource.url, resource) for resource in resources)


class MemoryFrontier:
    """The Frontier port, on dictionaries."""

    def __init__(self, contents: MemoryTables) -> None:
        self._contents = contents
        self._reached = contents.reached
        self._results = contents.results
        self._resources_done = contents.resources_done

    def open(self) -> None:
        self.close()

    def choose(self, purposes: Mapping[str, Purpose], depth: int) -> list[Reached]:
        for url, purpose in purposes.items():
            self._reached[url] = (self._reached.get(url, (depth,))[0], purpose)
        return self._waiting_pages(purposes)

    def follow_links(self, urls: Collection[str], depth: int) -> list[Reached]:
        pages = self._contents.pages
        links = (link.url for url in urls for link in _links_and_references(pages[url]))
        new = {url: (depth, None) for url in links if url not in self._reached}
        self._reached.update(new)
        return self._waiting_pages(new)

    def follow_resources(self, urls: Collection[str]) -> list[RowSummary]:
        loaded = (resource for url in urls for resource in self._contents.pages[url].resources)
        return self._add_resources(loaded)

    def add_resources(self, urls: Collection[str], is_external: IsExternal) -> list[RowSummary]:
        for url in urls:
            self._contents.resources.setdefault(url, Resource(url, is_external(url)))
        return self._add_resources(urls)

    def _add_resources(self, urls: Iterable[str]) -> list[RowSummary]:
        new = {url: False for url in urls if url not in self._resources_done}
        self._resources_done.update(new)
        return self._resource_summaries(new)

    def finish(self, results: Mapping[str, TurnResult], at: datetime) -> None:
        self._results.update(results)
        for url, result in results.items():
            self._contents.visited[url] = None if result is TurnResult.FAILED else at

    def finish_resources(self, urls: Collection[str]) -> None:
        self._resources_done.update(dict.fromkeys(urls, True))

    def waiting(self) -> tuple[list[Reached], list[RowSummary]]:
        resources = [url for url, done in self._resources_done.items() if not done]
        return self._waiting_pages(self._reached), self._resource_summaries(resources)

    def results(self) -> dict[str, TurnResult]:
        return dict(self._results)

    def unreached(self) -> list[str]:
        pages = self._contents.pages
        return [url for url in pages if pages[url].scraped and url not in self._results]

    def close(self) -> None:
        for table in (self._reached, self._results, self._resources_done):
            table.clear()

    def index_links(self) -> None:
        pass

    def _waiting_pages(self, urls: Collection[str]) -> list[Reached]:
        summary = MemoryPages(self._contents).summaries(
            [url for url in urls if url not in self._results]
        )
        return [Reached(summary[url], *self._reached[url]) for url in summary]

    def _resource_summaries(self, urls: Collection[str]) -> list[RowSummary]:
        resources, spellings = self._contents.resources, self._contents.spellings
        digests = {url: file.digest for url, file in MemoryFiles(self._contents).load(urls).items()}
        found = (
            resource_summary(url, spellings.get(url), resources[url].answer, digests.get(url))
            for url in urls
        )
        return [summary for summary in found if summary]


def _links_and_references(page: Page) -> list[Link]:
    return [*page.links, *(Link(reference.url, None, "") for reference in page.references)]


def _without_children(page: Page) -> Page:
    return page._replace(links=(), images=(), resources=(), references=())
