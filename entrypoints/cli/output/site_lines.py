"""The result of a site file's job as lines for people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nitpicker.domain.analysis.findings.tracked import TrackedFinding, findings_meet, tally
from nitpicker.domain.changes.causes.attribution import causes_of
from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.changes.gate import events_meet
from nitpicker.domain.text.words import ENGLISH
from nitpicker.entrypoints.cli.commands.crawl import summary_of
from nitpicker.entrypoints.cli.output.change_lines import print_causes
from nitpicker.entrypoints.cli.output.finding_lines import print_findings
from nitpicker.entrypoints.cli.output.terminal import complain, counted, say, say_table

if TYPE_CHECKING:
    from nitpicker.application.workflows.site_run import SiteResult

_MOST_CAUSES = 10
_MOST_FINDINGS = 10
_LEVELS = {"action": "needs action"}


def print_site(result: "SiteResult", silent: bool) -> None:
    """Print a job's result. When `silent`, only a site that meets its gate is printed."""
    if silent and not result.met:
        return
    if silent:
        say(f"== {result.file}")
    news, is_baseline = result.news, bool(result.analysis and result.analysis.is_baseline)
    _print_changes(result)
    if result.run:
        say(summary_of(result.run, result.run.causes))
    if result.analysis:
        baseline = " (the first analysis is the baseline)" * is_baseline
        say(tally(news.findings, ENGLISH) + baseline)
    # A first analysis has nothing new, so its worst findings are shown.
    shown = [f for f in news.findings if f.needs_action and is_baseline]
    meeting = [found for found in news.findings if findings_meet([found], result.met)]
    _print_findings([*news.new, *news.untold, *meeting, *shown])
    if result.still_open:
        say(result.still_open)
    if result.report:
        say(f"The report is {result.report}")
    if result.run:
        say(result.verdict.headline)
    if result.met:
        code = "" if result.error else ", so the exit code is 3"
        say(f"This meets fail-on ({', '.join(result.met)}){code}.")


def print_trouble(result: "SiteResult", is_wrong_file: bool) -> None:
    """Print a job's error and warnings. It goes to stderr in every mode."""
    if is_wrong_file:  # the error names the file
        for warning in result.warnings:
            complain("warning", f"{result.file}: {warning}")
        complain("error", str(result.error))
        return
    for gap in result.verdict.gaps:
        if not (result.error and result.error in gap):
            complain("warning", f"{result.file}: {gap}")
    if result.error:
        complain("error", f"{result.file}: {result.error}")


def print_sites(results: Sequence["SiteResult"]) -> None:
    rows = [("Site", "Result", "Changes", "Findings")]
    for result in results:
        level, causes = result.verdict.level.value, result.news.causes
        changes = f"{counted(len(causes), 'change')}, {sum(c.harmful for c in causes)} harmful"
        rows.append(
            (
                str(result.file),
                "could not finish" if result.error else _LEVELS.get(level, level),
                changes if result.run else "",
                tally(result.news.findings, ENGLISH) if result.analysis else "",
            )
        )
    say()
    say_table(rows)


def _print_changes(result: "SiteResult") -> None:
    news = result.news
    causes: Sequence[Cause] = news.causes
    if result.met and not events_meet((e for c in causes for e in c.events), result.met):
        # A first crawl has no changes, but what it found broken can meet the gate.
        told = {cause.run for cause in causes}
        causes = [*causes_of(e for e in news.events if e.harmful and e.run not in told), *causes]
    shown, latest = causes[:_MOST_CAUSES], result.run and result.run.run
    is_dated = any(cause.run != latest for cause in shown)
    print_causes(sorted(shown, key=lambda cause: cause.run), news.events if is_dated else ())
    if len(shown) < len(causes):
        say(f"  and {len(causes) - len(shown):,} more, which `nitpicker changes` lists")
    for change in news.pruned:
        say(f"{'!' if change.harmful else ' '} {change.day} {change.text}")


def _print_findings(findings: Sequence[TrackedFinding]) -> None:
    distinct = list({found.id: found for found in findings}.values())
    print_findings(distinct[:_MOST_FINDINGS])
    if len(distinct) > _MOST_FINDINGS:
        say(f"and {len(distinct) - _MOST_FINDINGS:,} more, which `nitpicker findings` lists")
