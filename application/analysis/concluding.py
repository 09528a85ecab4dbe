"""Turns the pages' results into violations and findings, and saves both."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import chain
from typing import Any

from nitpicker.application.analysis.choosing import Choice
from nitpicker.application.analysis.page_pass import PagePass
from nitpicker.application.analysis.results import AnalysisResult
from nitpicker.application.history.lookup import run_numbers
from nitpicker.application.results import Reporter
from nitpicker.domain.analysis import crawled
from nitpicker.domain.analysis.analyzer import Finding
from nitpicker.domain.analysis.built_in import (
    BrowserAnalyzer,
    NotedResult,
    PageFinding,
    SiteAnalyzer,
)
from nitpicker.domain.analysis.catalogue import ANALYSIS_FAILED
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.findings.recording import AnalyzerCoverage, record
from nitpicker.domain.analysis.findings.tracked import current_findings
from nitpicker.domain.analysis.harm.entering import enter
from nitpicker.domain.analysis.harm.following import HARM, first_run_to_take_up, follow
from nitpicker.domain.analysis.records import RecordedFacts, decode
from nitpicker.domain.analysis.rule_settings import OFF
from nitpicker.domain.analysis.rules.axe import RULES_ON_STYLE
from nitpicker.domain.analysis.rules.expect import Expect
from nitpicker.domain.analysis.stored import StoredAnalysis, Violation
from nitpicker.domain.archive.ledger import Absence
from nitpicker.domain.archive.looks import VISUAL
from nitpicker.domain.changes.states import SiteState
from nitpicker.domain.ports.storage import Workspace
from nitpicker.domain.urls import readable


def conclude(
    work: Workspace,
    site: CrawledSite,
    state: SiteState,
    pages: Sequence[str],
    choice: Choice,
    done: PagePass,
    reporter: Reporter,
    today: date,
) -> AnalysisResult:
    files, ledger, run = work.analysis(), work.ledger.load(), run_numbers(work)[-1]
    is_baseline = not any(done.run < run and done.analyzer != VISUAL for done in ledger.analyses)
    if (stored := StoredAnalysis.read(files)) is None:
        reporter.warn("the stored analysis results are damaged, and are replaced")
        stored = StoredAnalysis()
    failed, notes = dict(choice.failed), list(crawled.remarks(site))
    saved: dict[str, list[Violation]] = {}
    for name, (analyzer, _, _) in choice.chosen.items():
        records = {url: done.records[name][url] for url in pages if url in done.records[name]}
        errors = {url: done.errors[name][url] for url in pages if url in done.errors[name]}
        if errors:
            url, error = next(iter(errors.items()))
            if not records:
                failed[name] = f"it failed on every page, first on {readable(url)}: {error}"
                continue
            share = f"{len(errors):,} of {len(errors) + len(records):,} pages"
            reporter.warn(f"{name} failed on {share}, first on {readable(url)}: {error}")
        results, facts = dict(_worth_keeping(records)), RecordedFacts(records)
        found = _found(analyzer, site, pages, results, facts, errors)
        found = list(choice.rules.applied(name, found))
        saved[name] = [Violation.of(name, url, finding) for url, finding in found]
        if isinstance(analyzer, SiteAnalyzer | BrowserAnalyzer):
            notes += (f"{name}: {remark}" for remark in analyzer.remarks(facts))
        cells = {url: result.cells for url, result in results.items()}
        stored.replace(name, analyzer.columns, cells, saved[name])

        parts = ((url, part) for url, result in results.items() for part in result.parts)
        found = [(url, one) for url, one in found if not (url in results and results[url].parts)]
        found += choice.rules.applied(name, parts)
        has_run = partial(_has_run, choice, name, facts)
        record(
            ledger,
            run,
            name,
            found,
            AnalyzerCoverage(site, records, has_run, partial(_is_off, choice, name)),
        )
        if isinstance(analyzer, Expect):
            ledger.entries = [analyzer.adjusted(entry, run) for entry in ledger.entries]
    absences = ledger.absences | choice.absent | dict.fromkeys(failed, Absence.FAILED)
    ledger.absences = {name: why for name, why in absences.items() if name not in saved}
    events = work.log.events(first_run_to_take_up(ledger, run))
    followed = follow(ledger, run, events, state, work.properties.options().unredirected)
    harmed = enter(ledger, run, followed, site, choice.rules)
    harms = [Violation.of(HARM, url, finding) for url, finding in harmed]
    stored.replace(HARM, {}, {}, harms)
    if saved or any(one.mended_in in (None, run) for one in ledger.harms):
        work.set_analysis(files | stored.files())
        work.ledger.save(ledger)
    return AnalysisResult(
        path=work.path,
        pages=len(pages),
        reused=done.reused,
        analyzers=tuple(saved),
        failed=failed,
        violations=tuple(chain(*saved.values(), harms)),
        notes=tuple(notes),
        warnings=tuple(reporter.warnings),
        findings=current_findings(ledger, run, today, saved if choice.is_by_name else None),
        is_baseline=is_baseline,
    )


def _worth_keeping(records: Mapping[str, bytes]) -> Iterator[tuple[str, NotedResult]]:
    for url, result in zip(records, map(decode, records.values()), strict=True):
        if result.findings or result.cells or result.parts:
            yield url, result


def _found(
    analyzer: object,
    site: CrawledSite,
    pages: Sequence[str],
    results: Mapping[str, NotedResult],
    facts: Mapping[str, Any],
    errors: Mapping[str, str],
) -> list[PageFinding]:
    by_page = defaultdict[str, list[Finding]](list, {url: [] for url in pages})
    for url, result in results.items():
        by_page[url] += result.findings
    for url, error in errors.items():
        by_page[url].append(ANALYSIS_FAILED.found(cause=error))
    if isinstance(analyzer, SiteAnalyzer):
        for url, finding in analyzer.review(site, facts):
            by_page[url].append(finding)
    return [(url, finding) for url, on_page in by_page.items() for finding in on_page]


def _has_run(choice: Choice, name: str, facts: Mapping[str, Any], rule: str, url: str) -> bool:
    analyzer = choice.chosen[name].analyzer
    is_idle = isinstance(analyzer, SiteAnalyzer) and (
        rule in analyzer.idle_rules or (rule, url) in analyzer.passed_over
    )
    if isinstance(analyzer, BrowserAnalyzer):  # its facts are the stylesheets that a page lacked
        is_idle = rule in RULES_ON_STYLE and bool(facts.get(url))
    return not is_idle


def _is_off(choice: Choice, name: str, rule: str, url: str) -> bool:
    return choice.rules.level(name, rule, url) == OFF
