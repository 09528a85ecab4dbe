"""What an analysis, and a pipeline, tell their caller."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nitpicker.application.results import RunResult
from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.stored import Violation


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalysisResult:
    """`analyzers` are those whose results were saved, and `violations` are theirs.

    `failed` says why an analyzer gave no result at all. `reused` counts the pages that came
    wholly from the cache. `notes` say what was left out, and what axe ran against.
    """

    path: Path
    pages: int
    reused: int
    analyzers: Sequence[str]
    failed: Mapping[str, str]
    violations: Sequence[Violation] = field(repr=False)
    notes: Sequence[str]
    warnings: Sequence[str]

    def reaches(self, severity: Severity | str) -> bool:
        """Say whether any violation is at least this severe."""
        lowest = Severity(severity).rank
        return any(violation.severity.rank >= lowest for violation in self.violations)

    def rules(self) -> list[tuple[str, str, Severity, int]]:
        """Count the violations by analyzer, rule and severity, the worst first."""
        counts = Counter((found.validator, found.rule, found.severity) for found in self.violations)
        rules = [(*rule, count) for rule, count in counts.items()]
        return sorted(rules, key=lambda rule: (-rule[2].rank, -rule[3], rule))

    def as_json(self) -> dict[str, Any]:
        """The summary, without the single violations."""
        names = ("validator", "rule", "severity", "count")
        return {
            "file": str(self.path),
            "pages": self.pages,
            "reused": self.reused,
            "analyzers": list(self.analyzers),
            "failed": dict(self.failed),
            "rules": [dict(zip(names, rule, strict=True)) for rule in self.rules()],
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class PipelineResult:
    run: RunResult
    analysis: AnalysisResult
    report: Path | None

    def as_json(self) -> dict[str, Any]:
        report = self.report and str(self.report)
        return {"crawl": self.run.as_json(), "analysis": self.analysis.as_json(), "report": report}
