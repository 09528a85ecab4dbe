"""The report of a relaunch as one page, without scripts, that can be printed and signed."""

from itertools import groupby
from pathlib import Path

from markupsafe import Markup

from nitpicker.adapters.reports.atomic_write import atomic_write
from nitpicker.adapters.reports.html.templates import new_templates, policy_hash, read_assets
from nitpicker.domain.relaunch import wording
from nitpicker.domain.relaunch.results import RelaunchResult
from nitpicker.domain.text.words import Words
from nitpicker.domain.urls import origin_of, readable


class RelaunchHtmlWriter:
    """The RelaunchWriter for `.html`."""

    def write(self, result: RelaunchResult, words: Words, output: Path) -> None:
        templates = new_templates()
        style = read_assets(("base.css", "relaunch.css"))
        page = templates.get_template("relaunch.jinja").generate(
            _=words,
            result=result,
            groups=[(key, [*rows]) for key, rows in groupby(result.urls, lambda row: row.arrival)],
            wording=wording,
            shown=_shown,
            style=Markup(style),
            policy=f"default-src 'none'; style-src {policy_hash(style)}",
        )
        with atomic_write(output) as draft, draft.open("wb") as file:
            file.writelines(piece.encode() for piece in page)


def _shown(url: str, site: str) -> str:
    """Return a URL as the page shows it. A URL of the site goes by its path."""
    origin = origin_of(site)
    return readable((url[len(origin) :] or "/") if origin_of(url) == origin else url)
