"""PageRepository, ResourceRepository and Frontier, in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from nitpicker.adapters.memory.contents import Contents
from nitpicker.domain.frontier import Known, Reached, Verdict, known_resource
from nitpicker.domain.page import Page, Redirect, Resource, Snapshot, State, Validators, Version
from nitpicker.domain.storage import IsExternal, Referrer
from nitpicker.domain.visits import NotModified, Purpose


class MemoryPages:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._pages = contents.pages

    def load(self, urls: Collection[str]) -> dict[str, Page]:
        return {url: self._pages[url] for url in urls if url in self._pages}

    def scan(self, children: bool = True) -> Iterator[Page]:
        for page in list(self._pages.values()):
            yield page if children else page._replace(links=(), images=(), resources=())

    def known(self, urls: Collection[str]) -> dict[str, Known]:
        spelled = self._contents.spellings.get
        return {
            url: Known(url, spelled(url, url), p.state, p.is_target, p.is_external, p.validators)
            for url, p in self.load(urls).items()
        }

    def urls(self, prefix: str = "") -> list[str]:
        return sorted(url for url in self._pages if url.startswith(prefix))

    def failing(self) -> list[str]:
        return [
            page.url
            for page in self._pages.values()
            if page.scraped
            and page.state is not State.SKIPPED
            and not 0 <= (page.status or 0) < 400
        ]

    def count_live(self) -> int:
        live = (State.PRESENT, State.REDIRECTING, State.GONE)
        return sum(page.state in live and not page.is_external for page in self._pages.values())

    def redirects(self) -> dict[str, Redirect]:
        return {url: page.redirect for url, page in self._pages.items() if page.redirect}

    def referrers(self, urls: Collection[str]) -> dict[str, list[Referrer]]:
        found, redirects = defaultdict(list), self.redirects()
        for page in self._pages.values():
            for link in page.links:
                destination = redirects[link.url].destination if link.url in redirects else None
                for url in {link.url, destination}:
                    if url and url in urls:
                        found[url].append(Referrer(page.url, link.text))
        return dict(found)

    def snapshot(self, url: str) -> Snapshot | None:
        has_one = url in self._pages and self._pages[url].has_snapshot
        return self._contents.snapshots.get(url) if has_one else None

    def save(
        self,
        versions: Sequence[Version],
        is_external: IsExternal,
        spellings: Mapping[str, str] | None = None,
    ) -> None:
        contents = self._contents
        for page, snapshot in versions:
            self._pages[page.url] = page
            hop = (page.redirect.destination, page.redirect.next_url) if page.redirect else ()
            for url in (*hop, *(link.url for link in page.links)):
                self._pages.setdefault(url, Page(url, is_external(url)))
            for url in page.resources:
                contents.resources.setdefault(url, Resource(url, is_external(url)))
            if snapshot:
                contents.snapshots[page.url] = snapshot
        contents.spellings.update(spellings or {})

    def refresh(self, confirmations: Mapping[str, NotModified]) -> None:
        for url, (answer, validators) in confirmations.items():
            page = self._pages[url]
            assert page.answer
            headers = {**(page.answer.headers if answer.status == 304 else {}), **answer.headers}
            refreshed = page.answer._replace(headers=headers)
            self._pages[url] = page._replace(answer=refreshed, validators=validators)

    def forget_validators(self) -> None:
        for url, page in self._pages.items():
            self._pages[url] = page._replace(validators=Validators())

    def number_in_order(self) -> None:
        """The order is a column of the file format, which no use case reads."""


class MemoryResources:
    def __init__(self, contents: Contents) -> None:
        self._resources = contents.resources

    def resources(self) -> Iterator[Resource]:
        return iter(list(self._resources.values()))

    def save(self, resources: Sequence[Resource]) -> None:
        self._resources.update((resource.url, resource) for resource in resources)


class MemoryFrontier:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._reached = contents.reached
        self._verdicts = contents.verdicts
        self._resources_done = contents.resources_done

    def open(self) -> None:
        self.close()

    def choose(self, purposes: Mapping[str, Purpose], depth: int) -> list[Reached]:
        for url, purpose in purposes.items():
            self._reached[url] = (self._reached.get(url, (depth,))[0], purpose)
        return self._waiting_pages(purposes)

    def follow_links(self, urls: Collection[str], depth: int) -> list[Reached]:
        links = (link.url for url in urls for link in self._contents.pages[url].links)
        new = {url: (depth, None) for url in links if url not in self._reached}
        self._reached.update(new)
        return self._waiting_pages(new)

    def follow_resources(self, urls: Collection[str]) -> list[Known]:
        loaded = (resource for url in urls for resource in self._contents.pages[url].resources)
        new = {url: False for url in loaded if url not in self._resources_done}
        self._resources_done.update(new)
        return self._known_resources(new)

    def finish(self, verdicts: Mapping[str, Verdict], at: datetime) -> None:
        self._verdicts.update(verdicts)
        for url, verdict in verdicts.items():
            self._contents.visited[url] = None if verdict is Verdict.FAILED else at

    def finish_resources(self, urls: Collection[str]) -> None:
        self._resources_done.update(dict.fromkeys(urls, True))

    def waiting(self) -> tuple[list[Reached], list[Known]]:
        resources = [url for url, done in self._resources_done.items() if not done]
        return self._waiting_pages(self._reached), self._known_resources(resources)

    def verdicts(self) -> dict[str, Verdict]:
        return dict(self._verdicts)

    def unreached(self) -> list[str]:
        pages = self._contents.pages
        return [url for url in pages if pages[url].scraped and url not in self._verdicts]

    def close(self) -> None:
        for table in (self._reached, self._verdicts, self._resources_done):
            table.clear()

    def _waiting_pages(self, urls: Collection[str]) -> list[Reached]:
        known = MemoryPages(self._contents).known(
            [url for url in urls if url not in self._verdicts]
        )
        return [Reached(known[url], *self._reached[url]) for url in known]

    def _known_resources(self, urls: Collection[str]) -> list[Known]:
        resources, spellings = self._contents.resources, self._contents.spellings
        found = (known_resource(url, spellings.get(url), resources[url].answer) for url in urls)
        return [known for known in found if known]
