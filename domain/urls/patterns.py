"""Patterns: what a family of URLs has in common, written with `*` for the rest."""

import re
from collections.abc import Iterable
from fnmatch import translate

from nitpicker.domain.urls.identity import origin_of, path_of, readable

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: str(number)
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, None)
}
_MONTH = re.compile(rf"(?<=[-/=])(?:{'|'.join(_MONTH_NUMBERS)})\b", re.IGNORECASE | re.ASCII)
_NUMBER = re.compile(r"(%[0-9A-F]{2})|(?:(?<==)-)?\d+")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cgi|pl|cfm|do)$")


def local_part(url: str) -> str:
    """The path and the query."""
    return url[len(origin_of(url)) :] or "/"


def parameters_of(url: str) -> list[tuple[str, str]]:
    fields = (field.partition("=") for field in url.partition("?")[2].split("&") if field)
    return [(name, value) for name, _, value in fields]


def without_script_ending(segment: str) -> str:
    return _SCRIPT.sub("", segment)


def with_months_as_numbers(text: str) -> str:
    return _MONTH.sub(lambda found: _MONTH_NUMBERS[found[0].lower()], text)


def without_numbers(text: str) -> str:
    """Put `*` for each number. The name of a month counts as a number."""
    return _NUMBER.sub(lambda found: found[1] or "*", with_months_as_numbers(text))


def pattern_of(url: str, keeps_last_segment: bool = False) -> str:
    """A URL without its values, its numbers and the name of its page. A script's name stays."""
    path = path_of(url)
    folder, _, name = path.rstrip("/").rpartition("/")
    if name and not (keeps_last_segment or _SCRIPT.search(name)):
        path = f"{folder}/*{'/' * path.endswith('/')}"
    query = "&".join(f"{key}=*" for key in dict(parameters_of(url)))
    return without_numbers(f"{path}?{query}" if query else path)


class UrlPatterns:
    """Patterns on the path and the query, in which `*` is the only special character."""

    def __init__(self, patterns: Iterable[str]) -> None:
        literal = (re.sub(r"[?[]", r"[\g<0>]", pattern) for pattern in patterns)
        self._patterns = [re.compile(translate(pattern)) for pattern in literal]

    def match(self, url: str) -> bool:
        if not self._patterns:
            return False
        spellings = (local_part(url), readable(local_part(url)), url)
        return any(pattern.match(text) for pattern in self._patterns for text in spellings)
