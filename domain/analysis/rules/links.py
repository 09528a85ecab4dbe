"""`links`: links and resources that do not lead where they should."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from html import escape
from typing import Any, NamedTuple
from urllib.parse import unquote

from nitpicker.domain import urls
from nitpicker.domain.analysis.analyzer import Finding
from nitpicker.domain.analysis.built_in import NotedResult, PageFinding, SiteAnalyzer
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.rule import Rule
from nitpicker.domain.analysis.rules import link_rules as rules
from nitpicker.domain.analysis.rules.as_written import Sources
from nitpicker.domain.analysis.rules.link_markup import UPGRADE, LinkFacts, read_page
from nitpicker.domain.analysis.rules.markup import shortened
from nitpicker.domain.analysis.rules.site_checks import of_certificates, of_inventory, of_sitemap
from nitpicker.domain.archive.looks import from_lines
from nitpicker.domain.archive.page import Link, Page, Relation
from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.fetching.link_health import Diagnosis, Health, diagnose_page
from nitpicker.domain.rendering import exceptions
from nitpicker.domain.urls import host_of, readable
from nitpicker.domain.urls.addresses import is_public, is_staging
from nitpicker.domain.urls.asset_names import without_cache_busters

_LONGEST_TEXT = 80
_ANCHOR_SETS_KEPT = 1024
# Routes and parameters are for a script to read: #/users, #!about, #tab=2.
_FOR_A_SCRIPT = re.compile(r"^[/!?]|=")


class LinkedUrl(NamedTuple):
    """Where a link leads, and how that fares.

    `route` runs from the linked URL through its redirects.
    """

    route: list[str]
    diagnosis: Diagnosis


class Links(SiteAnalyzer):
    """The analyzer that follows each stored link and load to its answer."""

    version = "2"

    def __init__(self, options: Mapping[str, Any]) -> None:
        refuse_unknown_keys(options, (), "the analyzer links")
        self._not_requested = 0

    def read(self, url: str, root: Element) -> NotedResult:
        return read_page(url, root)

    def review(self, site: CrawledSite, facts: Mapping[str, Any]) -> Iterator[PageFinding]:
        review = _Review(site, facts)
        for page in review.pages():
            yield from ((page.url, found) for found in dict.fromkeys(review.of_page(page)))
        # A page whose links are not known may be the one that links to an entry.
        knows_links = site.is_whole and not site.has_unread_pages(facts)
        yield from review.of_unlinked_pages()
        yield from of_sitemap(site, review.linked() if knows_links else None)
        yield from of_inventory(site)
        yield from of_certificates(site)
        self._not_requested = review.count_not_requested()
        can_run = {rules.ORPHAN_SITEMAP_ENTRY.name: knows_links}
        can_run[rules.CERTIFICATE_EXPIRING.name] = bool(site.certificates)
        self.idle_rules = [name for name in can_run if not can_run[name]]

    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        if not self._not_requested:
            return []
        return [f"linked URLs not judged, since they were not requested: {self._not_requested:,}"]


def _of_exceptions(page: Page) -> Iterator[Finding]:
    for thrown in from_lines(page.trace.exceptions):
        if not exceptions.is_about_the_network(thrown):
            said = {"script": readable(thrown.script), "error": thrown.message}
            yield rules.UNCAUGHT_EXCEPTION.found(exceptions.key_of(thrown), "", 0, **said)


class _Review:
    """One pass over a site's links, which diagnoses each URL once."""

    def __init__(self, site: CrawledSite, facts: Mapping[str, LinkFacts]) -> None:
        self._site = site
        self._facts = facts
        self._sources = Sources(site.source)
        self._targets: dict[str, LinkedUrl] = {}
        self._referred: set[str] = set()
        self._framed: set[str] = set()
        self._anchors = lru_cache(_ANCHOR_SETS_KEPT)(lambda url: frozenset(facts[url]["anchors"]))
        self._resources = {
            url: diagnosis
            for url, resource in site.resources.items()
            if (diagnosis := site.diagnose_resource(resource)).cause
        }
        outside = [url for url, page in site.pages.items() if page.is_external]
        outside += (url for url, resource in site.resources.items() if resource.is_external)
        self._staging = {
            url
            for host in filter(is_public, site.hosts)
            for url in outside
            if is_staging(host_of(url), host)
        }

    def pages(self) -> Iterator[Page]:
        """Yield the pages to judge. Of their links, each has just those that may be at fault."""
        site, uses = self._site, self._site.uses()
        linked = {url for page in self._facts for url in uses.links.get(page, ())}
        links = site.links_to({url for url in linked if self._is_doubtful(url)})
        # A failing page is read as it last answered, with its menu's link to itself.
        blamed = {link.url for url, own in links.items() for link in own if link.url != url}
        failing = {url for url in blamed if url in links and site.diagnose(url).hurts}
        links = {**links} | {url: [to for to in links[url] if to.url != url] for url in failing}
        references = site.references()
        for url, page in site.pages.items():
            if url in self._facts:
                yield page._replace(
                    links=tuple(links.get(url, ())),
                    resources=tuple(uses.resources.get(url, ())),
                    references=tuple(references.get(url, ())),
                )

    def of_page(self, page: Page) -> Iterator[Finding]:
        for link in page.links:
            for found in self._of_link(link, page.url):
                href = link.url + (link.fragment or "")
                code = self._sources.in_page(page.url, "a", href, link.text)
                yield replace(found, code=code or found.code)
        yield from self._of_references(page)
        yield from _of_exceptions(page)
        through = self._site.loads.loaded_by(page.resources)
        yield from self._of_resources(page, through)
        if page.answer and UPGRADE not in page.answer.headers.get("content-security-policy", ""):
            for url, tag in self._facts[page.url]["insecure"]:
                yield rules.MIXED_CONTENT.found(without_cache_busters(url), tag, url=readable(url))
        if self._staging:
            for url in filter(self._staging.__contains__, (*page.named_urls, *through)):
                code = self._sources.in_page(page.url, "a", url) or self._quote(page, url, through)
                yield rules.LINK_TO_STAGING.found(urls.origin_of(url), code, url=readable(url))

    def linked(self) -> set[str]:
        """The URLs that a visitor can get to."""
        routes = [target.route for target in self._targets.values()]
        routes += map(self._site.route, (*self._site.starts, *self._framed))
        return {url for route in routes for url in route}

    def of_unlinked_pages(self) -> Iterator[PageFinding]:
        """Yield the findings of broken pages that nothing links to.

        A start URL or a listed page can be broken with no link to blame.
        """
        site = self._site
        named = {url for target in self._targets.values() for url in target.route}
        named.update(site.sitemap, *map(site.route, self._referred))
        named -= {url for start in site.starts for url in site.route(start)} - self._targets.keys()
        # Each URL of a loop fails with the same words, and a link to one of them says it all.
        blamed = {target.diagnosis for target in self._targets.values()}
        for url, page in site.pages.items():
            if page.is_target and url not in named:
                health, cause = diagnosis = diagnose_page(page)
                if health is Health.BROKEN or (
                    health is Health.LOOPING and diagnosis not in blamed
                ):
                    yield url, rules.BROKEN_PAGE.found(url, cause=cause)

    def count_not_requested(self) -> int:
        healths = [target.diagnosis.health for target in self._targets.values()]
        return healths.count(Health.NOT_REQUESTED)

    def _of_references(self, page: Page) -> Iterator[Finding]:
        """Yield the findings of a page's references.

        Canonical and hreflang URLs are the business of `seo`, and a frame is a resource.
        """
        for url, relation in page.references:
            self._referred.add(url)
            if relation is Relation.FRAME:
                self._framed.add(url)
            is_unlinked = relation is Relation.RELATED and all(url != to.url for to in page.links)
            if is_unlinked and (found := self._site.diagnose(url)).health is Health.BROKEN:
                name = rules.RELATED_PAGE.format(url=readable(url))
                yield rules.BROKEN_LINK.found(
                    url, self._quote(page, url, {}), link_=name, cause=found.cause
                )

    def _of_resources(self, page: Page, through: Mapping[str, str]) -> Iterator[Finding]:
        for url in dict.fromkeys((*page.resources, *through)):
            if url in self._resources and not _is_browsers_guess(page, url):
                health, cause = self._resources[url]
                is_unverified = health is Health.UNVERIFIED
                rule = rules.UNVERIFIED_RESOURCE if is_unverified else rules.BROKEN_RESOURCE
                yield rule.found(
                    without_cache_busters(url),
                    self._quote(page, url, through),
                    form=url not in page.resources,
                    url=readable(url),
                    file=readable(through.get(url, "")),
                    cause_=cause,
                )

    def _quote(self, page: Page, url: str, through: Mapping[str, str]) -> str:
        """Return a link as its page writes it.

        A script may have made the URL, so that no source has it.
        """
        if url in through and url not in page.resources:
            return self._sources.in_file(through[url], url) or url
        return self._sources.in_page(page.url, "", url) or url

    def _of_link(self, link: Link, source: str) -> Iterator[Finding]:
        route, (health, cause) = self._target(link.url)
        end = route[-1]
        if health is Health.LOOPING:
            yield _on_link(rules.REDIRECT_LOOP, link, cause=cause)
        elif health is Health.UNVERIFIED:
            yield _on_link(rules.UNVERIFIED_LINK, link, cause_=cause)
        elif health is Health.BROKEN:
            is_external = host_of(end) not in self._site.hosts
            rule = rules.BROKEN_EXTERNAL_LINK if is_external else rules.BROKEN_LINK
            yield _on_link(rule, link, form=len(route) > 1, cause=cause, end=readable(end))
        else:
            if len(route) > 2:
                hops = " -> ".join(map(readable, route[1:]))
                yield _on_link(rules.REDIRECT_CHAIN, link, count=len(route) - 1, hops=hops)
            elif self._has_moved(link.url):
                yield _on_link(rules.PERMANENT_REDIRECT, link, end=readable(end))
            fragment = link.fragment and (self._fragment_of(route) or link.fragment)
            if fragment and end in self._facts and not self._has_anchor(end, fragment):
                # A template's link into the page itself has another URL on every page.
                own = link.fragment or ""
                yield _on_link(
                    rules.MISSING_FRAGMENT, link, own if link.url == source else link.url + own
                )

    def _fragment_of(self, route: list[str]) -> str | None:
        """Return the fragment that a browser ends up with.

        A redirect's own fragment takes the place of the link's, and the last one holds.
        """
        hops = (self._site.pages[url].redirect for url in reversed(route[:-1]))
        return next((hop.fragment for hop in hops if hop and hop.fragment), None)

    def _target(self, url: str) -> LinkedUrl:
        if url not in self._targets:
            self._targets[url] = LinkedUrl(self._site.route(url), self._site.diagnose(url))
        return self._targets[url]

    def _is_doubtful(self, url: str) -> bool:
        route, diagnosis = self._target(url)
        return bool(
            len(route) > 2 or diagnosis.cause or self._has_moved(url) or url in self._staging
        )

    def _has_moved(self, url: str) -> bool:
        page = self._site.pages.get(url)
        is_permanent = bool(page and page.redirect and page.redirect.status in (301, 308))
        return is_permanent and host_of(url) in self._site.hosts

    def _has_anchor(self, url: str, fragment: str) -> bool:
        """Follow HTML's steps for finding the indicated part of a document."""
        name = fragment.removeprefix("#").partition(":~:")[0]
        if name in self._anchors(url) or unquote(name) in self._anchors(url):
            return True
        return name.lower() in ("", "top") or bool(_FOR_A_SCRIPT.search(unquote(name)))


def _on_link(rule: Rule, link: Link, subject: str = "", **values: Any) -> Finding:
    href, text = link.url + (link.fragment or ""), shortened(link.text, _LONGEST_TEXT)
    name = (rules.NAMED_LINK if text else rules.BARE_LINK).format(text=text, url=readable(href))
    code = f'<a href="{escape(href)}">{escape(text, quote=False)}</a>'
    return rule.found(subject or link.url, code, link_=name, **values)


def _is_browsers_guess(page: Page, url: str) -> bool:
    return page.trace.rendered and url == urls.origin_of(page.url) + "/favicon.ico"
