"""The index of several sites: one page in the report's style, with no script."""

import os
from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.domain.reporting.text import plain, shortened, shown_day, shown_time, shown_url
from nitpicker.domain.sites import status_wording
from nitpicker.domain.sites.status import SiteStatus
from nitpicker.domain.text.words import Words

_PACKAGE = "nitpicker.adapters.reports.html"
_STYLES = ("base.css", "overview.css", "print.css", "index.css")


class HtmlIndexWriter:
    def write(self, sites: Sequence[SiteStatus], now: datetime, words: Words, output: Path) -> None:
        templates = Environment(
            loader=PackageLoader(_PACKAGE, "assets"),
            autoescape=True,
            finalize=lambda value: plain(value) if type(value) is str else value,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"time": shown_time, "day": shown_day, "shortened": shortened}
        templates.filters |= {"readable": shown_url, "link": partial(_link, output)}
        style = "\n".join((files(_PACKAGE) / "assets" / n).read_text("utf-8") for n in _STYLES)
        digest = b64encode(sha256(style.encode()).digest()).decode()
        page = templates.get_template("index.jinja").render(
            _=words,
            sites=sites,
            now=now,
            status=status_wording,
            style=Markup(style),
            policy=f"default-src 'none'; style-src 'sha256-{digest}'",
        )
        with atomic_write(output) as draft:
            draft.write_bytes(page.encode())


def _link(index: Path, report: Path) -> str:
    """It is relative, so the folder can be moved or sent."""
    try:
        path = os.path.relpath(report.parent.resolve() / report.name, index.parent.resolve())
    except ValueError:  # they are on different drives
        return report.resolve().as_uri()
    return quote(os.fsencode(Path(path).as_posix()))
