"""The index of several sites: one page in the report's style, with no script."""

import os
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.adapters.reports.html.templates import new_templates, policy_hash, read_assets
from nitpicker.domain.reporting.text import shortened, shown_day, shown_time, shown_url
from nitpicker.domain.sites import status_wording
from nitpicker.domain.sites.status import SiteStatus
from nitpicker.domain.text.words import Words

_STYLES = ("base.css", "overview.css", "print.css", "index.css")


class HtmlIndexWriter:
    """Writes the page of `status --output`."""

    def write(self, sites: Sequence[SiteStatus], now: datetime, words: Words, output: Path) -> None:
        templates = new_templates()
        templates.filters |= {"time": shown_time, "day": shown_day, "shortened": shortened}
        templates.filters |= {"readable": shown_url, "link": partial(_link, output)}
        style = read_assets(_STYLES)
        page = templates.get_template("index.jinja").render(
            _=words,
            sites=sites,
            now=now,
            status=status_wording,
            style=Markup(style),
            policy=f"default-src 'none'; style-src {policy_hash(style)}",
        )
        with atomic_write(output) as draft:
            draft.write_bytes(page.encode())


def _link(index: Path, report: Path) -> str:
    """Return the address of a report, as seen from the index.

    It is relative, so the folder can be moved or sent.
    """
    try:
        path = os.path.relpath(report.parent.resolve() / report.name, index.parent.resolve())
    except ValueError:  # they are on different drives
        return report.resolve().as_uri()
    return quote(os.fsencode(Path(path).as_posix()))
