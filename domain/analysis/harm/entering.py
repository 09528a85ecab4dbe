"""Enters the open harms in the ledger, each under the finding of its fault or one of its own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.catalogue import RULES_OF
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.analysis.findings.grouping import id_of
from nitpicker.domain.analysis.harm.following import HARM, CheckedHarm
from nitpicker.domain.analysis.harm.same_findings import SameFindings
from nitpicker.domain.analysis.rule_settings import OFF, RuleSettings
from nitpicker.domain.archive.harms import HarmKind
from nitpicker.domain.archive.ledger import Analysed, Ledger, LedgerEntry, Outcome
from nitpicker.domain.archive.looks import VISUAL
from nitpicker.domain.changes.harm.harm_state import HarmState
from nitpicker.domain.urls import readable

_LISTED = (Outcome.SEEN, Outcome.UNCHECKED)
# These are one fault whenever they are met. Any other harm is one finding for each run.
_BY_SUBJECT = (HarmKind.BROKEN, HarmKind.LOST_ANALYTICS)


def enter(
    ledger: Ledger, run: int, harms: Sequence[CheckedHarm], site: CrawledSite, rules: RuleSettings
) -> list[PageFinding]:
    """Enter the harms after the analyzers, and return the faults that none of those found."""
    known = {e.id: e for e in ledger.entries if e.analyzer == HARM and e.closed_in in (None, run)}
    others = [e for e in ledger.entries if e.analyzer != HARM or e.closed_in not in (None, run)]
    expected = ledger.expected()
    listed = (e for e in others if e.analyzer in expected and e.outcome in _LISTED)
    same = SameFindings(listed, site, rules)
    leads = {(one.harm.kind, one.since, one.harm.url) for one in harms if one.is_open}
    leads |= {(kind, since, "") for kind, since, _ in leads}

    own, told = defaultdict[str, list[CheckedHarm]](list), defaultdict[str, list[CheckedHarm]](list)
    mended = {_id_of(one) for one in harms if one.checked.state is HarmState.MENDED}
    for one in (one for one in harms if one.is_open):
        page = "" if one.harm.kind == HarmKind.CUT_OFF else one.harm.url
        if (one.harm.cause, one.since, page) in leads:  # it is told with its cause while that lasts
            continue
        for entry in (entries := same.of(one.harm)):
            told[entry.id].append(one)
            if _id_of(one) in known and _id_of(one) in ledger.acceptances:
                ledger.acceptances[entry.id] = ledger.acceptances.pop(_id_of(one))
        if not entries and _level(one, same, rules) != OFF:
            own[_id_of(one)].append(one)

    ledger.entries = [_with_harm(entry, told[entry.id], run, rules) for entry in others]
    _close_unchecked(ledger, run, harms, same)
    found: list[PageFinding] = []
    for key, group in own.items():
        faults = [(one, _fault(one, _level(one, same, rules))) for one in group]
        found += ((url, f) for one, f in faults if one.lasts for url in one.checked.pages)
        ledger.entries.append(_entry(key, faults, known.pop(key, None), run))
    taken_over = {_id_of(one) for group in told.values() for one in group}
    ledger.entries += (
        entry._replace(
            outcome=Outcome.FIXED if key in mended - taken_over else Outcome.DROPPED, closed_in=run
        )
        for key, entry in known.items()
        if entry.first_run < run
    )
    ledger.analyses = [done for done in ledger.analyses if done[:2] != (run, HARM)]
    ledger.analyses.append(Analysed(run, HARM))
    return found


def _subject_of(one: CheckedHarm) -> str:
    if one.harm.kind not in _BY_SUBJECT:
        return f"run {one.since}"
    return one.harm.quote or one.harm.url


def _id_of(one: CheckedHarm) -> str:
    return id_of(HARM, one.harm.kind, _subject_of(one))


def _level(one: CheckedHarm, same: SameFindings, rules: RuleSettings) -> str | None:
    return rules.level(HARM, one.harm.kind, one.checked.pages[0]) or same.level(one)


def _fault(one: CheckedHarm, level: str | None) -> Finding:
    rule = RULES_OF[HARM][one.harm.kind]
    fault = rule.found(_subject_of(one), url=readable(one.harm.url), quote=one.checked.quote)
    return replace(fault, severity=Severity(level or rule.severity))


def _entry(
    key: str, faults: Sequence[tuple[CheckedHarm, Finding]], old: LedgerEntry | None, run: int
) -> LedgerEntry:
    seen, unchecked = (
        [*{url: 0 for one, _ in faults if one.lasts is lasts for url in one.checked.pages}]
        for lasts in (True, False)
    )
    if old and not seen:
        return old._replace(urls=unchecked, unchecked=(), outcome=Outcome.UNCHECKED, closed_in=None)
    fault = next((fault for one, fault in faults if one.lasts), faults[0][1])
    return LedgerEntry(
        *(key, HARM, fault.rule, fault.subject, fault.severity, fault.message, fault.code),
        urls=seen or unchecked,
        first_run=old.first_run if old else run,
        last_run=run,
        is_baseline=False,
        outcome=Outcome.SEEN if seen else Outcome.UNCHECKED,
        unchecked=unchecked if seen else (),
        harm_since=min(one.since for one, _ in faults),
    )


def _with_harm(
    entry: LedgerEntry, harms: Sequence[CheckedHarm], run: int, rules: RuleSettings
) -> LedgerEntry:
    """Mark a finding as harm.

    It is an error unless the user has said otherwise, and new only if its harm is.
    """
    if entry.closed_in is not None or entry.analyzer == VISUAL:  # that check follows its own
        return entry
    if not harms:
        return entry._replace(harm_since=None)
    level = rules.level(entry.analyzer, entry.rule, entry.urls[0])
    is_news = any(one.is_news for one in harms)
    return entry._replace(
        harm_since=min(one.since for one in harms),
        severity=entry.severity if level else Severity.ERROR,
        is_baseline=not is_news if entry.first_run == run else entry.is_baseline,
    )


def _close_unchecked(
    ledger: Ledger, run: int, harms: Sequence[CheckedHarm], same: SameFindings
) -> None:
    """Close the link findings whose harm is mended.

    A URL that answers again has mended its links, even if `links` has not run to see it.
    """
    if "links" in ledger.analyzers_of(run):
        return
    mended = {
        entry.id: one.since
        for one in harms
        if one.harm.kind == HarmKind.BROKEN and one.checked.state is HarmState.MENDED
        for entry in same.of(one.harm)
    }
    ledger.entries = [
        entry._replace(outcome=Outcome.FIXED, closed_in=run, harm_since=mended[entry.id])
        if entry.id in mended and entry.closed_in is None
        else entry
        for entry in ledger.entries
    ]
