"""The searchable tables of the site as it stands: pages, links, findings and violations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import sub

from nitpicker.adapters.reports.html.packing import Column, pack
from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.catalogue import message_in
from nitpicker.domain.analysis.findings.tracked import FindingState, TrackedFinding
from nitpicker.domain.archive.indexing import is_noindex
from nitpicker.domain.archive.uses import Referrer
from nitpicker.domain.reporting.report import Report, level_of
from nitpicker.domain.reporting.results import Results
from nitpicker.domain.reporting.table import Cell, Row
from nitpicker.domain.reporting.targets import Condition, Target
from nitpicker.domain.reporting.text import shortened, shown_day, shown_url
from nitpicker.domain.text.words import Words

MOST_REFERRERS = 1000  # of a URL that works
_LONGEST_TEXT = 1000
_MOST_LINK_TEXTS = 20
LEVEL_TONES = {"error": "bad", "warning": "warn", "info": ""}
_STATE_TONES = {"new": "bad", "fixed": "good"}
_CONDITION_TONES = {"Broken": "bad", "Unverified": "warn", "OK": "good"}


def pages(report: Report) -> str:
    _, inventory, results = report.words, report.inventory, report.results or Results()
    columns = (
        Column("url", _("URL"), "url"),
        Column("title", _("Title")),
        Column("indexing", _("Indexing"), "badge", filter=True, tones={"noindex": "warn"}),
        Column("referrers", _("Linked from"), "number"),
        Column("links", _("Links"), "number"),
        Column("broken", _("Broken links"), "number"),
        Column("findings", _("Findings"), "number", detail=not report.analyzers),
        Column("description", _("Description"), detail=True),
        Column("language", _("Language"), filter=True, detail=True),
        Column("canonical", _("Canonical"), "url", detail=True),
        *(Column(f"c{n}", _.term(name), detail=True) for n, name in enumerate(results.columns)),
    )
    broken = Counter(url for target in inventory.broken for url in target.referrers)
    findings = Counter(url for found in report.to_fix for url in found.urls)
    rows = (
        (
            shown_url(page.url),
            _short(inventory.title_of(page.url)),
            "noindex" if is_noindex(page) else "index",
            len(inventory.target(page.url).referrers),
            inventory.count_links(page.url),
            broken[page.url],
            findings[page.url] if report.analyzers else None,
            _short(page.meta.description),
            _short(page.meta.lang),
            shown_url(page.meta.canonical or ""),
            *(_cell(cell, _) for cell in results.cells_of(page.url)),
        )
        for page in report.pages
    )
    return pack(columns, rows)


def links(report: Report) -> str:
    _, inventory = report.words, report.inventory
    columns = (
        Column("url", _("URL"), "url"),
        Column("condition", _("Condition"), "badge", True, tones=_tones(_CONDITION_TONES, _)),
        Column("status", _("Status"), filter=True),
        Column("type", _("Type"), filter=True),
        Column("title", _("Title or remark")),
        Column("count", _("Pages"), "number"),
        Column("media", _("Content type"), detail=True),
        Column("redirects", _("Redirected from"), "urls", detail=True),
        Column("texts", _("Link text"), detail=True),
        Column("referrers", _("Found on"), "pages", detail=True),
    )
    kinds = (
        (_("Internal link"), _("Internal resource")),
        (_("External link"), _("External resource")),
    )
    conditions = {condition: _.term(condition.value) for condition in Condition}
    numbers = {page.url: number for number, page in enumerate(inventory.documents)}
    doubtful = (Condition.BROKEN, Condition.UNVERIFIED)
    mentions = report.source.referrers([t.url for t in inventory.used if t.condition in doubtful])
    rows = (
        (
            # The original stores whole `data:` URLs, which can be megabytes long.
            _short(target.url) if target.url.startswith("data:") else shown_url(target.url),
            conditions[target.condition],
            status_of(target, _),
            kinds[target.is_external][target.is_resource],
            _short(_.term(target.remark) or target.title),
            len(target.referrers),
            _short(target.content_type),
            "\n".join(map(shown_url, target.redirected_from)),
            _link_texts(link for link in mentions.get(target.url, ()) if link.page != target.url),
            _steps(
                target.referrers[: None if target.condition in doubtful else MOST_REFERRERS],
                numbers,
            ),
        )
        for target in inventory.used
    )
    return pack(columns, rows, map(shown_url, numbers))


def findings(report: Report, states: Sequence[FindingState]) -> str:
    _, shown = report.words, report.findings_in(*states)
    columns = (
        Column("message", _("Finding")),
        Column("state", _("State"), "badge", filter=True, tones=_tones(_STATE_TONES, _)),
        Column("level", _("Severity"), "badge", filter=True, tones=_tones(LEVEL_TONES, _)),
        Column("rule", _("Rule"), filter=True),
        Column("count", _("Pages"), "number"),
        Column("since", _("Since"), "badge"),
        Column("why", _("Why it matters"), detail=True),
        Column("fix", _("How to fix it"), detail=True),
        Column("reason", _("Accepted because"), detail=True),
        Column("code", _("Code"), "code", detail=True),
        Column("alike", _("Same Fix"), "code", detail=True),
        Column("id", _("ID"), detail=True),
        Column("pages", _("Found on"), "pages", detail=True),
    )
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    days = {run.number: shown_day(run.started) for run in report.runs}
    rows = [
        (
            _short(
                message_of(found)
                if found.checked
                else _("(not checked again) {message}", message=message_of(found))
            ),
            _.term(found.state.value),
            _.term(level_of(found.severity.rank)),
            found.rule,
            len(found.urls),
            days.get(found.first_run) or _("Run {run}", run=found.first_run),
            *_advice(found, _),
            " ".join(map(str, filter(None, (found.reason, found.until and f"(→ {found.until})")))),
            _short(found.code),
            "\n".join(_short(fault.message) for fault in found.alike),
            found.id,
            _steps(found.urls, numbers),
        )
        for found in shown
    ]
    return pack(columns, rows, map(shown_url, numbers))


def violations(report: Report) -> str:
    _ = report.words
    tones = {_.term(name.value): LEVEL_TONES[level_of(name.rank)] for name in Severity}
    columns = (
        Column("url", _("Page"), "url"),
        Column("severity", _("Severity"), "badge", filter=True, tones=tones),
        Column("rule", _("Rule"), filter=True),
        Column("message", _("Message")),
        Column("analyzer", _("Analyzer"), filter=True, detail=True),
        Column("position", _("Position"), detail=True),
        Column("code", _("Code"), "code", detail=True),
    )

    def rows() -> Iterator[Row]:
        for found in (report.results or Results()).violations:
            message, page = message_in(_, found.validator, found.rule, found.message), found.page
            told = (_.term(found.severity), found.rule, _short(message), found.validator)
            yield shown_url(page), *told, found.url[len(page) :].strip(" ()"), _short(found.code)

    return pack(columns, rows())


def message_of(found: TrackedFinding) -> str:
    """axe ends its message with the address of its advice."""
    words = found.message.rpartition(" (http")[0] if found.analyzer == "axe" else ""
    return words or found.message


def status_of(target: Target, _: Words) -> str:
    if target.status is None:
        return ""
    return str(target.status) if target.status > 0 else _("no answer")


def _advice(found: TrackedFinding, _: Words) -> tuple[str, str]:
    address = found.message.removeprefix(message_of(found)).strip(" ()")
    if not address:
        return found.why, found.fix
    why = _("People who use a screen reader or a keyboard, or who see poorly, are hindered by it.")
    return why, _("axe explains the fix at {url}", url=address)


def _steps(urls: Iterable[str], numbers: Mapping[str, int]) -> str:
    ordered = sorted(map(numbers.__getitem__, urls))
    return ",".join(map(str, map(sub, ordered, [0, *ordered])))


def _link_texts(mentions: Iterable[Referrer]) -> str:
    texts = dict.fromkeys(f"“{shortened(link.text, 100)}”" for link in mentions if link.text)
    return " ".join(list(texts)[:_MOST_LINK_TEXTS])


def _tones(tones: Mapping[str, str], _: Words) -> dict[str, str]:
    return {_.term(value): tone for value, tone in tones.items()}


def _cell(cell: Cell, _: Words) -> str:
    return "" if cell is None else _("yes") if cell is True else _short(str(cell))


def _short(text: str | None) -> str:
    return shortened(text or "", _LONGEST_TEXT)
