"""`links`: links and resources that do not lead where they should."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any, NamedTuple, TypedDict
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag

from nitpicker.domain import urls
from nitpicker.domain.addresses import literal_address
from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import NotedResult, PageFinding, Rule, SiteAnalyzer
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.link_health import Diagnosis, Health, diagnose, diagnose_page
from nitpicker.domain.analysis.markup import (
    attribute,
    base_url,
    elements,
    relations,
    shortened,
    start_tag,
)
from nitpicker.domain.extraction import srcset_urls
from nitpicker.domain.page import Link, Page
from nitpicker.domain.urls import readable

BROKEN_LINK = Rule("broken-link", Severity.ERROR)
BROKEN_EXTERNAL_LINK = Rule("broken-external-link", Severity.ERROR)
BROKEN_RESOURCE = Rule("broken-resource", Severity.ERROR)
BROKEN_PAGE = Rule("broken-page", Severity.ERROR)
REDIRECT_LOOP = Rule("redirect-loop", Severity.ERROR)
MIXED_CONTENT = Rule("mixed-content", Severity.ERROR)
REDIRECT_CHAIN = Rule("redirect-chain", Severity.WARNING)
MISSING_FRAGMENT = Rule("missing-fragment", Severity.WARNING)
UNVERIFIED_LINK = Rule("unverified-link", Severity.INFO)
UNVERIFIED_RESOURCE = Rule("unverified-resource", Severity.INFO)

_LONGEST_TEXT = 80
_UPGRADE = "upgrade-insecure-requests"
_LOADING = {"img", "script", "iframe", "frame", "source", "video", "audio", "track", "embed"}
_LOADED_RELS = {"stylesheet", "icon", "manifest", "preload", "modulepreload"}
# Routes and parameters are for a script to read: #/users, #!about, #tab=2.
_FOR_A_SCRIPT = re.compile(r"^[/!?]|=")


class Facts(TypedDict):
    anchors: list[str]
    insecure: list[tuple[str, str]]  # URL and tag


class Target(NamedTuple):
    """`route` runs from the linked URL through its redirects."""

    route: list[str]
    diagnosis: Diagnosis


class Links(SiteAnalyzer):
    _not_requested = 0

    def analyze(self, url: str, document: BeautifulSoup) -> NotedResult:
        tags = elements(document)
        anchors = {attribute(tag, "id") for tag in tags if "id" in tag.attrs}
        anchors |= {attribute(tag, "name") for tag in tags if tag.name == "a"}
        insecure = dict(_insecure_loads(tags, url)) if url.startswith("https:") else {}
        return NotedResult(facts=Facts(anchors=sorted(anchors), insecure=list(insecure.items())))

    def review(self, site: CrawledSite, facts: Mapping[str, Any]) -> Iterator[PageFinding]:
        review = _Review(site, facts)
        for page in site.with_links():
            if page.url in facts:
                yield from ((page.url, found) for found in dict.fromkeys(review.of_page(page)))
        yield from review.of_unlinked_pages()
        self._not_requested = review.count_not_requested()

    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        if not self._not_requested:
            return []
        return [f"linked URLs not judged, since they were not requested: {self._not_requested:,}"]


class _Review:
    def __init__(self, site: CrawledSite, facts: Mapping[str, Facts]) -> None:
        self._site = site
        self._facts = facts
        self._targets: dict[str, Target] = {}
        self._plainly_fine: set[str] = set()
        self._anchors: dict[str, frozenset[str]] = {}
        self._resources = {
            url: diagnosis
            for url, resource in site.resources.items()
            if (diagnosis := diagnose(resource.answer, resource.is_external)).cause
        }

    def of_page(self, page: Page) -> Iterator[Finding]:
        for link in page.links:
            if link.fragment or link.url not in self._plainly_fine:
                yield from self._of_link(link)
        for url in page.resources:
            if url in self._resources and not _is_browsers_guess(page, url):
                health, cause = self._resources[url]
                rule = UNVERIFIED_RESOURCE if health is Health.UNVERIFIED else BROKEN_RESOURCE
                tags = (image.source_code for image in page.images if image.src == url)
                yield rule.found(f"The page loads {readable(url)}: {cause}", next(tags, url))
        if page.answer and _UPGRADE not in page.answer.headers.get("content-security-policy", ""):
            for url, tag in self._facts[page.url]["insecure"]:
                yield MIXED_CONTENT.found(f"The HTTPS page loads {readable(url)} over HTTP", tag)

    def of_unlinked_pages(self) -> Iterator[PageFinding]:
        """A start URL or a listed page can be broken with no link to blame."""
        linked = {url for target in self._targets.values() for url in target.route}
        # Each URL of a loop fails with the same words, and a link to one of them says it all.
        blamed = {target.diagnosis for target in self._targets.values()}
        for url, page in self._site.pages.items():
            if page.is_target and url not in linked:
                health, cause = diagnosis = diagnose_page(page)
                if health is Health.BROKEN or (
                    health is Health.LOOPING and diagnosis not in blamed
                ):
                    yield url, BROKEN_PAGE.found(f"The page is broken: {cause}")

    def count_not_requested(self) -> int:
        healths = [target.diagnosis.health for target in self._targets.values()]
        return healths.count(Health.NOT_REQUESTED)

    def _of_link(self, link: Link) -> Iterator[Finding]:
        route, (health, cause) = self._target(link.url)
        end = route[-1]
        if health is Health.LOOPING:
            yield _on_link(REDIRECT_LOOP, link, f"never arrives: {cause}")
        elif health is Health.UNVERIFIED:
            yield _on_link(UNVERIFIED_LINK, link, f"could not be checked: {cause}")
        elif health is Health.BROKEN:
            rule = BROKEN_EXTERNAL_LINK if self._site.pages[end].is_external else BROKEN_LINK
            where = f" at {readable(end)}" if len(route) > 1 else ""
            yield _on_link(rule, link, f"is broken: {cause}{where}")
        else:
            if len(route) > 2:
                hops = " -> ".join(map(readable, route[1:]))
                yield _on_link(REDIRECT_CHAIN, link, f"takes {len(route) - 1} redirects: {hops}")
            if link.fragment and end in self._facts and not self._has_anchor(end, link.fragment):
                yield _on_link(MISSING_FRAGMENT, link, "names an id that the page does not have")

    def _target(self, url: str) -> Target:
        if url not in self._targets:
            route = self._site.route(url)
            if route[-1] in route[:-1]:
                diagnosis = Diagnosis(Health.LOOPING, " -> ".join(map(readable, route)))
            else:
                diagnosis = diagnose_page(self._site.pages.get(route[-1]))
            self._targets[url] = Target(route, diagnosis)
            if len(route) <= 2 and not diagnosis.cause:
                self._plainly_fine.add(url)
        return self._targets[url]

    def _has_anchor(self, url: str, fragment: str) -> bool:
        """Follow HTML's steps for finding the indicated part of a document."""
        if url not in self._anchors:
            self._anchors[url] = frozenset(self._facts[url]["anchors"])
        name = fragment.removeprefix("#").partition(":~:")[0]
        if name in self._anchors[url] or unquote(name) in self._anchors[url]:
            return True
        return name.lower() in ("", "top") or bool(_FOR_A_SCRIPT.search(name))


def _on_link(rule: Rule, link: Link, what: str) -> Finding:
    href, text = link.url + (link.fragment or ""), shortened(link.text, _LONGEST_TEXT)
    name = f'The link "{text}"' if text else "A link without text"
    code = f'<a href="{escape(href)}">{escape(text, quote=False)}</a>'
    return rule.found(f"{name} to {readable(href)} {what}", code)


def _is_browsers_guess(page: Page, url: str) -> bool:
    return page.trace.rendered and url == urls.origin_of(page.url) + "/favicon.ico"


def _insecure_loads(tags: list[Tag], url: str) -> Iterator[tuple[str, str]]:
    if any(tag.name == "meta" and _UPGRADE in attribute(tag, "content") for tag in tags):
        return
    base = base_url(tags, url)
    for tag in tags:
        for reference in filter(str.strip, _loaded_by(tag)):
            loaded = urls.absolute(reference, base) or ""
            if loaded.startswith("http:") and not _is_loopback(loaded):
                yield loaded, start_tag(tag)


def _loaded_by(tag: Tag) -> list[str]:
    if tag.name in _LOADING:
        sources = srcset_urls(attribute(tag, "srcset"))
        return [attribute(tag, "src"), attribute(tag, "poster"), *sources]
    if tag.name == "link" and relations(tag) & _LOADED_RELS:
        return [attribute(tag, "href")]
    return [attribute(tag, "data")] if tag.name == "object" else []


def _is_loopback(url: str) -> bool:
    """Browsers trust these even without TLS."""
    address = literal_address(urls.host_of(url)) or ""
    return address == "::1" or address.startswith("127.")
