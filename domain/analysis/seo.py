"""`seo`: titles, descriptions and duplicates, with the rules of the two modules beside it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from bs4 import BeautifulSoup

from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import NotedResult, PageFinding, Rule, SiteAnalyzer
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.markup import display_width, shortened
from nitpicker.domain.analysis.seo_indexing import Indexing
from nitpicker.domain.analysis.seo_page import read_page
from nitpicker.domain.errors import UsageError
from nitpicker.domain.excerpts import one_line
from nitpicker.domain.indexing import is_noindex
from nitpicker.domain.page import Page
from nitpicker.domain.urls import readable

MISSING_TITLE = Rule("missing-title", Severity.ERROR)
MISSING_DESCRIPTION = Rule("missing-description", Severity.WARNING)
DUPLICATE_TITLE = Rule("duplicate-title", Severity.WARNING)
DUPLICATE_DESCRIPTION = Rule("duplicate-description", Severity.WARNING)
DUPLICATE_CONTENT = Rule("duplicate-content", Severity.WARNING)
LONG_TITLE = Rule("long-title", Severity.INFO)
LONG_DESCRIPTION = Rule("long-description", Severity.INFO)

_OTHERS_NAMED = 3


class Seo(SiteAnalyzer):
    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        self._title_width = _width_option(options, "maxTitleWidth", 60)
        self._description_width = _width_option(options, "maxDescriptionWidth", 160)

    def analyze(self, url: str, document: BeautifulSoup) -> NotedResult:
        return read_page(url, document)

    def review(self, site: CrawledSite, facts: Mapping[str, Any]) -> Iterator[PageFinding]:
        indexing = Indexing(site, facts)
        indexed = _indexed(site, facts, indexing)
        for url in facts:
            findings = (*self._of_wording(site.pages[url], url in indexed), *indexing.findings(url))
            yield from ((url, finding) for finding in dict.fromkeys(findings))
        contents = {url: facts[url]["content"] or "" for url in indexed}
        for url, others in _sharing(contents, indexing):
            yield url, DUPLICATE_CONTENT.found(f"The main content is the same as on {others}")
        # Copies of one page share their title too, which is no second fault.
        distinct = {contents[url] or url: page for url, page in reversed(indexed.items())}
        pages = list(reversed(distinct.values()))
        for rule, name in ((DUPLICATE_TITLE, "title"), (DUPLICATE_DESCRIPTION, "description")):
            texts = {page.url: one_line(getattr(page.meta, name)) for page in pages}
            for url, others in _sharing(texts, indexing):
                yield (
                    url,
                    rule.found(f"The {name} is the same as on {others}", shortened(texts[url])),
                )

    def _of_wording(self, page: Page, is_indexed: bool) -> Iterator[Finding]:
        title, description = one_line(page.meta.title), one_line(page.meta.description)
        if not title:
            yield MISSING_TITLE.found("The page has no title")
        if not is_indexed:
            return
        if not description:
            yield MISSING_DESCRIPTION.found("The page has no meta description")
        for rule, name, text, limit in (
            (LONG_TITLE, "title", title, self._title_width),
            (LONG_DESCRIPTION, "description", description, self._description_width),
        ):
            if (width := display_width(text)) > limit:
                message = f"The {name} is {width} columns wide; search results show about {limit}"
                yield rule.found(message, shortened(text))


def _width_option(options: Mapping[str, Any], name: str, default: int) -> int:
    width = options.get(name, default)
    if type(width) is not int or width < 1:
        raise UsageError(f"seo's {name} must be a whole number above 0, not {width!r}")
    return width


def _indexed(site: CrawledSite, facts: Mapping[str, Any], indexing: Indexing) -> dict[str, Page]:
    """Return one page for each canonical URL. On a staging site that URL is on another host."""
    chosen: dict[str, Page] = {}
    for url in facts:
        canonical = indexing.canonical_of(url)
        if not is_noindex(site.pages[url]) and (canonical == url or canonical not in chosen):
            chosen[canonical] = site.pages[url]
    return {page.url: page for page in chosen.values()}


def _sharing(values: Mapping[str, str], indexing: Indexing) -> Iterator[tuple[str, str]]:
    """Yield each page whose value others have too, with words that name those others."""
    groups = defaultdict(list)
    for url, value in values.items():
        if value:
            groups[value].append(url)
    for group in groups.values():
        for url in group:
            others = (o for o in group if o != url and not indexing.are_translations(url, o))
            if named := list(islice(others, _OTHERS_NAMED)):
                more = len(group) - 1 - _OTHERS_NAMED if len(named) == _OTHERS_NAMED else 0
                yield url, ", ".join(map(readable, named)) + (f" and {more:,} more" if more else "")
