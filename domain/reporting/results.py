"""The stored results of `analyze`, ours or the original's, and the findings that they belong to."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.catalogue import rule_of
from nitpicker.domain.analysis.findings.grouping import grouped
from nitpicker.domain.analysis.findings.tracked import Fault, TrackedFinding
from nitpicker.domain.analysis.rule import Grouping
from nitpicker.domain.archive.ledger import LedgerEntry
from nitpicker.domain.errors import ArchiveError
from nitpicker.domain.reporting.table import Cell
from nitpicker.domain.text.sentences import urls_in
from nitpicker.domain.text.words import ENGLISH, Words, reworded

# axe's impacts and the linters' levels, in one order.
_SEVERITIES = ("critical", "error", "serious", "warning", "moderate", "minor", "info")
# What the built-in analyzers note beside their figures.
NOTES = (
    "no main content found",
    "Ran against the stored HTML with its stylesheets, without scripts",
    "Ran against the stored HTML without scripts or {urls}; colours are not judged",
)
_POSITION = re.compile(r" \(\d+:\d+\)$")


class StoredViolation(NamedTuple):
    """A violation as it was read back.

    The original's linters end `url` with a position, as in ` (23:1)`.
    """

    validator: str
    severity: str
    rule: str
    code: str
    message: str
    url: str

    @property
    def page(self) -> str:
        return _POSITION.sub("", self.url)


@dataclass(frozen=True, slots=True)
class Results:
    """The analyzers' `columns`, each page's `cells` under them, and violations, worst first."""

    columns: Sequence[str] = ()
    cells: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    violations: Sequence[StoredViolation] = ()
    keys: Sequence[tuple[str, str]] = ()  # of each column, with "value" or "note"

    def cells_of(self, url: str, _: Words = ENGLISH) -> Sequence[Cell]:
        cells = self.cells.get(url) or [None] * len(self.columns)
        return [_worded(cell, _) if isinstance(cell, str) else cell for cell in cells]


@lru_cache(maxsize=256)
def _worded(cell: str, _: Words) -> str:
    return reworded(cell, NOTES, (), _)


def read_results(report_json: bytes, unlinked: Collection[str]) -> Results:
    try:
        report = json.loads(report_json)
        violations = [
            StoredViolation._make(str(found.get(name) or "") for name in StoredViolation._fields)
            for found in report.get("violations") or ()
        ]
        columns, keys, cells = _page_columns(report.get("pageData") or {})
    except (ValueError, TypeError, AttributeError):
        raise ArchiveError(
            "the archive's analysis/report.json is damaged; run `nitpicker analyze` again"
        ) from None
    current = [violation for violation in violations if violation.page not in unlinked]
    return Results(columns, cells, sorted(current, key=lambda v: severity_rank(v.severity)), keys)


def severity_rank(severity: str) -> int:
    return _SEVERITIES.index(severity) if severity in _SEVERITIES else len(_SEVERITIES)


def _page_columns(
    page_data: Mapping[str, Any],
) -> tuple[list[str], list[tuple[str, str]], dict[str, Sequence[Cell]]]:
    """Return the analyzers' columns.

    Notes get columns of their own, after the values, where a filter can reach them.
    """
    headers, pages = page_data.get("headers") or {}, page_data.get("data") or {}

    def part(page: Mapping[str, Any], key: str, name: str) -> Cell:
        return _cell((page.get(key) or {}).get(name))

    noted = [key for key in headers if any(part(page, key, "note") for page in pages.values())]
    columns = [*map(str, headers.values()), *(f"{headers[key]} (note)" for key in noted)]
    parts = [*((key, "value") for key in headers), *((key, "note") for key in noted)]
    return (
        columns,
        parts,
        {url: [part(page, *which) for which in parts] for url, page in pages.items()},
    )


def _cell(value: Any) -> Cell:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return json.dumps(value, ensure_ascii=False)


def untracked_entries(results: Results, tracked: Container[str], run: int) -> Iterator[LedgerEntry]:
    found: defaultdict[str, list[PageFinding]] = defaultdict(list)
    for one in results.violations:
        if one.validator not in tracked:
            rule = rule_of(one.validator, one.rule)
            finding = Finding(
                rule=one.rule,
                severity=Severity(one.severity if one.severity in list(Severity) else "info"),
                message=one.message,
                code=one.code,
                subject="" if rule and rule.grouping is Grouping.TEMPLATE else one.code,
            )
            found[one.validator].append((one.page, finding))
    for analyzer, findings in found.items():
        for key, (subject, pages) in grouped(analyzer, findings, (), len(findings)).items():
            first = next(iter(pages.values()))
            told = (first.rule, subject, first.severity, first.message, first.code)
            yield LedgerEntry(key, analyzer, *told, list(pages), run, run, is_baseline=True)


def owners_of(
    violations: Sequence[StoredViolation], findings: Sequence[TrackedFinding]
) -> Iterator[str]:
    """Yield a finding's id for each violation, or "". Both are worded in the same language."""
    faults: defaultdict[tuple[str, ...], list[Fault]] = defaultdict(list)
    for found in findings:
        for fault in (Fault(found.id, found.message, found.code, found.urls), *found.alike):
            of_finding = fault._replace(id=found.id)
            for page in fault.urls:
                faults[page, found.analyzer, found.rule].append(of_finding)
    places = [(one.page, one.validator, one.rule) for one in violations]
    counts = Counter(places)
    for place, one in zip(places, violations, strict=True):
        near, named = faults.get(place, []), _subject(one.message)
        if named:
            near = [fault for fault in near if _subject(fault.message) == named]
        elif counts[place] > 1:
            near = [fault for fault in near if fault[1:3] == (one.message, one.code)]
        ids = {fault.id for fault in near}
        yield ids.pop() if len(ids) == 1 else ""


def _subject(message: str) -> str:
    return next(iter(urls_in(message)), "").partition("#")[0]
