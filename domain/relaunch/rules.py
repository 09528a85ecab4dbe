"""Redirects in the words of a web server. No sign in a URL can end a rule or start another."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import host_of, origin_of

# nginx refuses a whole configuration for one word of 4,096 bytes.
_LONGEST_RULE = 4000
_PIECE = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+|%[0-9A-Fa-f]{2}|[^A-Za-z0-9/_-]")
# Clients send these as they are or escaped, and a server takes both for the same.
_EITHER_WAY = "!$'()*,:;@[]^`{|}~\"<>\\"


class RedirectRule(NamedTuple):
    """One redirect that the new site needs.

    `source` is spelled as it is requested. Without a `target` it is to answer 410. It holds for
    `any_query`, such as a campaign's, if no query makes it another page.
    """

    source: str
    target: str | None
    any_query: bool = False

    @property
    def path_and_query(self) -> str:
        return self.source[len(origin_of(self.source)) :] or "/"

    def location(self, unsafe: str) -> str:
        """Its target, as a path if that will do, and with `unsafe` signs escaped."""
        target = self.target or ""
        origin = origin_of(target)
        if origin == origin_of(self.source) and not target.startswith(f"{origin}//"):
            target = target[len(origin) :] or "/"
        return _escaped(target, unsafe)

    @property
    def passes_query(self) -> bool:
        return self.any_query and not re.search("[?#]", self.target or "")


def _nginx(rule: RedirectRule) -> str | None:
    # Unlike a `location`, this cannot clash with a rule that the server has, and wins over it.
    query = "$is_args$args" if rule.passes_query else ""
    action = f'301 "{rule.location("$")}{query}"' if rule.target else "410"
    end = r"(?:\?|$)" if rule.any_query else "$"
    return f'if ($request_uri ~ "^{_pattern(rule)}{end}") {{ return {action}; }}'


def _apache(rule: RedirectRule) -> str | None:
    # The request line is the same in a virtual host and in .htaccess, and is not decoded.
    location = rule.location("${}").replace("%", r"\%")
    flags = "R=301,NE,L" if rule.passes_query else "R=301,NE,QSD,L"
    action = f'"{location}" [{flags}]' if rule.target else "- [G]"
    end = r"[?\s]" if rule.any_query else r"\s"
    return f'RewriteCond %{{THE_REQUEST}} "^\\S+\\s{_pattern(rule)}{end}"\nRewriteRule ^ {action}'


def _netlify(rule: RedirectRule) -> str | None:
    path, _, query = rule.path_and_query.partition("?")
    fields = [_escaped(field, ":*#") for field in query.split("&") if field]
    path, location = _escaped(path, ":*#"), rule.location("*")
    location = re.sub(r"(?<!^http)(?<!^https):(?!\d)", "%3A", location)  # else it is a placeholder
    # Netlify takes /a and /a/ for the same, and matches a query only as names with values.
    if (location.rstrip("/") == path.rstrip("/") and rule.target and not query) or not all(
        re.fullmatch(r"[^=/]+=.+", field) for field in fields
    ):
        return None
    return " ".join(
        (path, *fields, *((location, "301!") if rule.target else ("/404.html", "410!")))
    )


_SERVERS: Mapping[str, tuple[Callable[[RedirectRule], str | None], str]] = {
    "nginx": (_nginx, "# Include these in the server block."),
    "apache": (_apache, "# Put these before any other redirect.\nRewriteEngine On"),
    "netlify": (_netlify, "# Put these at the top of _redirects."),
}


def check_server(server: str) -> None:
    if server not in _SERVERS:
        raise UsageError(f"--redirects takes one of: {', '.join(_SERVERS)}")


def printed_rules(rules: Iterable[RedirectRule], server: str) -> str:
    check_server(server)
    write, heading = _SERVERS[server]
    return "\n".join((heading, *_lines(rules, write), ""))


def _lines(
    rules: Iterable[RedirectRule], write: Callable[[RedirectRule], str | None]
) -> Iterator[str]:
    """Yield the rules as a server's lines.

    The first rule that fits wins, so those with a query come first.
    """
    ordered = sorted(rules, key=lambda r: (host_of(r.source), "?" not in r.source, r.source))
    for host, of_host in groupby(ordered, lambda rule: host_of(rule.source)):
        yield f"# For {_escaped(host, '')}"
        yield from dict.fromkeys(_line(rule, write) for rule in of_host)


def _line(rule: RedirectRule, write: Callable[[RedirectRule], str | None]) -> str:
    line = write(rule)
    if line and len(line) <= _LONGEST_RULE:
        return line
    return f"# This server's rules cannot express {_escaped(rule.path_and_query, '')[:200]}"


def _pattern(rule: RedirectRule) -> str:
    """A regular expression with no quote or space in it."""

    def piece(found: re.Match[str]) -> str:
        text = found[0]
        sign = chr(int(text[1:], 16)) if len(text) == 3 else text
        if sign in _EITHER_WAY:
            return rf"(?:\x{ord(sign):02X}|(?i:%{ord(sign):02X}))"
        if len(text) > 1:
            return f"(?i:{text})"
        return rf"\{text}" if text in ".?+" else text

    return _PIECE.sub(piece, _escaped(rule.path_and_query, "#"))


def _escaped(url: str, unsafe: str) -> str:
    return quote(url, safe="".join(set(punctuation) - set(unsafe + '"\\<>`')))
