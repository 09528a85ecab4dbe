"""Enters a visual check in the ledger. One fault on many pages is one finding."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.catalogue import RULES_OF
from nitpicker.domain.analysis.findings.grouping import id_of
from nitpicker.domain.analysis.rule_settings import OFF, RuleSettings
from nitpicker.domain.analysis.rules.link_rules import UNCAUGHT_EXCEPTION
from nitpicker.domain.archive.ledger import Analysed, Ledger, LedgerEntry, Outcome
from nitpicker.domain.archive.looks import VISUAL, Flaw, FlawKind, FlawWeight, Look
from nitpicker.domain.urls import readable

_MOST_NAMES = 3
_MOST_FILES = 2


class SeenFlaw(NamedTuple):
    """A flaw, with the look that shows it."""

    look: Look
    flaw: Flaw


def by_finding(looks: Iterable[Look]) -> dict[str, list[SeenFlaw]]:
    """Group flaws by the id of their finding. A page that is new to the check joins others."""
    spots = [SeenFlaw(look, flaw) for look in looks for flaw in look.flaws]
    news = {flaw[:2]: flaw for _, flaw in spots if flaw.weight != FlawWeight.BASELINE}
    groups = defaultdict(list)
    for spot in sorted(spots, key=lambda spot: spot.flaw.weight != FlawWeight.HARM):
        flaw, lead = spot.flaw, news.get(spot.flaw[:2])
        if lead and flaw.weight == FlawWeight.BASELINE and flaw.check >= lead.check:
            flaw = lead
        groups[id_of(VISUAL, flaw.kind, _subject_of(flaw))].append(spot)
    return groups


def enter(
    ledger: Ledger, run: int, looks: Sequence[Look], checked: Collection[Look], rules: RuleSettings
) -> None:
    """Enter the flaws of a check as findings.

    `looks` are the latest of each page that is still there, of which `checked` are fresh.
    """
    known = {e.id: e for e in ledger.entries if e.analyzer == VISUAL and e.closed_in is None}
    ledger.entries = [e for e in ledger.entries if e.analyzer != VISUAL or e.closed_in is not None]
    fresh = {look.view for look in checked}
    for key, spots in by_finding(looks).items():
        old = known.pop(key, None)
        wanted = [s for s in spots if rules.level(VISUAL, s.flaw.kind, s.look.url) != OFF]
        if wanted:
            is_seen = any(spot.look.view in fresh for spot in wanted)
            ledger.entries.append(_entry(key, wanted, old, run, is_seen, rules))
        elif old:
            ledger.entries.append(old._replace(outcome=Outcome.ASIDE))
    thrown = {flaw.key for look in checked for flaw in look.flaws}
    ledger.entries = [
        entry._replace(outcome=Outcome.ASIDE) if _repeats(entry, thrown) else entry
        for entry in ledger.entries
    ]
    urls = {url for url, _ in fresh}
    ledger.entries += (
        entry._replace(
            outcome=Outcome.DROPPED if urls.isdisjoint(entry.urls) else Outcome.FIXED, closed_in=run
        )
        for entry in known.values()
    )
    ledger.analyses = [done for done in ledger.analyses if done[:2] != (run, VISUAL)]
    ledger.analyses.append(Analysed(run, VISUAL))


def files_of(spots: Iterable[SeenFlaw]) -> list[str]:
    """The changed files that most of a finding's pages load."""
    counts = Counter(url for _, flaw in spots for url in flaw.files)
    return [url for url, count in counts.items() if count == max(counts.values())]


def message_of(spots: Sequence[SeenFlaw]) -> str:
    flaw, files = spots[0].flaw, files_of(spots)
    widths = sorted({look.width for look, _ in spots})
    if flaw.kind == FlawKind.OVERFLOW:
        worst = max(spots, key=lambda spot: int(spot.flaw.quote) - spot.look.width)
        flaw, widths = worst.flaw, [worst.look.width]
    if flaw.kind == FlawKind.SCRIPT_ERROR and flaw.script in files:
        files = []
    return (
        RULES_OF[VISUAL][flaw.kind]
        .messages[bool(files)]
        .format(
            script=readable(flaw.script) if flaw.script else "",
            error=flaw.quote,
            wide=flaw.quote,
            what=names_of(spots),
            widths=" / ".join(map(str, widths)),
            files=_some([readable(url) for url in files], _MOST_FILES),
        )
    )


def names_of(spots: Sequence[SeenFlaw]) -> str:
    return _some([f'"{spot.flaw.quote}"' for spot in spots], _MOST_NAMES)


def set_aside(entry: LedgerEntry) -> LedgerEntry:
    """Return an entry as it stands when the check is off.

    The findings of a check that is turned off are neither open nor fixed.
    """
    is_ours = entry.analyzer == VISUAL and entry.closed_in is None
    return entry._replace(outcome=Outcome.ASIDE) if is_ours else entry


def _repeats(entry: LedgerEntry, thrown: Collection[str]) -> bool:
    """Whether a rendered crawl has recorded an exception that the check tells."""
    is_recorded = (entry.analyzer, entry.rule) == ("links", UNCAUGHT_EXCEPTION.name)
    return is_recorded and entry.closed_in is None and entry.subject in thrown


def _subject_of(flaw: Flaw) -> str:
    """What one check finds hidden, or too wide, is taken for the work of one edit."""
    if flaw.kind == FlawKind.SCRIPT_ERROR:
        return f"{flaw.weight} {flaw.key}"
    return flaw.weight if flaw.weight == FlawWeight.BASELINE else f"check {flaw.check}"


def _entry(
    key: str,
    spots: Sequence[SeenFlaw],
    old: LedgerEntry | None,
    run: int,
    is_seen: bool,
    rules: RuleSettings,
) -> LedgerEntry:
    look, flaw = spots[0]
    is_harm = flaw.weight == FlawWeight.HARM
    level = rules.level(VISUAL, flaw.kind, look.url)
    severity = Severity(level or (Severity.ERROR if is_harm else Severity.WARNING))
    first_run = old.first_run if old else run
    return LedgerEntry(
        *(key, VISUAL, flaw.kind, _subject_of(flaw), severity, message_of(spots), ""),
        urls=list(dict.fromkeys(spot.look.url for spot in spots)),
        first_run=first_run,
        last_run=run if is_seen or not old else old.last_run,
        is_baseline=flaw.weight == FlawWeight.BASELINE,
        outcome=Outcome.SEEN if is_seen else Outcome.UNCHECKED,
        harm_since=first_run if is_harm else None,
    )


def _some(names: Sequence[str], most: int) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" (+{len(distinct) - most})" if distinct[most:] else "")
