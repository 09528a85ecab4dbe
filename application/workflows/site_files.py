"""Writes a site file, and reads one with all the files that it names."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any

from nitpicker.application import inputs
from nitpicker.application.analysis.choosing import BUILT_IN, choose
from nitpicker.application.crawling.starts import Starts, is_folder, resolved
from nitpicker.application.environment import Environment
from nitpicker.application.reporting.use_case import ReportRequest, check_report_format
from nitpicker.application.workflows.ownership import (
    default_report,
    distinct,
    is_same,
    shared_archive,
)
from nitpicker.domain.analysis.flags import AnalysisFlags, analysis_from
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.archive.file_names import archive_path, is_site_file
from nitpicker.domain.config.credentials import Login, auth_in
from nitpicker.domain.config.flag import chosen_from, group_from
from nitpicker.domain.config.flags import (
    options_from,
)
from nitpicker.domain.config.settings import Options
from nitpicker.domain.config.url_secrets import Masking, UrlSecret, without_secrets
from nitpicker.domain.crawling.targets import Selection
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.sites import site_file
from nitpicker.domain.sites.site_file import SiteFile, SiteFileValues, WrongFile
from nitpicker.domain.sites.template import site_file_text
from nitpicker.domain.sites.variables import named_in, unexpanded
from nitpicker.domain.urls import host_of
from nitpicker.domain.urls.typed_urls import is_url, typed_address
from nitpicker.domain.visual.sample import VisualOptions


def write_site_file(url: str, output: Path | None) -> Path:
    if is_folder(url):
        output = output or Path("site.toml")
        start = Path(os.path.relpath(url, output.parent)).as_posix()
        start = start if start.startswith(".") else f"./{start}"
    else:
        start = typed_address(url).request
        if auth_in(url):
            raise UsageError('keep the password out of the file: write auth = "${NAME}" in [crawl]')
        output = output or Path(f"{host_of(start)}.toml")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("x", encoding="utf-8") as file:
            file.write(site_file_text(start))
    except OSError as error:
        raise NitpickerError(f"cannot write {output}: {str(error.strerror).lower()}") from None
    return output


def read_site_file(path: Path, flags: Mapping[str, Any], environment: Environment) -> SiteFile:
    """Refuse all that can be refused without a request."""
    given, text = site_file.flag_values(flags), ""
    try:
        site = _read(path, text := inputs.read_text(path), given, environment)
        resolved(Starts(site.starts, site.is_list), site.options)
        check_report_format(report_request(site), environment)
        choose(site.analysis, site.options.browser_path, environment)
        for one in site.notify:
            if not environment.notifier().accepts(one.url):
                raise UsageError(f"value {one.number} of notify is no URL of a known service")
    except NitpickerError as error:
        said = str(error) if str(path) in str(error) else f"{path}: {error}"
        raise UsageError(unexpanded(said, named_in(text, os.environ))) from None
    return site


def read_site_files(
    paths: Iterable[Path], flags: Mapping[str, Any], environment: Environment
) -> list[SiteFile | WrongFile]:
    """Read several site files.

    Only a wrong flag raises, since one file's fault must not stop the others.
    """
    site_file.flag_values(flags)
    files: list[SiteFile | WrongFile] = []
    for path in distinct(paths):
        try:
            files.append(read_site_file(path, flags, environment))
        except UsageError as error:
            if flags and _is_right_without_flags(path, environment):
                raise
            files.append(_wrong_file(path, str(error)))
    sites = [file for file in files if isinstance(file, SiteFile)]
    for site, other in permutations(sites, 2):
        if site in files and is_same(site.archive, other.archive):
            cause = f"{site.path}: {shared_archive(site.archive, other.path)}"
            files[files.index(site)] = _wrong_file(site.path, cause)
    return files


def _is_right_without_flags(path: Path, environment: Environment) -> bool:
    try:
        read_site_file(path, {}, environment)
    except UsageError:
        return False
    return True


def _wrong_file(path: Path, error: str) -> WrongFile:
    with suppress(NitpickerError):
        outline = site_file.outline_of(inputs.read_text(path), path, os.environ)
        # A report that was named by mistake must not fail the job of its site.
        archive = outline.archive if is_site_file(path) else None
        return WrongFile(
            path=path,
            error=error,
            notify=outline.notify,
            lang=outline.lang,
            archive=archive,
        )
    return WrongFile(path=path, error=error)


def analyzer_names(environment: Environment) -> list[str]:
    return [*BUILT_IN, *environment.analysis_tools().plugins()]


def report_request(site: SiteFile) -> ReportRequest:
    return ReportRequest(site.report, None, site.lang, None, site.sheet, site.credentials)


def _read(path: Path, text: str, given: Mapping[str, Any], environment: Environment) -> SiteFile:
    folder, warnings = path.parent, list[str]()
    contents = site_file.parse_site_file(text, folder, os.environ, analyzer_names(environment))
    outline = site_file.outline_of(text, path, os.environ)
    values = contents.values | dict(given)

    def listed(key: str, paths: bool) -> list[str]:
        if key not in values:
            return []
        file, encoding = values[key], values.get("encoding")
        found = inputs.read_url_list(inputs.read_bytes(file), file, encoding, paths)
        warnings.extend(found.warnings)
        return found.urls

    is_list = site_file.has_list(values)
    starts = [*values.get("list", ()), *listed("list_file", paths=False)]
    for url in values.get("url", ()):
        is_path = not is_url(url) and (is_folder(url) or (folder / url).is_dir())
        starts.append(os.path.abspath(folder / url) if is_path else url)
    starts, secrets = without_secrets(starts, outline.in_urls)
    chosen = [*values.get("urls", ()), *listed("urls_file", paths=True)]
    selection = Selection(
        urls=list(map(Masking(secrets).masked, chosen)) if secrets else chosen,
        match=values.get("match", ()),
        select=values.get("select", ()),
    )
    conditions = values.get("fail_on", site_file.DEFAULT_CONDITIONS)
    archive = values.get("archive") or values.get("output") or outline.archive
    return SiteFile(
        path=path,
        starts=starts,
        is_list=is_list,
        archive=archive_path(Path(archive)),
        report=Path(values.get("report") or default_report(path)),
        lang=values.get("lang", "en"),
        sheet=values.get("sheet"),
        credentials=Path(values["credentials"]) if "credentials" in values else None,
        fail_on=chosen_from(site_file.CONDITIONS, conditions, "fail-on"),
        notify=outline.notify,
        options=options_in(values, contents.login, secrets),
        file_options=options_in(contents.values, contents.login, secrets),
        analysis=analysis_in(contents, values, folder),
        visual=VisualOptions(values.get("visual"), values.get("pages", ())),
        selection=selection if selection.summary() else None,
        inventory=listed("inventory", paths=True) if "inventory" in values else None,
        warnings=warnings,
    )


def analysis_in(
    contents: SiteFileValues, values: Mapping[str, Any], folder: Path
) -> AnalysisOptions:
    analysis = group_from(AnalysisFlags, values)
    config, rules = inputs.read_analysis_config(analysis, folder)
    for name, options in contents.analyzers.items():
        is_merged = isinstance(options, dict) and isinstance(config.get(name), dict)
        config[name] = config[name] | options if is_merged else options
    rules = rules | contents.rules if contents.rules else rules
    return replace(analysis_from(analysis, config, rules), expect=contents.expect)


def options_in(values: Mapping[str, Any], login: Login | None, secrets: list[UrlSecret]) -> Options:
    options = options_from(values, inputs.read_text)
    credentials = replace(options.credentials, login=login, url_secrets=secrets)
    return replace(options, credentials=credentials)
