"""The site as it stands now: its pages, and all that they link to and load."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from nitpicker.domain.archive.file import FileLoads
from nitpicker.domain.archive.page import Page, Resource, State, is_error_page
from nitpicker.domain.archive.uses import Uses
from nitpicker.domain.fetching.link_health import is_inside_a_loop
from nitpicker.domain.reporting.targets import Condition, Target
from nitpicker.domain.reporting.text import plain
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.ordering import natural_key

Item = TypeVar("Item")


class Inventory:
    """The URLs that the site reaches.

    Rows outlive the links to them, so what nothing reaches any more is left out.

    `documents` are the site's own HTML, and `pages` those of them that answer with success.
    `links` is every URL that is not a redirect, and `resources` what the pages load. Each is in
    natural order, the site's own first. With `only`, they hold just those URLs, and the rest of
    the arguments need cover only what those name and what names them.

    Of a page's metadata and headers, it need have only the language, title, description, canonical
    URL and what search engines are told. A table that shows more reads `whole_pages`.
    """

    def __init__(
        self,
        rows: Iterable[Page],
        resources: Iterable[Resource],
        read_uses: Callable[[], Uses],
        loads: FileLoads,
        outages: Container[str] = (),
        only: Container[str] | None = None,
    ) -> None:
        self._stored = stored = {page.url: page for page in rows}
        self._loads, self._only = loads, only
        self._read_uses = read_uses
        self._targets = _TargetsByUrl()
        self._resources = {
            url: Target(url, is_external, answer, is_resource=True, has_lasted=url in outages)
            for url, is_external, answer in resources
        }
        redirects = {}
        for url, page in stored.items():
            if page.redirect and page.state is State.REDIRECTING:
                redirects[url] = page.redirect.destination
            else:
                self._targets[url] = Target.of(page, _title_of(page), url in outages)
        ends = {url: self._targets[redirects[url]] for url in sorted(redirects, key=natural_key)}
        for url, target in ends.items():
            target.redirected_from.append(url)
        self._targets |= ends
        self._detours: dict[str, list[str]] = {url: [] for url in ends}
        self._note_referrers(uses := self._undoubled(read_uses()))
        self._link_counts = {url: len(links) for url, links in uses.links.items()}

    def target(self, url: str) -> Target:
        """Return where a link to `url` ends."""
        return self._targets[url]

    def title_of(self, url: str) -> str:
        """Return a page's title.

        A page that is no longer reached keeps its last title. An error page has none.
        """
        page = self._stored.get(url)
        return _title_of(page) if page and not is_error_page(page) else ""

    def links_of(self, url: str) -> list[Target]:
        return list(map(self._targets.__getitem__, self._uses.links.get(url, ())))

    def resources_of(self, url: str) -> list[Target]:
        return self._files(self._uses.resources.get(url, ()))

    def count_links(self, url: str) -> int:
        return self._link_counts.get(url, 0)

    @cached_property
    def unlinked(self) -> set[str]:
        return {url for url, page in self._stored.items() if page.state is State.UNLINKED}

    @cached_property
    def documents(self) -> list[Page]:
        own = (t for t in self.links if t.url in self._stored and self._stored[t.url].is_document)
        return [self._stored[target.url] for target in own]

    @cached_property
    def pages(self) -> list[Page]:
        return [page for page in self.documents if page.is_fine_page]

    @cached_property
    def referring(self) -> list[Page]:
        """The pages that count as referrers."""
        return list(filter(_refers, self.documents))

    @cached_property
    def redirects(self) -> list[tuple[Page, Sequence[str]]]:
        """Each URL that redirects, with the pages that name that very URL."""
        return [(self._stored[url], referrers) for url, referrers in self._detours.items()]

    @cached_property
    def unlisted(self) -> list[Page]:
        """The rows that are neither among the links nor redirects."""
        listed = {target.url for target in self.used} | self._detours.keys()
        return [page for url, page in self._stored.items() if url not in listed]

    @cached_property
    def links(self) -> list[Target]:
        ends = (target for url, target in self._targets.items() if url == target.url)
        return self._in_order(t for t in ends if t.referrers or self._stands_alone(t))

    @cached_property
    def resources(self) -> list[Target]:
        strays = self._loaded_by_hidden_rows()
        return self._in_order(t for t in self._resources.values() if t.referrers or t.url in strays)

    @cached_property
    def used(self) -> list[Target]:
        """Links and resources, the worst first. What is both is listed once."""
        worst_first = {condition: rank for rank, condition in enumerate(Condition)}
        ranked = sorted((*self.links, *self.resources), key=lambda t: worst_first[t.condition])
        merged: dict[str, Target] = {}
        for target in ranked:
            if (first := merged.setdefault(target.url, target)) is not target:
                merged[target.url] = first.joined_by(target)
        return list(merged.values())

    @cached_property
    def broken(self) -> list[Target]:
        """The broken URLs: the site's own first, then by how many pages they spoil."""
        found = (target for target in self.used if target.condition is Condition.BROKEN)
        return sorted(found, key=lambda target: (target.is_external, -len(target.referrers)))

    @cached_property
    def _uses(self) -> Uses:
        """They are large, so they are read again for the few tables that list them."""
        return self._undoubled(self._read_uses())

    def _files(self, named: Sequence[str]) -> list[Target]:
        loaded = dict.fromkeys((*named, *self._loads.loaded_by(named)))
        return [self._resources[url] for url in loaded if url in self._resources]

    def _stands_alone(self, target: Target) -> bool:
        """Whether it is listed though no page links to it, as a start page is."""
        page = self._stored.get(target.url)
        if target.is_external and target.condition is Condition.BROKEN:
            return False
        is_own = page and page.scraped and not is_inside_a_loop(target.url, target.remark)
        return bool(is_own or target.redirected_from)

    def _undoubled(self, uses: Uses) -> Uses:
        """The original stores a page's links again for each redirect to it.

        It also hangs the page's resources on those redirects.
        """
        links, resources = dict(uses.links), dict(uses.resources)
        for url, page in self._stored.items():
            if page.trace.by_original and page.is_document and self.target(url).redirected_from:
                ways = (url, *self.target(url).redirected_from)
                loaded = dict.fromkeys(file for way in ways for file in resources.get(way, ()))
                links[url] = unrepeated(links.get(url, ()))
                resources[url] = [file for file in loaded if file not in ways]
        return uses._replace(links=links, resources=resources)

    def _note_referrers(self, uses: Uses) -> None:
        for url in dict.fromkeys((*uses.links, *uses.resources, *uses.references)):
            page = self._stored.get(url)
            if _refers(page) if page else self._only is not None:
                named = (*uses.links.get(url, ()), *uses.references.get(url, ()))
                files = self._files(uses.resources.get(url, ()))
                for target in {*map(self._targets.__getitem__, named), *files}:
                    if target.url != url:
                        target.referrers.append(url)
                for detour in self._detours.keys() & named:
                    self._detours[detour].append(url)

    def _loaded_by_hidden_rows(self) -> set[str]:
        """Return the resources of rows that are not shown.

        The original hangs the start page's resources on the row with the password in it. Until our
        first update, no other resource is without a page that loads it.
        """
        stored = self._stored
        if not stored or any(p.scraped and not p.trace.by_original for p in stored.values()):
            return set()
        loaded = {url for page in stored for url in self._uses.resources.get(page, ())}
        return {url for url in self._resources if url not in loaded and plain(url) not in stored}

    def _in_order(self, targets: Iterable[Target]) -> list[Target]:
        wanted = (t for t in targets if self._only is None or t.url in self._only)
        return sorted(wanted, key=lambda target: (target.is_external, natural_key(target.url)))


class _TargetsByUrl(dict[str, Target]):
    """Targets by URL, with a stand-in for a URL whose row is hidden."""

    def __missing__(self, url: str) -> Target:
        # The repository hides the rows in which the original left a password.
        return self.setdefault(url, Target(url, is_external=False, remark="not requested"))


def _title_of(page: Page) -> str:
    """Most titles are one line already, and then take no memory twice."""
    title = one_line(stored := page.meta.title)
    return stored if stored == title else title


def _refers(page: Page) -> bool:
    """Whether a page counts as a referrer.

    The analyzers read the same pages, so a finding has as many as the URL that it names.
    """
    return page.is_document and not is_error_page(page)


def unrepeated(items: Sequence[Item]) -> Sequence[Item]:
    """Return the shortest start of `items` that, repeated, gives all of them."""
    total = len(items)
    lengths = (length for length in range(1, total // 2 + 1) if total % length == 0)
    return items[: next((n for n in lengths if items[n:] == items[:-n]), total)]
