"""The SEO rules on which URL is to be indexed: canonical, hreflang and noindex."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from html import escape

from nitpicker.domain import urls
from nitpicker.domain.analysis.analyzer import Finding
from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.rules import seo_rules as rules
from nitpicker.domain.analysis.rules.as_written import Sources
from nitpicker.domain.analysis.rules.seo_page import SeoFacts
from nitpicker.domain.archive.indexing import Alternate, Directives, is_noindex, served_with
from nitpicker.domain.fetching.link_health import Health, diagnose_page
from nitpicker.domain.urls import origin_of, readable

_HREFLANG = re.compile(r"x-default|[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?")
# Countries written for their languages, and the United Kingdom, whose code is GB.
_USUAL_MISTAKES = re.compile(r"(jp|cn|dk|gr|cz|ua|us|gb)(-.*)?|.*-uk")
_END_OF_A_SECTION = re.compile(r"[/:](?=.)")
_DEEPEST_SECTION = 4


class Indexing:
    """What all pages tell search engines, and where they contradict each other."""

    def __init__(self, site: CrawledSite, facts: Mapping[str, SeoFacts]) -> None:
        self._site = site
        self._facts = facts
        self._sources = Sources(site.source)
        # Most pages only name themselves as canonical, and are in none of these.
        self._noindex: set[str] = set()
        self._canonicals: dict[str, list[str]] = {}
        self._alternates: dict[str, tuple[Alternate, ...]] = {}
        self._translations: dict[str, set[str]] = {}
        for url in dict.fromkeys((*facts, *site.sitemap_alternates)):
            said = self._all_said(url)
            if said.noindex:
                self._noindex.add(url)
            if (named := list(dict.fromkeys(map(_row_of, said.canonicals)))) not in ([], [url]):
                self._canonicals[url] = named
            if said.alternates:
                self._alternates[url] = said.alternates
                self._translations[url] = {_row_of(href) for _, href in said.alternates}

    def is_noindex(self, url: str) -> bool:
        if url in self._facts:
            return url in self._noindex
        return url in self._site.pages and is_noindex(self._site.pages[url])

    def canonical_of(self, url: str) -> str:
        """Return the URL that stands for a page. An unusable declaration counts for nothing."""
        declared = self._canonicals.get(url, [])
        return declared[0] if len(declared) == 1 and urls.parse(declared[0]) else url

    def are_translations(self, url: str, other: str) -> bool:
        return self._names(url, other) or self._names(other, url)

    def findings(self, url: str) -> Iterator[Finding]:
        for found in self._of_canonical(url):
            yield self._quoted(found, url, self._canonicals[url][0], "canonical")
        yield from self._of_hreflang(url)
        if url in self._site.sitemap and self.is_noindex(url):
            yield rules.NOINDEX_IN_SITEMAP.found()

    def _names(self, url: str, translation: str) -> bool:
        return translation in self._translations.get(url, ())

    def _quoted(self, found: Finding, page: str, target: str, words: str) -> Finding:
        """What a header or the sitemap says keeps the code that was made up for it."""
        code = found.code and self._sources.in_page(page, "link", target, words)
        return replace(found, code=code) if code and words.lower() in code.lower() else found

    def _all_said(self, url: str) -> Directives:
        """Add up what the HTML, the headers and the sitemap say."""
        said = Directives(alternates=self._site.sitemap_alternates.get(url, ()))
        if (facts := self._facts.get(url)) is None:
            return said
        in_html = Directives(
            frozenset(["noindex"] if facts["noindex"] else []),
            tuple(facts["canonicals"]),
            tuple(map(Alternate._make, facts["alternates"])),
        )
        return in_html | served_with(self._site.pages[url]) | said

    def _of_canonical(self, url: str) -> Iterator[Finding]:
        declared = self._canonicals.get(url, [])
        if len(declared) > 1:
            listed = ", ".join(map(readable, declared))
            yield rules.CONFLICTING_CANONICALS.found(urls=listed)
        if len(declared) != 1:
            return
        target = declared[0]
        shown = readable(target)
        code = f'<link rel="canonical" href="{escape(target)}">'
        if urls.parse(target) is None:
            yield rules.INVALID_CANONICAL.found(code=code, url=shown)
            return
        if fault := self._fault_of(target):
            yield rules.BAD_CANONICAL_TARGET.found(target, code, url=shown, fault_=fault)
        if self.is_noindex(url):
            yield rules.NOINDEX_WITH_CANONICAL.found(code=code, url=shown)

    def _of_hreflang(self, url: str) -> Iterator[Finding]:
        targets: defaultdict[str, dict[str, None]] = defaultdict(dict)
        # Search engines read the annotations of the canonical page, not those of its copies.
        is_canonical = self.canonical_of(url) == url
        for language, href in self._alternates.get(url, ()):
            target, lowered = _row_of(href), language.lower()
            targets[lowered][target] = None
            shown = readable(target)
            code = f'<link rel="alternate" hreflang="{escape(language)}" href="{escape(href)}">'
            if not _HREFLANG.fullmatch(lowered) or _USUAL_MISTAKES.fullmatch(lowered):
                found = rules.INVALID_HREFLANG.found(lowered, code, language=language)
            elif (
                not is_canonical
                and target != url
                or lowered == "x-default"
                and self._chooses_a_language(target)
            ):
                continue
            elif fault := self._fault_of(target):
                found = rules.BAD_HREFLANG_TARGET.found(
                    target, code, language=language, url=shown, fault_=fault
                )
            elif target in self._facts and not self._names(target, url):
                found = rules.MISSING_HREFLANG_RETURN.found(
                    target, code, language=language, url=shown
                )
            else:
                continue
            yield self._quoted(found, url, target, language)
        for language, named in targets.items():
            if len(named) > 1:
                listed = ", ".join(map(readable, named))
                yield rules.CONFLICTING_HREFLANG.found(language, language=language, urls=listed)

    def _chooses_a_language(self, url: str) -> bool:
        """Whether a URL redirects by language.

        Google allows the default to be a URL that sends each visitor on to their language.
        """
        return len(self._site.route(url)) > 1 and not self._site.diagnose(url).hurts

    def _fault_of(self, url: str) -> str | None:
        """Say why a search engine would not index a URL."""
        route = self._site.route(url)
        health, cause = diagnose_page(self._site.pages.get(url), url in self._site.outages)
        if len(route) > 1:
            return rules.REDIRECTS.format(url=readable(route[-1]))
        if health in (Health.BROKEN, Health.LOOPING):
            return rules.IS_BROKEN.format(cause=cause)
        if health is Health.FINE and self.is_noindex(url):
            return rules.IS_NOINDEX
        if (canonical := self.canonical_of(url)) != url:
            return rules.HAS_CANONICAL.format(url=readable(canonical))
        return None


def _row_of(reference: str) -> str:
    address = urls.parse(reference)
    return address.url if address else reference


def site_noindex(
    site: CrawledSite, read: Collection[str], is_noindex: Callable[[str], bool]
) -> Iterator[PageFinding]:
    """Yield a finding if most of the site says `noindex`.

    URLs with a query are left out of the count, since sites hide those on purpose.
    """
    plain = [url for url in read if "?" not in url]
    hidden = list(filter(is_noindex, plain))
    starts = [url for start in site.roots if (url := site.route(start)[-1]) in read]
    hidden_starts = list(filter(is_noindex, starts))
    shown = set(plain).difference(hidden)
    if len(hidden) > max(1, len(shown)) and (
        hidden_starts or shown <= set(starts) or not _is_on_purpose(hidden, shown, site.sitemap)
    ):
        found = rules.SITE_NOINDEX.found(form=1, count=f"{len(hidden):,}", total=f"{len(plain):,}")
        yield from ((url, found) for url in hidden)
    else:
        yield from ((url, rules.SITE_NOINDEX.found()) for url in hidden_starts)


def _is_on_purpose(hidden: list[str], shown: set[str], sitemap: Collection[str]) -> bool:
    """Whether the hidden pages seem to be meant so.

    One section may outnumber the rest, as a wiki's special pages or a blog's tags do.
    """
    if sum(url in sitemap for url in hidden) > sum(url in sitemap for url in shown):
        return False
    mixed = {section for url in shown for section in _sections(url)}
    sizes = Counter(section for url in hidden for section in _sections(url) if section not in mixed)
    return len(hidden) - max(sizes.values(), default=0) <= len(shown)


def _sections(url: str) -> list[str]:
    """The folders and namespaces that a URL lies in."""
    ends = _END_OF_A_SECTION.finditer(url, len(origin_of(url)))
    return [url[: end.end()] for end in ends][:_DEEPEST_SECTION]
