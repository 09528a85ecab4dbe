"""The report of a relaunch as one page, without scripts, that can be printed and signed."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.domain.relaunch import wording
from nitpicker.domain.relaunch.results import RelaunchResult
from nitpicker.domain.reporting.text import plain
from nitpicker.domain.text.words import Words
from nitpicker.domain.urls import origin_of, readable

_PACKAGE = "nitpicker.adapters.reports.html"


class RelaunchHtmlWriter:
    def write(self, result: RelaunchResult, words: Words, output: Path) -> None:
        templates = Environment(
            loader=PackageLoader(_PACKAGE, "assets"),
            autoescape=True,
            finalize=lambda value: plain(value) if type(value) is str else value,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        assets = files(_PACKAGE) / "assets"
        style = "".join((assets / name).read_text("utf-8") for name in ("base.css", "relaunch.css"))
        page = templates.get_template("relaunch.jinja").generate(
            _=words,
            result=result,
            groups=[(key, [*rows]) for key, rows in groupby(result.urls, lambda row: row.arrival)],
            wording=wording,
            shown=_shown,
            style=Markup(style),
            style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        )
        with atomic_write(output) as draft, draft.open("wb") as file:
            file.writelines(piece.encode() for piece in page)


def _shown(url: str, site: str) -> str:
    """A URL of the site goes by its path."""
    origin = origin_of(site)
    return readable((url[len(origin) :] or "/") if origin_of(url) == origin else url)
