"""Fills the templates. Jinja escapes every value, and `plain` cleans it."""

from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nitpicker.adapters.reports.drafts import draft_of
from nitpicker.adapters.reports.html import chart, grids
from nitpicker.domain.reporting import diffs
from nitpicker.domain.reporting.report import Report
from nitpicker.domain.reporting.table import Table
from nitpicker.domain.reporting.text import plain, shortened, shown_time, shown_url
from nitpicker.domain.urls import origin_of

_PACKAGE = "nitpicker.adapters.reports.html"
_STYLES = ("base.css", "overview.css", "grid.css")
_SCRIPTS = ("query.js", "cells.js", "grid.js", "views.js")


class HtmlWriter:
    def write(self, report: Report, tables: Sequence[Table], output: Path) -> None:
        templates = _templates(origin_of(report.site))
        parts: Any = templates.get_template("parts.jinja").module
        style, script = _joined(_STYLES), _joined(_SCRIPTS)
        page = templates.get_template("report.jinja").generate(
            report=report,
            style=Markup(style),
            script=Markup(script),
            policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
            data={
                "changes": grids.changes(report, lambda diff: str(parts.event_diff(diff))),
                "pages": grids.pages(report),
                "links": grids.links(report),
                "violations": grids.violations(report),
            },
        )
        with draft_of(output) as draft, draft.open("wb") as file:
            # In binary, since a translated line end would void the policy's hashes.
            file.writelines(piece.encode() for piece in page)


def _templates(origin: str) -> Environment:
    templates = Environment(
        loader=PackageLoader(_PACKAGE, "assets"),
        autoescape=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "number": "{:,}".format,
        "time": shown_time,
        "readable": shown_url,
        "short_url": partial(_short_url, origin),
        "shortened": shortened,
    }
    templates.globals |= {"origin": origin, "chart": chart, "diffs": diffs}
    return templates


def _short_url(origin: str, url: str) -> str:
    url = plain(url)
    if url == origin:
        return "/ (home)"
    return shown_url(url.removeprefix(origin) if origin_of(url) == origin else url)


def _joined(names: Sequence[str]) -> str:
    return "\n".join((files(_PACKAGE) / "assets" / name).read_text("utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
