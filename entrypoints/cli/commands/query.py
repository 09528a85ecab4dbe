"""`nitpicker query` and `mcp`."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.config.flag import comma_separated
from nitpicker.domain.errors import UsageError
from nitpicker.domain.reporting.query import Query, Record
from nitpicker.domain.reporting.text import shortened
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls import readable
from nitpicker.entrypoints.cli.output.terminal import (
    inert,
    say,
    say_json,
    say_json_lines,
    say_table,
)

# A terminal has no room for every column of the wide tables.
_KEYS_SHOWN = {
    "pages": ("url", "status", "full_title", "internal_referrers"),
    "links": ("url", "status", "page_title", "referrers", "remarks"),
    "images": ("url", "image_path_src", "alternative_text"),
    "violations": ("url", "severity", "rule", "message"),
    "causes": ("run", "harmful", "summary"),
    "findings": ("id", "state", "severity", "rule", "message", "url_count"),
}
_ROWS_ALIGNED = 1000
_WIDEST_TEXT = 80


def query(
    archive: Path,
    table: str,
    page: str | None = None,
    /,
    *,
    status: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    url: Annotated[list[str] | None, Parameter(alias="--match")] = None,
    text: str | None = None,
    selector: str | None = None,
    sort: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    limit: int | None = None,
    offset: int = 0,
    run: int | None = None,
    json: bool = False,
    csv: bool = False,
) -> None:
    """Print rows of a report's table, or one page in full, or its HTML.

    Parameters
    ----------
    archive
        The archive, or its site file.
    table
        pages, links, resources, images, violations, findings, changes, causes, referrers,
        resource-referrers, discrepancies or summary. Or page or html, followed by a URL.
    page
        The URL or /path for page and html.
    status
        Only rows with this status, such as 404 or 4xx. Repeatable.
    url
        Only rows whose URL matches a glob, such as '/blog/**'. Repeatable.
    text
        Only rows whose page shows this text.
    selector
        Only rows whose page has an element that matches this CSS selector.
    sort
        The key to sort by, as --json names it. A minus sign before it reverses the order.
    limit
        Print at most this many rows.
    offset
        Skip this many rows first.
    run
        For html, the run after which to take the snapshot. Default: the latest.
    json
        Print one object per line.
    csv
        Print CSV.
    """
    statuses = comma_separated(status or ())
    asked = Query(
        status=statuses,
        url=url or (),
        text=text,
        selector=selector,
        sort=sort,
        limit=limit,
        offset=offset,
    )
    is_one_page = table in ("page", "html")
    if json and csv:
        raise UsageError("--json and --csv cannot be used together")
    if is_one_page != (page is not None):
        raise UsageError("a URL follows page and html, and no table; to filter a table, give --url")
    if (is_one_page and (csv or asked != Query())) or (run is not None and table != "html"):
        raise UsageError("page and html take only --json, and --run is only for html")
    service = nitpicker.create_service()
    if table == "html":
        _print_html(service.html(archive, page or "", run=run), json)
    elif table == "page":
        (say_json if json else _print_page)(service.page(archive, page or "").as_json())
    elif json:
        say_json_lines(service.query(archive, table, asked))
    else:
        _print_records(service.query(archive, table, asked), table, csv)


def mcp(*archive: Path) -> None:
    """Serve archives to an assistant, read-only, over the Model Context Protocol on stdio.

    Parameters
    ----------
    archive
        The archives, or their site files. No other file is opened.
    """
    from nitpicker.entrypoints.default_adapters import require_extra

    if not archive:
        raise UsageError("name the archives to serve")
    require_extra("mcp", "mcp", "nitpicker mcp")
    from nitpicker.entrypoints.mcp.server import server_for

    server_for(nitpicker.create_service(), archive).run()


def _print_html(html: str, as_json: bool) -> None:
    if as_json:
        say_json({"html": html})
    elif sys.stdout.isatty():
        print("\n".join(inert(line.expandtabs(4)) for line in html.splitlines()))
    else:  # a file or a pipe gets the snapshot as it is
        sys.stdout.buffer.write(html.encode())


def _print_page(values: dict[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, list | dict):
            say(f"{name}: {len(value):,}")
            items = value if isinstance(value, list) else [f"{k}: {v}" for k, v in value.items()]
            for item in items:
                parts = [item] if isinstance(item, str) else [item[k] for k in _named_by(item)]
                say("  " + "  ".join(readable(one_line(part)) for part in parts if part))
        elif value not in (None, ""):
            say(f"{name}: {readable(str(value))}")


def _named_by(item: dict[str, Any]) -> tuple[str, str]:
    return ("src", "alt") if "src" in item else ("page" if "page" in item else "url", "text")


def _print_records(records: Iterator[Record], table: str, as_csv: bool) -> None:
    first = next(records, None)
    if first is None:
        return None if as_csv else say("No rows match.")
    keys = list(first.values) if as_csv else _KEYS_SHOWN.get(table) or list(first.values)
    rows = chain(
        [keys], ([record.values[key] for key in keys] for record in chain([first], records))
    )
    if as_csv:
        from nitpicker.adapters.reports.csv import write_rows

        return write_rows(rows, sys.stdout)
    while block := list(islice(rows, _ROWS_ALIGNED)):
        say_table([[_shown(cell) for cell in row] for row in block])
    return None


def _shown(cell: object) -> str:
    text = readable(one_line("" if cell is None else str(cell)))
    return text if text.startswith("http") else shortened(text, _WIDEST_TEXT)
