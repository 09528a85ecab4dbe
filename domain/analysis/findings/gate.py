"""The conditions under which findings fail a gate."""

from collections.abc import Collection, Iterable

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding

_NEW = "new-"
FINDING_CONDITIONS = (*Severity, *(_NEW + severity for severity in Severity))


def findings_meet(findings: Iterable[TrackedFinding], conditions: Collection[str]) -> bool:
    """Whether any finding meets a condition.

    A condition is a severity, or `new-` and a severity. Any other is not about findings.
    """
    return any(
        found.severity.rank >= Severity(condition.removeprefix(_NEW)).rank
        and (found.state is FindingState.NEW if condition.startswith(_NEW) else found.needs_action)
        for found in findings
        for condition in conditions
        if condition in FINDING_CONDITIONS
    )
