"""`nitpicker init` and `run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import nitpicker
from nitpicker.domain.config import flags
from nitpicker.domain.errors import UsageError
from nitpicker.domain.sites import site_file
from nitpicker.entrypoints.cli.flags.analysis import AnalysisFlags
from nitpicker.entrypoints.cli.flags.groups import given_flags, parameters
from nitpicker.entrypoints.cli.flags.run import ACCESS_TITLE, LimitFlags, ReadingFlags, SettingFlags
from nitpicker.entrypoints.cli.output.progress import showing_progress
from nitpicker.entrypoints.cli.output.site_lines import print_site, print_sites, print_trouble
from nitpicker.entrypoints.cli.output.terminal import (
    ExitCode,
    say,
    say_json,
)

if TYPE_CHECKING:
    JobFlags = site_file.JobFlags
    AccessFlags = flags.AccessFlags
else:
    JobFlags = parameters(site_file.JobFlags, "The job", 1)
    # One client's NITPICKER_AUTH must not go to every site.
    AccessFlags = parameters(flags.AccessFlags, ACCESS_TITLE, 4, reads_variables=False)


def init(url: str, /, *, output: Annotated[Path | None, Parameter(alias="-o")] = None) -> None:
    """Write a short site file for `run`.

    Parameters
    ----------
    url
        The start URL, or the folder of a static build.
    output
        The file to write. Default: HOST.toml.
    """
    path = nitpicker.create_service().init(url, output)
    say(f"{path}: written. Edit it if you like, then start with `nitpicker run {path}`")


def run(
    *file: Path,
    json: bool = False,
    verbose: bool = False,
    silent: bool = False,
    job: JobFlags | None = None,
    settings: SettingFlags | None = None,
    reading: ReadingFlags | None = None,
    access: AccessFlags | None = None,
    limits: LimitFlags | None = None,
    analysis: AnalysisFlags | None = None,
) -> ExitCode:
    """Crawl or update each site, analyze it, write its report and send its news.

    A flag wins over the site files, for this run only.

    Parameters
    ----------
    file
        The site files.
    json
        Print one summary per site, as JSON.
    verbose
        Print each URL as it is done.
    silent
        Print only warnings, errors and what meets --fail-on.
    """
    if not file:
        raise UsageError("name a site file; `nitpicker init URL` writes one")
    given = given_flags(job, settings, reading, access, limits, analysis)
    service, results = nitpicker.create_service(), []
    sites = service.read_site_files(file, given)
    is_listing = len(sites) > 1 and not (json or silent)
    for site in sites:
        if is_listing:
            say(f"== {site.path}")
        with showing_progress(verbose, silent) as show:
            results.append(result := service.run_sync(site, on_progress=show))
        if json:
            say_json(result.as_json())
        elif isinstance(site, site_file.SiteFile):
            print_site(result, silent)
        print_trouble(result, isinstance(site, site_file.WrongFile))
    if is_listing:
        print_sites(results)
    if any(isinstance(site, site_file.WrongFile) for site in sites):
        return ExitCode.WRONG_USAGE
    if any(result.error for result in results):
        return ExitCode.COULD_NOT_FINISH
    return ExitCode.CONDITION_MET if any(r.gate_is_met for r in results) else ExitCode.FINISHED
