"""What to tell the user about URLs that the archive does not have."""

from collections.abc import Sequence

from nitpicker.domain.text.nearest import nearest
from nitpicker.domain.urls import origin_of, readable

# Looking for a near miss costs a pass over all stored URLs.
_MOST_SUGGESTIONS = 20
_LEAST_PERCENT = 80


def missing_url_warnings(unknown: Sequence[str], stored: Sequence[str]) -> list[str]:
    return [
        not_in_archive(url, stored if position < _MOST_SUGGESTIONS else ())
        for position, url in enumerate(unknown)
    ]


def not_in_archive(url: str, stored: Sequence[str]) -> str:
    message = f"{readable(url)} is not in the archive"
    if near := _nearest_url(url, stored):
        return f"{message}; the nearest is {readable(near)}"
    if readable(url) != url or not url.isascii():
        return f"{message}; if it came from a file, check --encoding (such as cp932)"
    return message


def _nearest_url(url: str, stored: Sequence[str]) -> str | None:
    # A shared origin would make any two URLs look alike, so paths are compared first.
    by_path: dict[str, list[str]] = {}
    for other in stored:
        by_path.setdefault(_path(other), []).append(other)
    path = nearest(_path(url), by_path, _LEAST_PERCENT)
    return None if path is None else nearest(url, by_path[path], _LEAST_PERCENT)


def _path(url: str) -> str:
    return readable(url[len(origin_of(url)) :])
