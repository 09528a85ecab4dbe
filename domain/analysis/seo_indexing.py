"""The SEO rules on which URL is to be indexed: canonical, hreflang and noindex."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from html import escape

from nitpicker.domain import urls
from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import Rule
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.link_health import Health, diagnose_page
from nitpicker.domain.analysis.seo_page import Facts
from nitpicker.domain.indexing import is_noindex
from nitpicker.domain.urls import readable

CONFLICTING_CANONICALS = Rule("conflicting-canonicals", Severity.ERROR)
INVALID_CANONICAL = Rule("invalid-canonical", Severity.ERROR)
BAD_CANONICAL_TARGET = Rule("bad-canonical-target", Severity.WARNING)
NOINDEX_WITH_CANONICAL = Rule("noindex-with-canonical", Severity.WARNING)
NOINDEX_IN_SITEMAP = Rule("noindex-in-sitemap", Severity.WARNING)
INVALID_HREFLANG = Rule("invalid-hreflang", Severity.WARNING)
CONFLICTING_HREFLANG = Rule("conflicting-hreflang", Severity.WARNING)
BAD_HREFLANG_TARGET = Rule("bad-hreflang-target", Severity.WARNING)
MISSING_HREFLANG_RETURN = Rule("missing-hreflang-return", Severity.WARNING)

_HREFLANG = re.compile(r"x-default|[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?")
# Countries written for their languages, and the United Kingdom, whose code is GB.
_USUAL_MISTAKES = re.compile(r"(jp|cn|dk|gr|cz|ua|us|gb)(-.*)?|.*-uk")
_CANONICAL_HEADER = re.compile(r"<([^<>]*)>[^,<]*;\s*rel=\"?canonical\b", re.IGNORECASE)


class Indexing:
    def __init__(self, site: CrawledSite, facts: Mapping[str, Facts]) -> None:
        self._site = site
        self._facts = facts
        self._canonicals = {url: self._declared_canonicals(url) for url in facts}
        self._alternates = {
            url: {_row_of(href) for _, href in known["alternates"]} for url, known in facts.items()
        }

    def canonical_of(self, url: str) -> str:
        """Return the URL that stands for a page. An unusable declaration counts for nothing."""
        declared = self._canonicals.get(url, [])
        return declared[0] if len(declared) == 1 and urls.parse(declared[0]) else url

    def are_translations(self, url: str, other: str) -> bool:
        return other in self._alternates[url] or url in self._alternates[other]

    def findings(self, url: str) -> Iterator[Finding]:
        yield from self._of_canonical(url)
        yield from self._of_hreflang(url)
        if url in self._site.sitemap and is_noindex(self._site.pages[url]):
            yield NOINDEX_IN_SITEMAP.found("The sitemap lists the page, but it is noindex")

    def _declared_canonicals(self, url: str) -> list[str]:
        answer = self._site.pages[url].answer
        in_header = _CANONICAL_HEADER.findall(answer.headers.get("link", "")) if answer else []
        references = [*self._facts[url]["canonicals"], *in_header]
        return list(dict.fromkeys(_row_of(reference, url) for reference in references))

    def _of_canonical(self, url: str) -> Iterator[Finding]:
        declared = self._canonicals[url]
        if len(declared) > 1:
            listed = ", ".join(map(readable, declared))
            yield CONFLICTING_CANONICALS.found(f"The page names several canonical URLs: {listed}")
        if len(declared) != 1 or declared[0] == url:
            return
        target = declared[0]
        name = f"The canonical URL {readable(target)}"
        code = f'<link rel="canonical" href="{escape(target)}">'
        if urls.parse(target) is None:
            yield INVALID_CANONICAL.found(f"{name} is not an HTTP or HTTPS URL", code)
            return
        if fault := self._fault_of(target):
            yield BAD_CANONICAL_TARGET.found(f"{name} {fault}", code)
        if is_noindex(self._site.pages[url]):
            yield NOINDEX_WITH_CANONICAL.found(f"{name} is named by a noindex page", code)

    def _of_hreflang(self, url: str) -> Iterator[Finding]:
        targets: defaultdict[str, dict[str, None]] = defaultdict(dict)
        # Search engines read the annotations of the canonical page, not those of its copies.
        is_canonical = self.canonical_of(url) == url
        for language, href in self._facts[url]["alternates"]:
            target, lowered = _row_of(href), language.lower()
            targets[lowered][target] = None
            name = f"The {language} version {readable(target)}"
            code = f'<link rel="alternate" hreflang="{escape(language)}" href="{escape(href)}">'
            if not _HREFLANG.fullmatch(lowered) or _USUAL_MISTAKES.fullmatch(lowered):
                yield INVALID_HREFLANG.found(f'"{language}" is not a language code', code)
            elif not is_canonical and target != url:
                continue
            elif fault := self._fault_of(target):
                yield BAD_HREFLANG_TARGET.found(f"{name} {fault}", code)
            elif target in self._facts and url not in self._alternates[target]:
                yield MISSING_HREFLANG_RETURN.found(f"{name} does not name this page back", code)
        for language, named in targets.items():
            if len(named) > 1:
                listed = ", ".join(map(readable, named))
                yield CONFLICTING_HREFLANG.found(
                    f"Several URLs are the {language} version: {listed}"
                )

    def _fault_of(self, url: str) -> str | None:
        """Say why a search engine would not index a URL."""
        page, route = self._site.pages.get(url), self._site.route(url)
        health, cause = diagnose_page(page)
        if len(route) > 1:
            return f"redirects to {readable(route[-1])}"
        if health in (Health.BROKEN, Health.LOOPING):
            return f"is broken: {cause}"
        if page and health is Health.FINE and is_noindex(page):
            return "is noindex"
        if (canonical := self.canonical_of(url)) != url:
            return f"names another canonical URL, {readable(canonical)}"
        return None


def _row_of(reference: str, base: str | None = None) -> str:
    address = urls.parse(reference, base)
    return address.url if address else reference
