"""Views: the edit, history, login and filter pages that a site makes for each of its pages.

A URL is taken for a view by how it is linked, and a few of each family are read. The family is
left out only if the site keeps those out of search and they lead to nothing new.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.archive.page import Page
from nitpicker.domain.crawling.left_out import Coverage, LeftOutReason, coverage_of
from nitpicker.domain.crawling.read_so_far import ReadSoFar, Ruling, end_of
from nitpicker.domain.crawling.series import is_next_page
from nitpicker.domain.urls.view_names import adds_a_filter, names_page, view_pattern

_SAMPLE = 5
_SAMPLE_OF_ONE_PATTERN = 2
_HELD_FOR_ONE_SAMPLE = 8
_FEWEST_OF_A_LIST = 5
_MANY = 20
_FEWEST_LISTED = 3


class _LinkPlace(NamedTuple):
    """How a URL is linked."""

    pattern: str
    tool: tuple[str, str] | None = None  # its link's text, and the page that it belongs to
    is_of_a_source: bool = False  # it carries the name of a hidden page that links to it
    is_behind_views: bool = False


def says_noindex(page: Page) -> bool:
    header = page.answer.headers.get("x-robots-tag", "") if page.answer else ""
    return bool(page.meta.noindex) or "noindex" in header.lower()


class Views:
    """Judges families of URLs by samples.

    `samples` has the URLs that were read for each family. It is kept for a resumed run. A *tool* is
    linked from the page that it is about, as "View history" is. A *variant* is linked only from
    hidden pages, as one more combination of filters is.
    """

    def __init__(self, site: ReadSoFar, start: str, samples: dict[str, list[str]]) -> None:
        self._site = site
        self._start = start
        self._samples = samples
        self._ordinary: Counter[str] = Counter()
        self._of_views: set[str] = set()

    @property
    def site_is_hidden(self) -> bool:
        """Where every page says `noindex`, the word tells nothing of any one."""
        start = end_of(self._start, self._site)
        return start is None or says_noindex(start)

    def is_hidden(self, page: Page | None) -> bool:
        """Whether the site itself says that this is no page of its own."""
        if page is None:
            return False
        if says_noindex(page):
            return not self.site_is_hidden
        named = urls.parse(page.meta.canonical) if "?" in page.url and page.meta.canonical else None
        original = self._site.page(named.url) if named and named.url != page.url else None
        return original is not None and original.meta.title == page.meta.title

    def families(self, held: Sequence[str], were_real: Container[str]) -> dict[str, list[str]]:
        """Group those that are linked as views. The others are ordinary pages."""
        sampled = (url for sample in self._samples.values() for url in sample)
        views = {end.url for url in sampled if (end := end_of(url, self._site))}
        real = {view_pattern(url) for url in views if self.is_real(self._site.page(url))}
        doubtful = (url for url in held if url not in were_real)
        places = {url: place for url in doubtful if (place := self._place_of(url, views))}
        sizes, families = Counter(places.values()), defaultdict(list)
        for url, place in places.items():
            if (place.tool or place.pattern not in real) and (
                family := _family_of(place, sizes[place])
            ):
                families[family].append(url)
                self._of_views.add(place.pattern)
        self._ordinary.update(view_pattern(url) for url in held if url not in places)
        return families

    def is_ordinary(self, url: str) -> bool:
        """Whether its pattern has had many pages and no view, so that it need not be judged."""
        pattern = view_pattern(url)
        return self._ordinary[pattern] >= _MANY and pattern not in self._of_views

    def rule(self, family: str, held: Sequence[str], read_before: Container[str]) -> Ruling:
        """Say which of a family's held URLs to read.

        An update reads the same samples as the run before it.
        """
        sample = self._samples.setdefault(family, [])
        if self._shows_real_pages(family):
            return Ruling(list(held), {})
        answered = self._answered(family)
        size = _SAMPLE_OF_ONE_PATTERN if _is_of_one_pattern(family) else _SAMPLE
        size = max(size, min(_SAMPLE, len(held) // _HELD_FOR_ONE_SAMPLE))
        room = size + 2 * self._count_leads(family, answered) - len(answered)
        if room <= 0:
            return Ruling(
                [], dict.fromkeys(held, LeftOutReason.VIEW.reason(family.partition(" ")[0]))
            )
        room = max(room, len(sample) - len(answered))  # a family that fails is soon read whole
        chosen = _spread(sorted(held), read_before, room)
        sample += chosen
        return Ruling(chosen, {})

    def mere_views(self) -> set[str]:
        """The samples that proved to be mere views, and where they redirect to."""
        found = set()
        for family in self._samples:
            if not self._shows_real_pages(family):
                for url in self._answered(family):
                    page, end = self._site.page(url), end_of(url, self._site)
                    found |= set() if self.is_real(page) else {url}
                    found |= {end.url} if end and self.is_hidden(end) else set()
        return found

    def hangs_on(self, url: str, views: Container[str]) -> bool:
        """Whether it is no real page, and only these link to it."""
        page, sources = self._site.page(url), self._site.sources(url)
        return not self.is_real(page) and bool(sources) and all(s in views for s in sources)

    def former_views(self, stored: Iterable[Page]) -> set[str]:
        """Judge rows that the run has not reached, by the patterns of today's views."""
        shut = (family for family in self._samples if not self._shows_real_pages(family))
        patterns, found = {family.partition(" ")[0] for family in shut}, set()
        for page in stored:
            path, mark, query = view_pattern(page.url).partition("?")
            is_alike = not patterns.isdisjoint((path + mark + query, f"{path}{mark}*"))
            if is_alike and not self.is_real(page):
                found.add(page.url)
        return found

    def _place_of(self, url: str, views: Container[str]) -> _LinkPlace | None:
        sources, owners = self._site.sources(url), []
        for source in sources:
            if is_next_page(source, url) and self._is_worth_turning(source):
                return None
            if not self.is_hidden(self._site.page(source)):
                if not names_page(url, source):
                    return None
                owners.append(source)
        if owners:
            return _LinkPlace(view_pattern(url), (sources[min(owners)], min(owners)))
        is_named = any(names_page(url, source) for source in sources)
        is_behind_views = all(source in views for source in sources)
        return _LinkPlace(view_pattern(url), None, is_named, is_behind_views) if sources else None

    def _is_worth_turning(self, url: str) -> bool:
        """Whether a list's next page is read.

        A list is followed to its end, unless it says `nofollow` and lists no page of its own.
        """
        page = self._site.page(url)
        if not (page and page.meta.nofollow and self.is_hidden(page)):
            return True
        own = self._links(url).difference(*map(self._links, self._before([url])))
        return self._are_pages(link for link in own if not is_next_page(url, link))

    def _are_pages(self, links: Iterable[str]) -> bool:
        """Whether one is a real page, or several are hidden ones with titles of their own."""
        pages = [page for page in map(self._site.page, links) if page and page.is_fine_page]
        titles = {p.meta.title for p in pages if "?" not in p.url or not p.meta.nofollow}
        return len(titles) >= _FEWEST_LISTED or any(map(self.is_real, pages))

    def _before(self, sample: Sequence[str]) -> set[str]:
        """The start page, and the pages that lead to these."""
        start = end_of(self._start, self._site)
        sources = {source for url in sample for source in self._site.sources(url)}
        return sources.difference(sample) | ({start.url} if start else set())

    def _answered(self, family: str) -> list[str]:
        """Return the samples that answered. A sample that failed or was skipped shows nothing."""
        ends = {url: end_of(url, self._site) for url in self._samples[family]}
        return [url for url, end in ends.items() if end and coverage_of(end) is Coverage.READ]

    def _shows_real_pages(self, family: str) -> bool:
        sample = self._answered(family)
        if _is_of_tools(family):
            return not all(map(self._is_a_tool, sample))
        if not _is_of_one_pattern(family):
            return False
        pages = [page for url in sample if (page := self._site.page(url))]
        if any(map(self.is_real, pages)):
            return True
        # Hidden pages with titles of their own are documents, not variants of one page.
        titles = {page.meta.title for page in pages if self._may_be_a_document(page)}
        return len(titles) == len(sample) > 1

    def _is_a_tool(self, url: str) -> bool:
        """Whether a page says that it is a mere tool.

        A missing or untranslated page says `noindex` too, so those take `nofollow` as well.
        """
        end = end_of(url, self._site)
        assert end
        is_plain = "?" in url and end.is_fine_page
        return self.is_hidden(end) and (is_plain or bool(end.meta.nofollow))

    def _may_be_a_document(self, page: Page) -> bool:
        sources, title = self._site.sources(page.url), page.meta.title or ""
        before = (self._site.page(source) for source in sources)
        if not page.is_fine_page or any(other and other.meta.title == title for other in before):
            return False
        if "?" in page.url and any(adds_a_filter(page.url, source) for source in sources):
            return False
        return not page.meta.nofollow or any(t and title.startswith(t) for t in sources.values())

    def is_real(self, page: Page | None) -> bool:
        return page is not None and page.is_fine_page and not self.is_hidden(page)

    def _count_leads(self, family: str, sample: Sequence[str]) -> int:
        """Count the samples that link to a real page which the pages before them do not."""
        site, leads = self._site, 0
        before = self._before(sample)
        seen = before.union(*map(self._links, before))
        for url in sample:
            new = self._links(url) - seen
            seen |= new
            if _is_of_tools(family):
                real = (link for link in new if self.is_real(site.page(link)))
                leads += not all(map(self._is_linked_openly, real))
            else:
                leads += self._are_pages(new)
        return leads

    def _is_linked_openly(self, url: str) -> bool:
        return any(self.is_real(self._site.page(source)) for source in self._site.sources(url))

    def _links(self, url: str) -> set[str]:
        page = self._site.page(url)
        if page and page.redirect:
            return {page.redirect.destination}
        return {link.url for link in page.links} if page else set()


def _family_of(place: _LinkPlace, size: int) -> str | None:
    """Return the family of the URLs that are linked from one place.

    `size` is the number of URLs that are linked in the same way.
    """
    pattern, tool, is_of_a_source, is_behind_views = place
    if tool:
        # The text tells "Edit" from "History". Several with one text are a list, as of products.
        return f"{pattern} {tool[0]}" if size == 1 else None
    path, _, query = pattern.partition("?")
    if not query:
        return pattern if is_of_a_source or (is_behind_views and size >= _MANY) else None
    if not (is_of_a_source or is_behind_views or "&" in query):
        return None
    is_a_list = size >= _FEWEST_OF_A_LIST and not (is_of_a_source and is_behind_views)
    # Parameters combine without end, so the rest are one family.
    return pattern if is_a_list or not (is_of_a_source or is_behind_views) else f"{path}?*"


def _spread(held: Sequence[str], read_before: Container[str], most: int) -> list[str]:
    """Choose from each pattern in turn, the commonest first, and evenly within each."""
    patterns = defaultdict(list)
    for url in held:
        patterns[view_pattern(url)].append(url)
    groups = sorted(patterns.values(), key=len, reverse=True)
    turns = zip_longest(*(group[:: max(1, len(group) // most)] for group in groups))
    fresh = filter(None, chain.from_iterable(turns))
    return list(dict.fromkeys(chain((url for url in held if url in read_before), fresh)))[:most]


def _is_of_one_pattern(family: str) -> bool:
    return not (_is_of_tools(family) or family.endswith("?*"))


def _is_of_tools(family: str) -> bool:
    return " " in family
