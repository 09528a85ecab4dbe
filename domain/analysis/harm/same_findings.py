"""Finds the finding that an analyzer has already made of a harm's fault."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.harm.following import CheckedHarm
from nitpicker.domain.analysis.rule_settings import OFF, RuleSettings
from nitpicker.domain.analysis.rules import link_rules, seo_rules
from nitpicker.domain.archive.harms import Harm, HarmKind
from nitpicker.domain.archive.ledger import LedgerEntry
from nitpicker.domain.urls import host_of
from nitpicker.domain.urls.asset_names import without_cache_busters

_OF_A_BROKEN_URL = (
    *(link_rules.BROKEN_LINK, link_rules.BROKEN_EXTERNAL_LINK, link_rules.BROKEN_RESOURCE),
    *(link_rules.BROKEN_PAGE, link_rules.REDIRECT_LOOP),
)
_KINDS: dict[tuple[str, str], str] = {
    **{("links", rule.name): HarmKind.BROKEN for rule in _OF_A_BROKEN_URL},
    ("seo", seo_rules.BAD_CANONICAL_TARGET.name): HarmKind.BROKEN,
    ("seo", seo_rules.BAD_HREFLANG_TARGET.name): HarmKind.BROKEN,
    ("seo", seo_rules.CONFLICTING_CANONICALS.name): HarmKind.CANONICAL_TURNED,
    ("seo", seo_rules.MISSING_TITLE.name): HarmKind.LOST_TITLE,
    ("seo", seo_rules.SITE_NOINDEX.name): HarmKind.NOINDEX,
}


class SameFindings:
    """Looks up the analyzers' findings by harm. `entries` are the open findings."""

    def __init__(
        self, entries: Iterable[LedgerEntry], site: CrawledSite, rules: RuleSettings
    ) -> None:
        self._site, self._rules = site, rules
        self._entries: defaultdict[tuple[str, str], list[LedgerEntry]] = defaultdict(list)
        for entry in entries:
            if kind := _KINDS.get((entry.analyzer, entry.rule)):
                is_broken = kind == HarmKind.BROKEN
                for url in site.route(entry.subject) if is_broken else _pages_of(entry):
                    self._entries[kind, url].append(entry)

    def of(self, harm: Harm) -> Sequence[LedgerEntry]:
        """Return the findings of a harm's fault.

        Of a broken link and a bad canonical URL that name one URL, the graver stands for it.
        """
        found = self._entries[harm.kind, harm.url]
        if harm.kind == HarmKind.BROKEN:
            found = found or self._entries[harm.kind, without_cache_busters(harm.url)]
        elif harm.kind == HarmKind.NOINDEX and "?" in harm.url:  # `seo` does not count these
            starts = (self._site.route(start)[-1] for start in self._site.starts)
            whole = (entry for url in starts for entry in self._entries[harm.kind, url])
            found = [entry for entry in whole if len(entry.urls) > 1]
        gravest = max((Severity(entry.severity).rank for entry in found), default=0)
        return [entry for entry in found if Severity(entry.severity).rank == gravest]

    def level(self, one: CheckedHarm) -> str | None:
        """What the user has set for the rule that would find it."""
        harm, site = one.harm, self._site
        if harm.kind == HarmKind.LOST_TITLE:
            return self._rules.level("seo", seo_rules.MISSING_TITLE.name, harm.url)
        if harm.kind != HarmKind.BROKEN:
            return None
        is_external = host_of(site.route(harm.url)[-1]) not in site.hosts
        rule = link_rules.BROKEN_EXTERNAL_LINK if is_external else link_rules.BROKEN_LINK
        rule = link_rules.BROKEN_RESOURCE if harm.url in site.resources else rule
        levels = [self._rules.level("links", rule.name, url) for url in one.checked.pages]
        return next((level for level in levels if level != OFF), OFF)


def _pages_of(entry: LedgerEntry) -> tuple[str, ...]:
    return (*entry.urls, *entry.unchecked)
