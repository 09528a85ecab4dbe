"""The searchable tables of the site as it stands: its pages, links and redirects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from nitpicker.adapters.reports.html.cells import page_cell, short, tones_in
from nitpicker.adapters.reports.html.packing import Column, pack
from nitpicker.domain.archive.failure_wording import cause_in
from nitpicker.domain.archive.indexing import is_noindex
from nitpicker.domain.archive.uses import Referrer
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.results import Results
from nitpicker.domain.reporting.table import Cell, Row
from nitpicker.domain.reporting.targets import Condition, Target
from nitpicker.domain.reporting.text import shortened, shown_url
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.text.words import Words

MOST_REFERRERS = 1000  # of a URL that works
_CONDITION_TONES = {"Broken": "bad", "Unverified": "warn", "OK": "good", "Not checked": ""}
_DOUBTFUL = (Condition.BROKEN, Condition.UNVERIFIED)


def pages(report: Report) -> str:
    _, inventory, results = report.words, report.inventory, report.results or Results()
    figures = dict(_figures(results, _))
    hidden = _("hidden (noindex)")
    columns = (
        Column("url", _("URL"), "url"),
        Column("title", _("Title")),
        Column("indexing", _("Search engines"), "badge", filter=True, tones={hidden: "warn"}),
        Column("referrers", _("Pages linking here"), "number"),
        Column("links", _("Links"), "number"),
        Column("broken", _("Broken links and files"), "number"),
        Column("findings", _("Findings"), "number", detail=not report.is_judged),
        Column("description", _("Description"), detail=True),
        Column("language", _("Language"), filter=True, detail=True),
        Column("canonical", _("Preferred URL (canonical)"), "url", detail=True),
        *(Column(f"c{place}", label, detail=True) for place, label in figures.items()),
    )
    broken = Counter(url for target in inventory.broken for url in target.referrers)
    findings = Counter(url for found in report.to_fix for url in found.urls)
    rows = (
        (
            shown_url(page.url),
            short(inventory.title_of(page.url)),
            hidden if is_noindex(page) else _("allowed"),
            len(inventory.target(page.url).referrers),
            inventory.count_links(page.url),
            broken[page.url],
            findings[page.url] if report.is_judged else None,
            short(page.meta.description),
            short(page.meta.lang),
            shown_url(page.meta.canonical or ""),
            *(_cell(c, _) for n, c in enumerate(results.cells_of(page.url, _)) if n in figures),
        )
        for page in report.pages
    )
    return pack(columns, rows)


def links(report: Report) -> str:
    _, inventory = report.words, report.inventory
    columns = (
        Column("url", _("URL"), "url"),
        Column("condition", _("Condition"), "badge", True, tones=tones_in(_, _CONDITION_TONES)),
        Column("status", _("Status"), filter=True),
        Column("type", _("Type"), filter=True),
        Column("title", _("Title or remark")),
        Column("count", _("Pages"), "number"),
        Column("media", _("Content type"), detail=True),
        Column("redirects", _("Redirected from"), "urls", detail=True),
        Column("mentions", _("Found on"), "pages", detail=True),
        # A search for a page would otherwise find every item of its menu.
        Column("referrers", _("Found on"), "pages", detail=True, searched=False),
    )
    kinds = (
        (_("Internal link"), _("Internal resource")),
        (_("External link"), _("External resource")),
    )
    conditions = {condition: _.term(condition.value) for condition in Condition}
    numbers = _numbers(report)
    mentions = report.source.referrers([t.url for t in inventory.used if t.condition in _DOUBTFUL])

    def found_on(target: Target) -> tuple[str, str]:
        if target.condition not in _DOUBTFUL:
            return "", page_cell(target.referrers[:MOST_REFERRERS], numbers)
        return page_cell(target.referrers, numbers, _texts(mentions.get(target.url, ()))), ""

    rows = (
        (
            # The original stores whole `data:` URLs, which can be megabytes long.
            short(target.url) if target.url.startswith("data:") else shown_url(target.url),
            conditions[target.condition],
            status_of(target, _),
            kinds[target.is_external][target.is_resource],
            short(cause_in(_, target.remark) or target.title),
            len(target.referrers),
            short(target.content_type),
            "\n".join(map(shown_url, target.redirected_from)),
            *found_on(target),
        )
        for target in inventory.used
    )
    return pack(columns, rows, map(shown_url, numbers))


def detours(report: Report) -> str:
    """The URLs that have a view of their own, but no row under Links."""
    _, inventory, numbers = report.words, report.inventory, _numbers(report)
    columns = (
        Column("url", _("URL"), "url"),
        Column("status", _("Status")),
        Column("target", _("Redirects to"), "url"),
        Column("remark", _("Remarks")),
        Column("referrers", _("Found on"), "pages"),
    )

    def rows() -> Iterator[Row]:
        for page, referrers in inventory.redirects:
            status = str(page.redirect and page.redirect.status or "")
            end = shown_url(inventory.target(page.url).url)
            yield shown_url(page.url), status, end, "", page_cell(referrers, numbers)
        for page in inventory.unlisted:
            error = cause_in(_, page.trace.error or "") if page.scraped else ""
            yield shown_url(page.url), "", "", short(error), ""

    return pack(columns, rows(), map(shown_url, numbers))


def status_of(target: Target, _: Words) -> str:
    if target.status is None:
        return ""
    return str(target.status) if target.status > 0 else _("no answer")


def _numbers(report: Report) -> dict[str, int]:
    return {page.url: number for number, page in enumerate(report.inventory.referring)}


def _figures(results: Results, _: Words) -> Iterator[tuple[int, str]]:
    """The analyzers' columns by place. Ours get plain names, and the workbook has their notes."""
    ours = {
        "wordCount": _("Characters in the main text"),
        "headings": _("Headings in the main text"),
        "images": _("Images in the main text"),
        "table": _("Tables in the main text"),
        "axe": _("Accessibility rules not met"),
    }
    for place, ((key, part), name) in enumerate(zip(results.keys, results.columns, strict=True)):
        label = ours.get(key.removeprefix("axe:"))
        if not label or part == "value":
            yield place, label or _.term(name)


def _texts(mentions: Iterable[Referrer]) -> dict[str, str]:
    """What each page calls the URL."""
    texts: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for link in mentions:
        if text := one_line(link.text):
            texts[link.page][f"“{shortened(text, 100)}”"] = None
    return {page: " ".join(own) for page, own in texts.items()}


def _cell(cell: Cell, _: Words) -> str:
    return "" if cell is None else _("yes") if cell is True else short(str(cell))
