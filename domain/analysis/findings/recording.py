"""Enters an analysis in the ledger. A finding is fixed only if its rule has run on its pages."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.catalogue import rule_of
from nitpicker.domain.analysis.crawled import CrawledSite, is_site_html
from nitpicker.domain.analysis.findings.families import Families, with_families
from nitpicker.domain.analysis.findings.grouping import FEWEST_FOR_A_TEMPLATE, grouped
from nitpicker.domain.archive.ledger import Analysed, Ledger, LedgerEntry, Outcome
from nitpicker.domain.archive.page import Page, State, is_error_page, is_stale
from nitpicker.domain.crawling.left_out import limit_in
from nitpicker.domain.fetching.link_health import Health
from nitpicker.domain.fetching.robots import BLOCKED

_LEFT = (State.GONE, State.UNLINKED, State.REDIRECTING)
_OPEN = (Outcome.UNCHECKED, Outcome.ASIDE)


class AnalyzerCoverage(NamedTuple):
    """What one analyzer has looked at. The callables take a rule's name and a page."""

    site: CrawledSite
    pages: Collection[str]
    has_run: Callable[[str, str], bool]
    is_off: Callable[[str, str], bool] = lambda rule, url: False

    def outcome(self, entry: LedgerEntry, url: str) -> Outcome:
        """Say why a page does not have a finding any more."""
        rule, page = rule_of(entry.analyzer, entry.rule), self.site.pages.get(url)
        if rule and not rule.reads_pages:
            is_unknown = page is not None and page.state is State.SKIPPED
            is_unknown |= self.site.diagnose(url).health is Health.UNVERIFIED
            doubt = self._doubt_about(url) if is_unknown else None
        elif page is None or page.state in _LEFT or _is_no_page(page):
            return Outcome.DROPPED
        elif url not in self.pages or is_stale(page):
            doubt = self._doubt_about(url) if page.state is State.SKIPPED else Outcome.UNCHECKED
        else:
            target = self._doubtful_target(url, entry.subject) if rule else None
            doubt = self._doubt_about(target) if target else None
        if self.is_off(entry.rule, url) or self.site.is_excluded(url):
            return Outcome.ASIDE
        return doubt or (Outcome.FIXED if self.has_run(entry.rule, url) else Outcome.UNCHECKED)

    def is_stale(self, url: str) -> bool:
        return url in self.pages and is_stale(self.site.pages[url])

    def _doubt_about(self, url: str) -> Outcome:
        """Return the outcome of a finding whose page was not analyzed.

        What is broken has a finding of its own, and what the user left out needs none.
        """
        end = self.site.pages.get(self.site.route(url)[-1])
        reason = end.skip_reason if end and end.state is State.SKIPPED else None
        is_barred = reason is not None and (reason == BLOCKED or bool(limit_in(reason)))
        is_unknown = is_barred or self.site.diagnose(url).health is Health.UNVERIFIED
        return Outcome.UNCHECKED if is_unknown else Outcome.ASIDE

    def _doubtful_target(self, url: str, subject: str) -> str | None:
        """Return the link target that could not be checked.

        A dead link is not mended by a target that refuses us, or that was not asked.
        """
        site, target = self.site, subject.partition("#")[0]
        if (
            not target.startswith(("http:", "https:"))
            or site.diagnose(target).health is Health.FINE
        ):
            return None
        spellings = site.spellings_on(url).get(target, ())
        return next((u for u in spellings if site.diagnose(u).health is not Health.FINE), None)


def _is_no_page(page: Page) -> bool:
    return (
        page.is_reached
        and not is_error_page(page)
        and not is_site_html(page)
        and not is_stale(page)
    )


def record(
    ledger: Ledger,
    run: int,
    analyzer: str,
    found: Iterable[PageFinding],
    coverage: AnalyzerCoverage,
) -> None:
    """Enter one analyzer's findings.

    A second analysis after one run replaces the first, so the same findings are new.
    """
    earlier = [done.run for done in ledger.analyses if done.analyzer == analyzer and done.run < run]
    is_baseline = not earlier
    families = Families(coverage.site, coverage.pages, max(earlier, default=None))
    entries, known = [], {}
    for entry in ledger.entries:
        if entry.analyzer == analyzer and entry.closed_in in (None, run):
            known[entry.id] = entry
        else:
            entries.append(entry)
    before = dict(known)
    # Who accepts the fault of a page or two has said nothing of their template.
    closed = {
        k for k in known if k in ledger.acceptances and len(known[k].urls) < FEWEST_FOR_A_TEMPLATE
    }
    hosts_of = partial(families.hosts_of, closed=closed)
    groups = grouped(analyzer, found, list(known.values()), len(coverage.pages), hosts_of)
    seen = []
    for key, (subject, pages) in groups.items():
        old, worst = known.pop(key, None), max(pages.values(), key=lambda f: f.severity.rank)
        others = (url for url in (*old.urls, *old.unchecked) if url not in pages) if old else ()
        seen.append(
            LedgerEntry(
                *(key, analyzer, worst.rule, subject, worst.severity, worst.message, worst.code),
                urls=list(pages),
                first_run=old.first_run if old else run,
                last_run=run,
                is_baseline=old.is_baseline if old else is_baseline,
                outcome=Outcome.UNCHECKED if all(map(coverage.is_stale, pages)) else Outcome.SEEN,
                unchecked=[u for u in others if old and coverage.outcome(old, u) in _OPEN],
            )
        )
    entries += with_families(seen, before, families, ledger.acceptances)
    entries += (
        _not_seen(entry, run, coverage) for entry in known.values() if entry.first_run < run
    )
    ledger.entries = entries
    ledger.analyses = [done for done in ledger.analyses if done[:2] != (run, analyzer)]
    ledger.analyses.append(Analysed(run, analyzer))


def _not_seen(entry: LedgerEntry, run: int, coverage: AnalyzerCoverage) -> LedgerEntry:
    outcomes = {coverage.outcome(entry, url) for url in (*entry.urls, *entry.unchecked)}
    outcome = next(o for o in (*_OPEN, Outcome.FIXED, Outcome.DROPPED) if o in outcomes)
    return entry._replace(outcome=outcome, closed_in=None if outcome in _OPEN else run)
