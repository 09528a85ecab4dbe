"""Reads how sites stand. It sends no request, takes no archive's lock and needs no secret."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from nitpicker.application.environment import Environment
from nitpicker.application.reporting.gathering import gather
from nitpicker.application.reporting.use_case import ReportRequest, check_report_request
from nitpicker.application.workflows import site_parts
from nitpicker.application.workflows.ownership import (
    default_report,
    distinct,
    is_same,
    refuse_others_archive,
)
from nitpicker.application.workflows.site_files import analyzer_names
from nitpicker.domain.analysis.records import describe_error
from nitpicker.domain.archive.file_names import SUFFIX
from nitpicker.domain.errors import NitpickerError, NotFoundError, UsageError
from nitpicker.domain.sites import site_file
from nitpicker.domain.sites.status import (
    SiteFacts,
    SiteStatus,
    latest_changes,
    names_of,
    statuses_of,
)
from nitpicker.domain.text.words import ENGLISH, Words

_log = logging.getLogger(__name__)


def read_status(
    environment: Environment,
    paths: Sequence[Path],
    max_size: int,
    output: Path | None,
    lang: str | None,
    reports: Mapping[Path, Path],
) -> list[SiteStatus]:
    """Return each site's status, and write the index if asked.

    `reports` are those that a flag has put elsewhere than their site files say.
    """
    if not paths:
        raise UsageError("name a site file; `nitpicker init URL` writes one")
    words, now = environment.words_in(lang or "en"), environment.clock.now()
    paths, analyzers = distinct(paths), analyzer_names(environment)
    sites = [SiteFacts(file=p, name=name) for p, name in zip(paths, names_of(paths), strict=True)]
    for site in sites:
        with _noting_trouble(site):
            _read_file(site, analyzers)
        site.report = reports.get(site.file, site.report)
    languages = [site.lang for site in sites]
    of_index = (
        environment.words_in(lang or max(languages, key=languages.count)) if output else words
    )
    if output:
        check_index(output, [site.report for site in sites if site.report], environment)
    for site in sites:
        if site.report and not os.path.isfile(site.report):
            site.report = None
        if site.archive:
            with _noting_trouble(site):
                site.failure = environment.jobs.last_failure(site.archive)
            with _noting_trouble(site):
                _read_archive(site, site.archive, max_size, (words, of_index), environment)
    if output:
        _write_index(sites, output, of_index, environment)
    return statuses_of(sites, now, words)


def check_index(output: Path, reports: Sequence[Path], environment: Environment) -> None:
    if output.suffix.lower() != ".html":
        raise UsageError(f"the name of the index must end in .html, not {output}")
    if any(is_same(output, report) for report in reports):
        raise UsageError(f"{output} is the report of a site; give the index another name")
    check_report_request(ReportRequest(output), environment)


@contextmanager
def _noting_trouble(site: SiteFacts) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # whatever it is, the other sites have their turn
        _log.debug("%s is unread", site.file, exc_info=not isinstance(error, NitpickerError))
        site.troubles.append(describe_error(error, whole=True))


def _read_file(site: SiteFacts, analyzers: Sequence[str]) -> None:
    """Fill in what a site file says.

    As much is filled in as comes before a fault, so a wrong file still shows its harm.
    """
    path = site.file
    if path.suffix == SUFFIX:
        site.archive = path
        return
    site.archive, site.lang = site_parts.archive_of(path), site_parts.language_of(path)
    with site_parts.reading(path) as text:
        with suppress(UsageError):  # only the link is lost
            named = site_file.file_named(text, path, os.environ, "report")
            site.report = named or default_report(path)
        values = site_file.parse_site_file(text, path.parent, None, analyzers).values
        site_file.has_list(values)
        site.overdue_after_days = values.get("overdue_after_days", site.overdue_after_days)
        site.is_partial = any(values.get(key) for key in site_file.SELECTING)


def _read_archive(
    site: SiteFacts, path: Path, max_size: int, languages: Sequence[Words], environment: Environment
) -> None:
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(environment.store.read(path, max_size))
        except NotFoundError:
            if path == site.file:
                raise
            return
        if path != site.file:
            refuse_others_archive(archive, site.file)
        report = replace(gather(archive, environment.clock.now(), ENGLISH), ledger_only=True)
        site.url, site.runs, site.situation = report.site, report.runs, report.situation
        site.unmended = report.unmended if site.situation.harmful else ()
        kept = archive.properties.latest_changes()
        site.changes = latest_changes(report, languages, kept).by_language


def _write_index(
    sites: Sequence[SiteFacts], output: Path, words: Words, environment: Environment
) -> None:
    now = environment.clock.now()
    with ExitStack() as stack:
        for archive in filter(None, (site.archive for site in sites if site.url)):
            stack.enter_context(environment.no_more_open_than(archive, output))
        environment.index_writer().write(statuses_of(sites, now, words), now, words, output)
