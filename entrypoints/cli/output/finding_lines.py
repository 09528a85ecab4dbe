"""Findings as lines for people."""

from collections.abc import Sequence

from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.output.terminal import counted, say

_INDENT = " " * 20
_LONGEST_CODE = 100
_FAULTS_SHOWN = 2


def print_findings(findings: Sequence[TrackedFinding], every_page: bool = False) -> None:
    for found in findings:
        state = "" if found.state is FindingState.OPEN else f"{found.state}: "
        state += "" if found.checked else "not checked again: "
        say(f"{found.id}  {found.severity:<8}  {state}{found.rule}: {found.message}")
        if found.analyzer == "axe":  # its message does not name the element
            say(_INDENT + " ".join(found.code.split())[:_LONGEST_CODE])
        shown = found.alike[: None if every_page else _FAULTS_SHOWN]
        for fault in shown:
            say(f"{_INDENT}also: {fault.message}")
        if more := len(found.alike) - len(shown):
            say(f"{_INDENT}and {more:,} more like these")
        if every_page or len(found.urls) == 1:
            for url in found.urls:
                say(f"{_INDENT}on {readable(url)}")
        else:
            say(
                f"{_INDENT}on {counted(len(found.urls), 'page')}, such as {readable(found.urls[0])}"
            )
        if found.reason:
            until = f" until {found.until}" if found.until else ""
            say(f"{_INDENT}accepted{until}: {found.reason}")


def print_advice(findings: Sequence[TrackedFinding]) -> None:
    for why, fix in dict.fromkeys((found.why, found.fix) for found in findings if found.why):
        say(f"Why it matters: {why}")
        say(f"How to fix it: {fix}")
