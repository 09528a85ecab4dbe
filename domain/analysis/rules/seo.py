"""`seo`: titles, descriptions and duplicates, with the rules of the two modules beside it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from nitpicker.domain.analysis.analyzer import Finding
from nitpicker.domain.analysis.built_in import NotedResult, PageFinding, SiteAnalyzer
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.rules import seo_rules as rules
from nitpicker.domain.analysis.rules.markup import display_width, shortened
from nitpicker.domain.analysis.rules.seo_indexing import Indexing, site_noindex
from nitpicker.domain.analysis.rules.seo_page import read_page
from nitpicker.domain.archive.page import Page
from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls import readable

_OTHERS_NAMED = 3
_ON_COPIES = (rules.DUPLICATE_CONTENT, rules.DUPLICATE_TITLE, rules.DUPLICATE_DESCRIPTION)


class Seo(SiteAnalyzer):
    """The analyzer that reads each page's head, and then compares the pages."""

    version = "2"

    def __init__(self, options: Mapping[str, Any]) -> None:
        refuse_unknown_keys(options, ("maxTitleWidth", "maxDescriptionWidth"), "the analyzer seo")
        self._title_width = _width_option(options, "maxTitleWidth", 60)
        self._description_width = _width_option(options, "maxDescriptionWidth", 160)

    def read(self, url: str, root: Element) -> NotedResult:
        return read_page(url, root)

    def review(self, site: CrawledSite, facts: Mapping[str, Any]) -> Iterator[PageFinding]:
        indexing = Indexing(site, facts)
        yield from site_noindex(site, facts, indexing.is_noindex)
        indexed = _indexed(site, facts, indexing)
        self.passed_over = set(self._passed_over(site, facts, indexing, indexed))
        for url in facts:
            findings = (*self._of_wording(site.pages[url], url in indexed), *indexing.findings(url))
            yield from ((url, finding) for finding in dict.fromkeys(findings))
        contents = {url: facts[url]["content"] or "" for url in indexed}
        for url, others in _sharing(contents, indexing):
            yield url, rules.DUPLICATE_CONTENT.found(contents[url], others_=others)
        # Copies of one page share their title too, which is no second fault.
        distinct = {contents[url] or url: page for url, page in reversed(indexed.items())}
        pages = list(reversed(distinct.values()))
        for rule, name in (
            (rules.DUPLICATE_TITLE, "title"),
            (rules.DUPLICATE_DESCRIPTION, "description"),
        ):
            texts = {page.url: one_line(getattr(page.meta, name)) for page in pages}
            for url, others in _sharing(texts, indexing):
                yield url, rule.found(texts[url], shortened(texts[url]), others_=others)

    def _passed_over(
        self,
        site: CrawledSite,
        facts: Mapping[str, Any],
        indexing: Indexing,
        indexed: Mapping[str, Page],
    ) -> Iterator[tuple[str, str]]:
        """Yield the rules that did not judge a page, with that page.

        Hiding a page from search mends no fault of it. Hiding a few copies is a fix, though.
        """
        plain = [url for url in facts if "?" not in url]
        is_site_hidden = sum(url not in indexed for url in plain) > max(1, len(plain) / 2)
        for url in facts.keys() - indexed.keys():
            if is_site_hidden or indexing.is_noindex(url):
                yield from ((found.rule, url) for found in self._of_wording(site.pages[url], True))
        if is_site_hidden:
            yield from ((rule.name, url) for rule in _ON_COPIES for url in facts)

    def _of_wording(self, page: Page, is_indexed: bool) -> Iterator[Finding]:
        title, description = one_line(page.meta.title), one_line(page.meta.description)
        if not title:
            yield rules.MISSING_TITLE.found()
        if not is_indexed:
            return
        if not description:
            yield rules.MISSING_DESCRIPTION.found()
        for rule, text, limit in (
            (rules.LONG_TITLE, title, self._title_width),
            (rules.LONG_DESCRIPTION, description, self._description_width),
        ):
            if (width := display_width(text)) > limit:
                yield rule.found(code=shortened(text), width=width, limit=limit)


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
        if not indexing.is_noindex(url) and (canonical == url or canonical not in chosen):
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
                listed = ", ".join(map(readable, named))
                yield url, rules.AND_MORE.format(urls=listed, count=f"{more:,}") if more else listed
