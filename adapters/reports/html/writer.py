"""Fills the templates. Jinja escapes every value, and `plain` cleans it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment
from markupsafe import Markup

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.adapters.reports.html import chart, finding_grids, site_grids
from nitpicker.adapters.reports.html.change_grids import ChangeGrids
from nitpicker.adapters.reports.html.pictures import Pictures
from nitpicker.adapters.reports.html.templates import new_templates, policy_hash, read_assets
from nitpicker.domain.analysis.findings.tracked import FindingState
from nitpicker.domain.archive.failure_wording import cause_in
from nitpicker.domain.changes import wording
from nitpicker.domain.changes.causes.cause import effects
from nitpicker.domain.reporting import diffs
from nitpicker.domain.reporting import report as limits
from nitpicker.domain.reporting.headline import remarks_of
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.text import (
    plain,
    shortened,
    shown_day,
    shown_pieces,
    shown_time,
    shown_url,
)
from nitpicker.domain.reporting.trend import trend_of
from nitpicker.domain.text.sentences import joined, naming
from nitpicker.domain.urls import origin_of

_STYLES = ("base.css", "overview.css", "grid.css", "pictures.css", "print.css")
_SCRIPTS = ("query.js", "cells.js", "address.js", "grid.js", "pictures.js", "page.js", "views.js")


class HtmlWriter:
    """The ReportWriter for `.html`: one file with its scripts and styles inside."""

    def write(self, report: Report, output: Path) -> None:
        templates = _templates(report)
        parts: Any = templates.get_template("parts.jinja").module
        pictures = Pictures(report, templates.get_template("pictures.jinja").module)
        templates.globals["pictures"] = pictures
        changes = ChangeGrids(report, parts, pictures)
        grids: dict[str, Callable[[], str]] = {
            "changes": partial(changes.causes, report.causes),
            "history": partial(changes.causes, report.all_causes),
            "events": changes.events,
            "findings": partial(
                finding_grids.findings, report, pictures, [FindingState.NEW, FindingState.OPEN]
            ),
            "closed": partial(
                finding_grids.findings,
                report,
                pictures,
                [FindingState.FIXED, FindingState.ACCEPTED],
            ),
            "pages": partial(site_grids.pages, report),
            "links": partial(site_grids.links, report),
            "violations": partial(finding_grids.violations, report),
            "detours": partial(site_grids.detours, report),
        }
        style, script = read_assets(_STYLES), read_assets(_SCRIPTS)
        page = templates.get_template("report.jinja").generate(
            verdict=report.verdict,
            caveats=list(remarks_of(report)),
            trend=trend_of(report),
            causes_in=Counter(cause.run for cause in report.all_causes),
            harmful_in=Counter(cause.run for cause in report.all_causes if cause.harmful),
            changes=changes,
            grids=grids,
            style=Markup(style),
            script=Markup(script),
            policy="default-src 'none'; img-src data:; "
            f"style-src {policy_hash(style)}; script-src {policy_hash(script)}",
        )
        with atomic_write(output) as draft, draft.open("wb") as file:
            # In binary, since a translated line end would void the policy's hashes.
            file.writelines(piece.encode() for piece in page)


def _templates(report: Report) -> Environment:
    templates = new_templates()
    # With several origins, a path alone would not say which one is meant.
    origins = {shown_url(origin_of(url)) for url in report.starts}
    origin = origins.pop() if len(origins) == 1 else ""
    templates.filters |= {
        "number": "{:,}".format,
        "time": shown_time,
        "day": shown_day,
        "readable": lambda url: plain(shown_url(url)),
        "shortened": shortened,
        "pieces": shown_pieces,
        "named": naming,
        "joined": joined,
        "worded": partial(cause_in, report.words),
    }
    templates.globals |= {
        "_": report.words,
        "report": report,
        "origin": origin,
        "address": lambda view, **values: f"#{view}?{urlencode(values, errors='replace')}",
        **{"chart": chart, "diffs": diffs, "limits": limits},
        **{
            "site_grids": site_grids,
            "finding_grids": finding_grids,
            "wording": wording,
            "effects_of": effects,
        },
    }
    return templates
