"""The searchable tables of findings and violations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from nitpicker.adapters.reports.html.cells import page_cell, short, tones_in
from nitpicker.adapters.reports.html.packing import Column, pack
from nitpicker.adapters.reports.html.pictures import Pictures
from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding
from nitpicker.domain.reporting.axe_advice import without_guide
from nitpicker.domain.reporting.report import Report, level_of
from nitpicker.domain.reporting.results import Results, owners_of
from nitpicker.domain.reporting.table import Row
from nitpicker.domain.reporting.text import shown_day, shown_url
from nitpicker.domain.text.sentences import joined

LEVEL_TONES = {"error": "bad", "warning": "warn", "info": ""}
_STATE_TONES = {"new": "bad", "open": "", "accepted": "", "fixed": "good"}


def findings(report: Report, pictures: Pictures, states: Sequence[FindingState]) -> str:
    _, shown = report.words, report.findings_in(*states)
    columns = (
        Column("message", _("Finding")),
        Column("state", _("State"), "badge", filter=True, tones=tones_in(_, _STATE_TONES)),
        Column("level", _("Severity"), "badge", filter=True, tones=tones_in(_, LEVEL_TONES)),
        Column("rule", _("Rule"), filter=True),
        Column("count", _("Pages"), "number"),
        Column("since", _("Since"), "badge"),
        Column("why", _("Why it matters"), detail=True),
        Column("fix", _("How to fix it"), detail=True),
        Column("guide", _("More help"), "guide", detail=True),
        Column("reason", _("Accepted because"), detail=True),
        Column("code", _("Code"), "code", detail=True),
        Column("alike", _("Same Fix"), detail=True),
        Column("id", _("ID"), detail=True),
        Column("pictures", _("Pictures"), "markup", detail=True, searched=False),
        Column("pages", _("Found on"), "pages", detail=True),
    )
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    days = {run.number: shown_day(run.started) for run in report.runs}
    rows = [
        (
            short(
                message_of(found)
                if found.checked
                else _("(not checked again) {message}", message=message_of(found))
            ),
            _.term(found.state.value),
            _.term(level_of(found.severity.rank)),
            found.rule,
            len(found.urls),
            days.get(found.first_run) or _("Run {run}", run=found.first_run),
            *(found.why, found.fix, _parted(found.analyzer, found.message)[1]),
            " ".join(map(str, filter(None, (found.reason, found.until and f"(→ {found.until})")))),
            short(found.code),
            joined((short(_parted(found.analyzer, one.message)[0]) for one in found.alike), "\n"),
            found.id,
            str(pictures.of_finding(found.id)),
            page_cell(found.urls, numbers),
        )
        for found in shown
    ]
    return pack(columns, rows, map(shown_url, numbers))


def violations(report: Report) -> str:
    _ = report.words
    worst_first = sorted(Severity, key=lambda name: -name.rank)
    tones = {_.term(name.value): LEVEL_TONES[level_of(name.rank)] for name in worst_first}
    columns = (
        Column("url", _("Page"), "url"),
        Column("severity", _("Severity"), "badge", filter=True, tones=tones),
        Column("rule", _("Rule"), filter=True),
        Column("message", _("Message")),
        Column("analyzer", _("Analyzer"), filter=True, detail=True),
        Column("position", _("Position"), detail=True),
        Column("code", _("Code"), "code", detail=True),
        Column("finding", "", "key"),
    )
    worded = lru_cache(maxsize=4096)(partial(message_in, _))
    stored = [
        one._replace(message=worded(one.validator, one.rule, one.message))
        for one in (report.results or Results()).violations
    ]

    def rows() -> Iterator[Row]:
        current = report.findings_in("new", "open", "accepted")
        for one, owner in zip(stored, owners_of(stored, current), strict=True):
            message, page = short(_parted(one.validator, one.message)[0]), one.page
            told = (_.term(one.severity), one.rule, message, one.validator)
            yield shown_url(page), *told, one.url[len(page) :].strip(" ()"), short(one.code), owner

    return pack(columns, rows())


def message_of(found: TrackedFinding) -> str:
    return _parted(found.analyzer, found.message)[0]


def _parted(analyzer: str, message: str) -> tuple[str, str]:
    return without_guide(message) if analyzer == "axe" else (message, "")
