"""What an analysis, and a pipeline, tell their caller."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nitpicker.application.results import RunResult
from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding, findings_meet
from nitpicker.domain.analysis.stored import Violation
from nitpicker.domain.changes.gate import events_meet


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalysisResult:
    """What one analysis found.

    `analyzers` are those whose results were saved, and `violations` are theirs. `failed` says why
    an analyzer gave no result at all. `reused` counts the pages that came wholly from the cache.
    `notes` say what was left out, and what axe ran against. `findings` has each thing to fix once,
    the accepted and the fixed included.
    """

    path: Path
    pages: int
    reused: int
    analyzers: Sequence[str]
    failed: Mapping[str, str]
    violations: Sequence[Violation] = field(repr=False)
    notes: Sequence[str]
    warnings: Sequence[str]
    findings: Sequence[TrackedFinding] = field(default=(), repr=False)
    is_baseline: bool = False

    def reaches(self, *conditions: Severity | str) -> bool:
        """Apply the conditions of `--fail-on`, such as "error" and "new-warning"."""
        return findings_meet(self.findings, conditions)

    def rules(self) -> list[tuple[str, str, Severity, int]]:
        """Count the violations by analyzer, rule and severity, the worst first."""
        counts = Counter((found.validator, found.rule, found.severity) for found in self.violations)
        rules = [(*rule, count) for rule, count in counts.items()]
        return sorted(rules, key=lambda rule: (-rule[2].rank, -rule[3], rule))

    def as_json(self) -> dict[str, Any]:
        """The summary, without the single violations."""
        names = ("validator", "rule", "severity", "count")
        states = Counter(found.state for found in self.findings)
        return {
            "file": str(self.path),
            "pages": self.pages,
            "reused": self.reused,
            "analyzers": list(self.analyzers),
            "failed": dict(self.failed),
            "rules": [dict(zip(names, rule, strict=True)) for rule in self.rules()],
            "findings": {state.value: states[state] for state in FindingState},
            "unchecked": sum(found.needs_action and not found.checked for found in self.findings),
            "baseline": self.is_baseline,
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class PipelineResult:
    """The results of a pipeline's three steps."""

    run: RunResult
    analysis: AnalysisResult
    report: Path | None

    def reaches(self, *conditions: str) -> bool:
        """Apply the conditions of `--fail-on`, such as "harmful" and "new-error"."""
        return events_meet(self.run.events, conditions) or self.analysis.reaches(*conditions)

    def as_json(self) -> dict[str, Any]:
        report = self.report and str(self.report)
        return {"crawl": self.run.as_json(), "analysis": self.analysis.as_json(), "report": report}
