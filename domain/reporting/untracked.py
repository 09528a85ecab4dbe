"""Findings for results that no ledger knows: those of format 1, and the original's."""

from collections import defaultdict
from collections.abc import Container, Iterator

from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.catalogue import rule_of
from nitpicker.domain.analysis.findings.grouping import grouped
from nitpicker.domain.analysis.rule import Grouping
from nitpicker.domain.archive.ledger import LedgerEntry
from nitpicker.domain.reporting.results import Results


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
