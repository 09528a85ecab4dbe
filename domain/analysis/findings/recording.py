"""Enters an analysis in the ledger. A finding is fixed only if its rule has run on its pages."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.catalogue import rule_of
from nitpicker.domain.analysis.crawled import CrawledSite, is_stale
from nitpicker.domain.analysis.findings.grouping import grouped
from nitpicker.domain.archive.ledger import Analysed, Entry, Ledger, Outcome
from nitpicker.domain.archive.page import State
from nitpicker.domain.fetching.link_health import Health
from nitpicker.domain.urls.asset_names import without_cache_busters

_LEFT = (State.GONE, State.UNLINKED, State.REDIRECTING)
_OPEN = (Outcome.UNCHECKED, Outcome.OFF)


class Coverage(NamedTuple):
    """What one analyzer has looked at. The callables take a rule's name and a page."""

    site: CrawledSite
    pages: Collection[str]
    has_run: Callable[[str, str], bool]
    is_off: Callable[[str, str], bool] = lambda rule, url: False

    def outcome(self, entry: Entry, url: str) -> Outcome:
        """Say why a page does not have a finding any more."""
        rule, page = rule_of(entry.analyzer, entry.rule), self.site.pages.get(url)
        if rule and not rule.reads_pages:
            is_clear = self.site.diagnose(url).health is not Health.UNVERIFIED
        elif page is None or page.state in _LEFT:
            return Outcome.DROPPED
        else:
            is_read = url in self.pages and not is_stale(page)
            is_clear = is_read and not (rule and self._names_doubtful_target(url, entry.subject))
        if self.is_off(entry.rule, url):
            return Outcome.OFF
        return Outcome.FIXED if is_clear and self.has_run(entry.rule, url) else Outcome.UNCHECKED

    def _names_doubtful_target(self, url: str, subject: str) -> bool:
        """A dead link is not mended by a target that refuses us, or that was not asked."""
        site, target = self.site, subject.partition("#")[0]
        if (
            not target.startswith(("http:", "https:"))
            or site.diagnose(target).health is Health.FINE
        ):
            return False
        page = site.load(url)
        return any(
            target in (named, without_cache_busters(named))
            and site.diagnose(named).health is not Health.FINE
            for named in (*page.named_urls, *site.loads.loaded_by(page.resources))
            if named.startswith(target.partition("?")[0])
        )


def record(
    ledger: Ledger, run: int, analyzer: str, found: Iterable[PageFinding], coverage: Coverage
) -> None:
    """A second analysis after one run replaces the first, so the same findings are new."""
    is_baseline = not any(done.analyzer == analyzer and done.run < run for done in ledger.analyses)
    entries, known = [], {}
    for entry in ledger.entries:
        if entry.analyzer == analyzer and entry.closed_in in (None, run):
            known[entry.id] = entry
        else:
            entries.append(entry)
    groups = grouped(analyzer, found, list(known.values()), len(coverage.pages))
    for key, (subject, pages) in groups.items():
        old, worst = known.pop(key, None), max(pages.values(), key=lambda f: f.severity.rank)
        others = (url for url in (*old.urls, *old.unchecked) if url not in pages) if old else ()
        entries.append(
            Entry(
                *(key, analyzer, worst.rule, subject, worst.severity, worst.message, worst.code),
                urls=list(pages),
                first_run=old.first_run if old else run,
                last_run=run,
                is_baseline=old.is_baseline if old else is_baseline,
                unchecked=[u for u in others if old and coverage.outcome(old, u) in _OPEN],
            )
        )
    entries += (
        _not_seen(entry, run, coverage) for entry in known.values() if entry.first_run < run
    )
    ledger.entries = entries
    ledger.analyses = [done for done in ledger.analyses if done[:2] != (run, analyzer)]
    ledger.analyses.append(Analysed(run, analyzer))


def _not_seen(entry: Entry, run: int, coverage: Coverage) -> Entry:
    outcomes = {coverage.outcome(entry, url) for url in (*entry.urls, *entry.unchecked)}
    outcome = next(o for o in (*_OPEN, Outcome.FIXED, Outcome.DROPPED) if o in outcomes)
    return entry._replace(outcome=outcome, closed_in=None if outcome in _OPEN else run)
