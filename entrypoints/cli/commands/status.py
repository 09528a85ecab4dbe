"""`nitpicker status`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.config.flag import chosen_from
from nitpicker.domain.sites import status_wording as wording
from nitpicker.domain.sites.status import CONDITIONS
from nitpicker.entrypoints.cli.output.terminal import (
    ExitCode,
    aligned,
    say,
    say_json_lines,
)
from nitpicker.entrypoints.default_adapters import words_in

_MOST_LINES = 3


def status(
    *file: Path,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    fail_on: list[str] | None = None,
    lang: str | None = None,
    json: bool = False,
) -> ExitCode:
    """List how the sites stand, the worst first. It sends no request and needs no secret.

    Parameters
    ----------
    file
        The site files, or archives.
    output
        Also write the list as an HTML page, which links to each site's report.
    fail_on
        Exit 3 if a site meets any of these: action, incomplete, harmful, a severity such as error,
        or new- and a severity.
    lang
        en or ja. Default: en, and for the page that of most site files.
    json
        Print one site per line, as JSON.
    """
    conditions = chosen_from(CONDITIONS, fail_on, "--fail-on")
    sites = nitpicker.create_service().status(file, output=output, lang=lang)
    if json:
        say_json_lines(sites)
    else:
        words = words_in(lang or "en")
        heading, *rows = aligned(
            [wording.headings(words), *(wording.row_of(s, words) for s in sites)]
        )
        say(heading)
        for site, row in zip(sites, rows, strict=True):
            say(row)
            for line in wording.lines_of(site, _MOST_LINES, words):
                say(f"    {line}")
        say(wording.tally_of(sites, words))
    is_met = any(site.meets(conditions) for site in sites)
    return ExitCode.CONDITION_MET if is_met else ExitCode.FINISHED
