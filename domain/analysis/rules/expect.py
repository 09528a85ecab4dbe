"""`expect`: the pages that fail what the site file says must hold."""

from collections.abc import Iterator, Mapping
from typing import Any

from nitpicker.domain.analysis.built_in import NotedResult, PageFinding, SiteAnalyzer
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.expectations import CONDITIONS, Expectation
from nitpicker.domain.analysis.rules.expect_rules import MISSING_EXPECTED_PAGE, UNMET_EXPECTATION
from nitpicker.domain.archive.ledger import LedgerEntry, Outcome
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.outline import visible_lines
from nitpicker.domain.urls.exclusions import PathGlobs

EXPECT = "expect"


class Expect(SiteAnalyzer):
    """The analyzer that checks each page against the expectations whose glob it matches."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._expectations = [Expectation(*row) for row in options[EXPECT]]
        # A glob without its last slash matches the path with and without one.
        self._globs = {
            one.url: PathGlobs([one.url.rstrip("/") or "/"]) for one in self._expectations
        }
        self.selectors = [one.value for one in self._expectations if "selector" in one.condition]

    def read(self, url: str, root: Element) -> NotedResult:
        due = [one for one in self._expectations if self._globs[one.url].match(url)]
        present = {one: bool(root.css(one.value)) for one in due if "selector" in one.condition}
        text = " ".join(visible_lines(root)) if len(present) < len(due) else ""
        return NotedResult(
            findings=[
                UNMET_EXPECTATION.found(
                    one.name, form=CONDITIONS.index(one.condition), value=one.value
                )
                for one in due
                if present.get(one, one.value in text) == one.condition.startswith("not-")
            ]
        )

    def review(self, site: CrawledSite, facts: Mapping[str, Any]) -> Iterator[PageFinding]:
        for glob, matcher in self._globs.items():
            if not any(map(matcher.match, facts)):
                yield site.starts[0], MISSING_EXPECTED_PAGE.found(glob, glob=glob)

    def adjusted(self, entry: LedgerEntry, run: int) -> LedgerEntry:
        """Return an entry as the expectations have it.

        A failure is news even in a first analysis. One that is no longer asked about is gone.
        """
        if entry.analyzer != EXPECT or entry.closed_in not in (None, run):
            return entry
        asked = ("", *self._globs, *(one.name for one in self._expectations))
        if entry.subject in asked:
            return entry._replace(is_baseline=False)
        return entry._replace(outcome=Outcome.DROPPED, closed_in=run)
