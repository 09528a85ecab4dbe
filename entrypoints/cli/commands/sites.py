"""`nitpicker init` and `run`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import nitpicker
from nitpicker.application.results import Progress, ProgressListener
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
    from nitpicker.application.workflows.site_run import SiteResult

    JobFlags = site_file.JobFlags
    AccessFlags = Any
else:
    JobFlags = parameters(site_file.JobFlags, "The job", 1)
    # One client's NITPICKER_AUTH must not go to every site.
    AccessFlags = parameters(flags.ACCESS_FLAGS, ACCESS_TITLE, 4, reads_variables=False)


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
    digest: bool = False,
    index: Path | None = None,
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
    digest
        Send one message to each destination that sites share, after the last job.
    index
        Afterwards write the HTML page of `status` to this file.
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
    service = nitpicker.create_service()
    sites = service.read_site_files(file, given)
    wrong = [site.path for site in sites if isinstance(site, site_file.WrongFile)]
    is_listing = len(sites) > 1 and not (json or silent)
    with _Printer(wrong, is_listing, json, verbose, silent) as printer:
        results = service.run_all_sync(
            sites,
            digest=digest,
            index=index,
            lang=given.get("lang"),
            on_progress=printer.show,
            on_start=printer.start,
            on_result=printer.finish,
        )
    if is_listing:
        print_sites(results)
    if index and not (json or silent):
        say(f"The index is {index}")
    if wrong:
        return ExitCode.WRONG_USAGE
    if any(result.error for result in results):
        return ExitCode.COULD_NOT_FINISH
    return ExitCode.CONDITION_MET if any(r.gate_is_met for r in results) else ExitCode.FINISHED


class _Printer(ExitStack):
    """Shows each job's progress, and then its result under its name."""

    def __init__(
        self, wrong: list[Path], is_listing: bool, json: bool, verbose: bool, silent: bool
    ) -> None:
        super().__init__()
        self._wrong, self._is_listing = wrong, is_listing
        self._json, self._verbose, self._silent = json, verbose, silent
        self._named: Path | None = None
        self._listener: ProgressListener | None = None

    def start(self, file: Path) -> None:
        self._name(file)
        self._listener = self.enter_context(showing_progress(self._verbose, self._silent))

    def show(self, progress: Progress) -> None:
        if self._listener:
            self._listener(progress)

    def finish(self, result: "SiteResult") -> None:
        self._name(result.file)
        if self._json:
            say_json(result.as_json())
        elif result.file not in self._wrong:
            print_site(result, self._silent)
        print_trouble(result, result.file in self._wrong)

    def _name(self, file: Path) -> None:
        self.close()
        if self._is_listing and file != self._named:
            say(f"== {file}")
        self._named = file
