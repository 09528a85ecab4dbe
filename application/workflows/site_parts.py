"""Reads one part of a site file, for a command that is given the file in place of its archive.

Each part needs only the variables and files that it names itself.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from nitpicker.application import inputs
from nitpicker.application.environment import Environment
from nitpicker.application.workflows.site_files import analysis_in, analyzer_names, options_in
from nitpicker.domain.analysis.options import AnalysisOptions
from nitpicker.domain.archive.file_names import SUFFIX, archive_path
from nitpicker.domain.config.credentials import Credentials
from nitpicker.domain.config.settings import Options
from nitpicker.domain.config.url_secrets import without_secrets
from nitpicker.domain.errors import UsageError
from nitpicker.domain.sites import site_file
from nitpicker.domain.sites.variables import named_in, unexpanded


def archive_of(path: Path) -> Path:
    with reading(path) as text:
        named = site_file.file_named(text, path, os.environ, "archive", "output")
        return archive_path(named) if named else path.with_suffix(SUFFIX)


def language_of(path: Path) -> str:
    with reading(path) as text:
        return site_file.outline_of(text, path, os.environ).lang


def analysis_of(path: Path, flags: Mapping[str, Any], environment: Environment) -> AnalysisOptions:
    given, names = site_file.flag_values(flags), analyzer_names(environment)
    with reading(path) as text:
        parts = ("analyze", "expect")
        contents = site_file.parse_site_file(text, path.parent, os.environ, names, parts)
        return analysis_in(contents, contents.values | given, path.parent)


def visual_pages_of(path: Path) -> list[str]:
    with reading(path) as text:
        contents = site_file.parse_site_file(text, path.parent, os.environ, (), ("visual",))
        return list(contents.values.get("pages", ()))


def with_access_of(path: Path, options: Options) -> Options:
    """Add the file's login and credentials, which no archive holds. Those in `options` win."""
    with reading(path) as text:
        parts = ("url", "crawl", "login")
        contents = site_file.parse_site_file(text, path.parent, os.environ, (), parts)
        starts = [*contents.values.get("url", ()), *contents.values.get("list", ())]
        _, secrets = without_secrets(starts, site_file.outline_of(text, path, os.environ).in_urls)
        written = options_in(contents.values, contents.login, secrets).credentials
    given, unset = options.credentials, Credentials()
    own = {n: v for n in Credentials.__slots__ if (v := getattr(given, n)) != getattr(unset, n)}
    return replace(options, credentials=replace(written, **own))


@contextmanager
def reading(path: Path) -> Iterator[str]:
    """Yield the file's text. An error then names the file, and shows no variable's value."""
    text = inputs.read_text(path)
    try:
        yield text
    except UsageError as error:
        raise UsageError(unexpanded(f"{path}: {error}", named_in(text, os.environ))) from None
