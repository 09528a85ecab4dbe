"""A site file's settings hold from the run on in which they change."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import Options, Settings

_DEFAULTS = {
    name: list(value) if isinstance(value, tuple) else value
    for name, value in asdict(Settings(base_url="")).items()
    if hasattr(Options, name) and name != "base_url"
} | {
    "exclude_urls": [],
    "from_sitemap": False,
    "ignore_selectors": [],
    "ignore_text": [],
    "includes": [],
    "render": "never",
}
_KEPT_ELSEWHERE = ("from_sitemap", "ignore_selectors", "ignore_text", "includes", "render")


def apply_file_options(
    saved: SavedOptions, file: Options, given: Options, is_first: bool
) -> Options:
    """Note the file's options in `saved`, and return the run's own.

    What the file has never named stays as the archive has it. What it no longer names goes back
    to its default, and so does a flag of a first run, which would otherwise be stored for good.
    """
    earlier: Mapping[str, Any] = given.overrides() if is_first else saved.file_options
    named = {name: value for name, value in file.overrides().items() if name in _DEFAULTS}
    limits = earlier.get("limits", {})
    kept_limits = {name: value for name, value in saved.limits.items() if name not in limits}
    saved.limits = kept_limits | file.limits.given()
    saved.file_options = {name: _DEFAULTS[name] for name in earlier if name in _DEFAULTS} | named
    saved.file_options["limits"] = file.limits.given()
    unset = (name for name in _KEPT_ELSEWHERE if getattr(given, name) is None)
    filled: dict[str, Any] = {name: saved.file_options.get(name) for name in unset}
    return replace(given, **filled)
