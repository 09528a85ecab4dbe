"""The `_redirects` and `_headers` files of a static build, as Netlify and Cloudflare read them."""

import re
from collections import defaultdict
from heapq import merge
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import parse_qsl, quote, unquote

from nitpicker.domain.urls import host_of, path_of

_SOURCE = re.compile(r"(?:(?:https?:)?//([^/]*))?(/.*)?")
_WILDCARD = re.compile(r"(\*|(?<![\w]):[A-Za-z]\w*)")
_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")
_STATUS = re.compile(r"([2-5]\d\d)(!?)")
_TARGETS = ("/", "http:", "https:")

T = TypeVar("T")


class Route(NamedTuple):
    """One line of `_redirects`. Unless it `is_forced`, a file at the path comes first."""

    target: str
    status: int
    is_forced: bool
    query: tuple[tuple[str, str], ...] = ()


class _Patterns(Generic[T]):
    """Values by URL pattern. Most patterns are plain paths, which are looked up at once."""

    def __init__(self) -> None:
        self._count = 0
        self._plain: defaultdict[str, list[tuple[int, re.Pattern[str], T]]] = defaultdict(list)
        self._wild: list[tuple[int, re.Pattern[str], T]] = []

    def add(self, source: str, value: T) -> None:
        if not (parts := _SOURCE.fullmatch(source)):
            return
        path = unquote(parts[2] or "").rstrip("/")
        host = _pattern(parts[1].lower(), "[^/.]+") if parts[1] else "[^/]*"
        tail = "(?:/|$)(?P<splat>.*)" if path.endswith("/*") else "/?"
        try:
            pattern = re.compile(host + _pattern(path.removesuffix("/*"), "[^/]+") + tail)
        except re.error:  # one name is used twice, and hosts ignore such a line
            return
        self._count += 1
        rules = self._wild if _WILDCARD.search(path) else self._plain[path]
        rules.append((self._count, pattern, value))

    def matching(self, url: str) -> list[tuple[T, dict[str, str]]]:
        """Return each value whose pattern matches, in order, with what its placeholders took."""
        path = unquote(path_of(url))
        rules = merge(self._plain.get(path.rstrip("/"), ()), self._wild)
        found = ((value, pattern.fullmatch(host_of(url) + path)) for _, pattern, value in rules)
        return [(value, match.groupdict()) for value, match in found if match]


class Redirects:
    """The rules of a `_redirects` file.

    Cloudflare applies a rule even where there is a file, and its usual status is 302.
    """

    def __init__(self, text: str, is_cloudflare: bool = False) -> None:
        self._patterns = _Patterns[Route]()
        for line in text.splitlines():
            source, *words = re.split(r"(?:^|\s)#", line)[0].split() or [""]
            at = next((n for n, word in enumerate(words) if _is_target(word)), None)
            if at is None:
                continue
            query = tuple(
                (name, value) for name, _, value in (w.partition("=") for w in words[:at])
            )
            target, *rest = words[at:]
            status = _STATUS.fullmatch(rest[0]) if rest else None
            if rest[bool(status) :]:  # it holds only for some countries, languages or roles
                continue
            code = int(status[1]) if status else 302 if is_cloudflare else 301
            is_forced = is_cloudflare or bool(status and status[2])
            # A rule that leads from HTTP to HTTPS would lead to itself.
            if not (
                source.startswith("http://")
                and target.startswith("https://" + source[7:].partition("/")[0])
            ):
                self._patterns.add(source, Route(target, code, is_forced, query))

    def route(self, url: str) -> Route | None:
        """Return the first rule that matches, with its target filled in."""
        asked = dict(parse_qsl(url.partition("?")[2], keep_blank_values=True))
        for route, values in self._patterns.matching(url):
            if all(k in asked and (v[:1] == ":" or v == asked[k]) for k, v in route.query):
                values |= {
                    value[1:]: asked[name] for name, value in route.query if value[:1] == ":"
                }
                target = _filled(route.target, {k: quote(v) for k, v in values.items()})
                if asked and not route.query and "?" not in target:
                    address, mark, fragment = target.partition("#")
                    target = f"{address}?{url.partition('?')[2]}{mark}{fragment}"
                return route._replace(target=target)
        return None


class Headers:
    """The rules of a `_headers` file."""

    def __init__(self, text: str) -> None:
        self._patterns = _Patterns[list[str]]()
        lines: list[str] = []
        for line in map(str.strip, text.splitlines()):
            if line.startswith(("/", "http://", "https://")):
                self._patterns.add(line, lines := [])
            elif not line.startswith("#"):
                lines.append(line)

    def of(self, url: str) -> dict[str, str]:
        """Return the headers for a URL.

        All matching rules add up, and a line such as `! Name` takes a header away again.
        """
        headers: defaultdict[str, list[str]] = defaultdict(list)
        for lines, values in self._patterns.matching(url):
            for line in lines:
                name, colon, value = line.partition(":")
                if name.startswith("!"):
                    headers.pop(name[1:].strip().lower(), None)
                elif colon:
                    headers[name.strip().lower()].append(_filled(value.strip(), values))
        return {name: ", ".join(dict.fromkeys(values)) for name, values in headers.items()}


def _is_target(word: str) -> bool:
    return word.startswith(_TARGETS) or "=" not in word


def _pattern(text: str, placeholder: str) -> str:
    parts = _WILDCARD.split(text)
    return "".join(
        re.escape(part)
        if at % 2 == 0
        else "(?P<splat>.*)"
        if part == "*"
        else f"(?P<{part[1:]}>{placeholder})"
        for at, part in enumerate(parts)
    )


def _filled(text: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
