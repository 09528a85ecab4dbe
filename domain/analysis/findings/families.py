"""Tells which faults have one fix, though they name different URLs. Such faults are a family.

The ledger follows each fault by itself, so that none is lost in its family or accepted with it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nsmallest
from urllib.parse import unquote

from nitpicker.domain.analysis.catalogue import rule_of
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.findings.grouping import FEWEST_FOR_A_TEMPLATE
from nitpicker.domain.analysis.rule import Grouping
from nitpicker.domain.archive.indexing import is_noindex
from nitpicker.domain.archive.ledger import Acceptance, LedgerEntry, key_of_family
from nitpicker.domain.fetching.link_health import Health
from nitpicker.domain.urls import origin_of, path_of
from nitpicker.domain.urls.asset_names import without_cache_busters
from nitpicker.domain.urls.versions import LanguageFolders, first_page, picture_of

_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?)$")
_OF_PICTURES = ("broken-resource", "unverified-resource", "mixed-content", "missing-alt")


class Families:
    """Sorts faults into families.

    `pages` have been analyzed now, and `last_run` is the run that was analyzed before.
    """

    def __init__(self, site: CrawledSite, pages: Collection[str], last_run: int | None) -> None:
        self._site = site
        self._pages = pages
        self._last_run = last_run

    def names(self, entries: Sequence[LedgerEntry]) -> dict[str, str]:
        """Return, by id, what the faults of one rule and one family have in common."""
        found = {entry.id: self._name_of(entry) for entry in entries}
        return found | dict(self._links_of_templates(entries))

    def joins(self, entry: LedgerEntry) -> bool:
        """Whether a new fault only repeats its family's. What has broken by itself is news."""
        is_a_new_size = entry.rule in _OF_PICTURES and entry.subject in self._new_files
        return is_a_new_size or self._arrivals.issuperset(entry.urls)

    def hosts_of(
        self, newcomers: Sequence[str], owners: Mapping[str, str], closed: Container[str]
    ) -> dict[str, str]:
        """Return the findings that new pages join, given those of the pages that had the fault.

        A new page joins the page that it continues, or else most of the old pages of its template,
        unless their finding is `closed` to other pages.
        """
        of_template: dict[str | None, str | None] = {}
        found = {}
        for url in filter(self._arrivals.__contains__, newcomers if owners else ()):
            original, template = self._original(url), self._template_of(url)
            if template not in of_template:
                old = [
                    u for u in self._by_template.get(template, ()) if u in owners or self._counts(u)
                ]
                ids = Counter(
                    owners[other]
                    for other in old
                    if other in owners and owners[other] not in closed
                )
                of_template[template] = (
                    ids.most_common(1)[0][0] if 2 * ids.total() > len(old) else None
                )
            if key := owners.get(original) or owners.get(f"{original}/") or of_template[template]:
                found[url] = key
        return found

    def _counts(self, url: str) -> bool:
        """Whether a page without some fault shows that its template has none."""
        return url not in self._arrivals and not is_noindex(self._site.pages[url])

    def _template_of(self, url: str) -> str | None:
        return self._site.pages[url].trace.template if url in self._pages else None

    @cached_property
    def _arrivals(self) -> set[str]:
        return self._site.added_after(self._last_run) if self._last_run else set()

    @cached_property
    def _new_files(self) -> set[str]:
        return {without_cache_busters(url) for url in self._arrivals if url not in self._pages}

    @cached_property
    def _by_template(self) -> dict[str | None, list[str]]:
        groups: dict[str | None, list[str]] = defaultdict(list)
        for url in self._pages:
            if template := self._template_of(url):
                groups[template].append(url)
        return groups

    @cached_property
    def _languages(self) -> LanguageFolders:
        return LanguageFolders(self._pages)

    def _name_of(self, entry: LedgerEntry) -> str:
        if (rule := rule_of(entry.analyzer, entry.rule)) is None:
            return ""
        subject = entry.subject
        if rule.grouping is Grouping.SUBJECT and not subject.startswith("#"):
            if entry.rule in _OF_PICTURES:
                subject = picture_of(subject) or subject
            return self._languages.without_language(subject) if subject else ""
        pages = {self._languages.without_language(self._original(url)) for url in entry.urls}
        if len(pages) > 1:
            return ""
        if rule.grouping is Grouping.PAGES:
            is_untranslated = len({self._original(url) for url in entry.urls}) > 1
            return "copies in other languages" if is_untranslated else ""
        return pages.pop() + subject

    def _original(self, url: str) -> str:
        """The page that this one continues, or that it shows again under a query."""
        page, plain = self._site.pages.get(url), self._site.pages.get(_without_query(url))
        is_a_view = page and plain and page.meta.title == plain.meta.title
        return first_page(_without_query(url) if is_a_view else url)

    def _links_of_templates(self, entries: Sequence[LedgerEntry]) -> Iterator[tuple[str, str]]:
        """Yield the broken links that a template builds, each with its family.

        A template may build a URL from each page's name. It is at fault if most of them are.
        """
        faulty = defaultdict(list)
        for entry in entries:
            if entry.subject.startswith("http") and rule_of(entry.analyzer, entry.rule):
                patterns = (
                    _pattern_of(entry.subject, url) for url in nsmallest(10, entry.urls, key=len)
                )
                if pattern := next(filter(None, patterns), None):
                    faulty[entry.rule, pattern].append(entry.id)
        for (_, pattern), ids in faulty.items():
            if (
                len(ids) >= FEWEST_FOR_A_TEMPLATE
                and 2 * len(ids) > self._patterns[pattern.partition("#")[0]]
            ):
                yield from ((key, pattern) for key in ids)

    @cached_property
    def _patterns(self) -> Counter[str]:
        """Count the requested URLs that are made after each pattern."""
        uses, found = self._site.uses(), set()
        for page in self._pages:
            names = _names_of(page)
            for url in (*uses.links.get(page, ()), *uses.resources.get(page, ())):
                plain = unquote(url)
                if any(name in plain for name in names) and (pattern := _pattern_of(url, page)):
                    found.add((pattern, url))
        return Counter(
            pattern
            for pattern, url in found
            if self._site.diagnose(url).health is not Health.NOT_REQUESTED
        )


def _without_query(url: str) -> str:
    address = url.partition("?")[0]
    return origin_of(url) if path_of(url) == "/" else address


def _names_of(page: str) -> list[str]:
    """Return what a URL that is built from this page may hold.

    The value of its one parameter, and the end of its path with and without a namespace.
    """
    query = page.partition("?")[2]
    last = _EXTENSION.sub("", path_of(page).removesuffix("/index.html").rstrip("/")).rpartition(
        "/"
    )[2]
    names = (query.partition("=")[2] if "&" not in query else "", last)
    plain = [unquote(name) for name in names]
    return [name for name in (*plain, plain[1].rpartition(":")[2]) if name]


def _pattern_of(url: str, page: str) -> str | None:
    """Return a URL with a star in the place of the name of the page that links to it."""
    origin = origin_of(url)
    rest = unquote(url[len(origin) :])
    for name in _names_of(page):
        at = rest.rfind(name)
        end = at + len(name)
        if at > 0 and not (rest[at - 1].isalnum() or rest[end : end + 1].isalnum()):
            return f"{origin}{rest[:at]}*{rest[end:]}"
    return None


def with_families(
    seen: Sequence[LedgerEntry],
    before: Mapping[str, LedgerEntry],
    families: Families,
    acceptances: dict[str, Acceptance],
) -> Iterator[LedgerEntry]:
    """Yield the entries, each with its family.

    `before` were open. Only a family's acceptance as a whole passes to those that join it.
    """
    names, groups = families.names(seen), defaultdict(list)
    for entry in seen:
        groups[entry.rule, names[entry.id] or entry.id].append(entry)
    taken = {entry.id for entry in seen}
    for group in groups.values():
        old = sorted((e for e in group if e.id in before), key=lambda entry: entry.first_run)
        own = {entry.id for entry in group}
        former = (before[entry.id].family for entry in old)
        family = next(
            (k for k in former if k and (k in own or k not in taken)), (old or group)[0].id
        )
        taken.add(family)
        whole = acceptances.get(key_of_family(family))
        hosts = [entry for entry in old if entry.id not in acceptances] or (old if whole else [])
        for entry in group:
            if hosts and entry.id not in before and families.joins(entry):
                if whole and hosts[0].id in acceptances:
                    acceptances[entry.id] = whole
                entry = entry._replace(
                    first_run=hosts[0].first_run, is_baseline=hosts[0].is_baseline
                )
            yield entry._replace(family=family)
