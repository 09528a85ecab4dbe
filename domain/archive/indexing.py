"""What a page tells search engines: its robots rules, its canonical URL and its languages.

They are read as Google documents them, from the HTML, the headers and the sitemap. The original's
columns, `Page.meta`, know only the first `<link>` and `<meta name="robots">`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import weblinking

from nitpicker.domain import urls
from nitpicker.domain.archive.page import HTML_TYPES, Page

SEARCH_ENGINES = ("Googlebot", "bingbot")
# The names under which a rule bears on web search. "googlebot-news", for one, does not.
ADDRESSEES = (
    *("robots", "*", "googlebot", "bingbot", "msnbot", "slurp", "duckduckbot", "applebot"),
    *("yandex", "yandexbot", "baiduspider", "yeti", "seznambot"),
)

_WITH_A_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_RULE = re.compile(r"([^\s,;:]+|\n)( *:)?")
# With one of these a canonical link names a variant of the page, and Google ignores it.
_OF_A_VARIANT = ("hreflang", "lang", "media", "type")


class Alternate(NamedTuple):
    """A version of a page in some language."""

    language: str
    url: str


class Directives(NamedTuple):
    """What one source says, or several. URLs are absolute where they can be."""

    rules: frozenset[str] = frozenset()
    canonicals: tuple[str, ...] = ()
    alternates: tuple[Alternate, ...] = ()

    @property
    def noindex(self) -> bool:
        return "noindex" in self.rules

    def __or__(self, other: "Directives") -> "Directives":
        """Join two sources. The sources add up, so the most restrictive rule holds."""
        return Directives(
            self.rules | other.rules,
            tuple(dict.fromkeys(self.canonicals + other.canonicals)),
            tuple(dict.fromkeys(self.alternates + other.alternates)),
        )


@lru_cache(maxsize=256)
def robots_rules(text: str) -> frozenset[str]:
    """Read a robots meta element or `X-Robots-Tag`. Rules with a value are left out."""
    rules: dict[str, set[str]] = {}
    robot, is_value = "robots", False
    for word, colon in _RULE.findall(text.lower()):
        if word == "\n":  # the original joins several headers so
            robot, is_value = "robots", False
        elif is_value or word[0].isdigit():
            is_value = False
        elif word in _WITH_A_VALUE:
            is_value = True
        elif colon:
            robot = word
        else:
            if word in rules.get(robot, ()):  # a repeat is from the next of several joined headers
                robot = "robots"
            rules.setdefault(robot, set()).add(word)
    found = {rule for name in ADDRESSEES for rule in rules.get(name, ())}
    return frozenset(found | {"noindex", "nofollow"} if "none" in found else found)


def in_links(links: Iterable[Mapping[str, str | None]], base: str) -> Directives:
    """Read links by their attributes, whether they stood in HTML, a header or a sitemap."""
    canonicals, alternates = [], []
    for link in links:
        relations, href = (link.get("rel") or "").lower().split(), link.get("href") or ""
        if (link.get("type") or "").lower() in HTML_TYPES:  # else it is a feed or a PDF
            link = {**link, "type": None}
        if "canonical" in relations and not any(map(link.get, _OF_A_VARIANT)):
            canonicals.append(urls.absolute(href, base) or href)
        if "alternate" in relations and "hreflang" in link and not link.get("type"):
            language = (link["hreflang"] or "").strip()
            alternates.append(Alternate(language, urls.absolute(href, base) or href))
    return Directives(frozenset(), tuple(canonicals), tuple(alternates))


def in_headers(headers: Mapping[str, str], url: str) -> Directives:
    found = in_links(header_links(headers), url)
    return found._replace(rules=robots_rules(headers.get("x-robots-tag", "")))


def header_links(headers: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Yield the canonical and language links of the `Link` header (RFC 8288), as attributes."""
    header = headers.get("link", "")
    if "canonical" not in header.lower() and "hreflang" not in header.lower():
        return
    for link in weblinking.parse(header.split("\n")):
        attributes = link.params | {"href": link.uri}
        if attributes.get("anchor"):  # the link is about something else
            continue
        yield from (attributes | {"hreflang": language} for language in link.hreflangs)
        if not link.hreflangs and "canonical" in attributes.get("rel", "").lower().split():
            yield attributes


def served_with(page: Page) -> Directives:
    """What the headers of a stored page say."""
    if page.answer is None:
        return Directives()
    address = urls.parse(page.url)
    return in_headers(page.answer.headers, address.request if address else page.url)


def header_says_noindex(robots_tag: str | None) -> bool:
    return "noindex" in robots_rules(robots_tag or "")


def is_noindex(page: Page) -> bool:
    """Whether a page is kept out of search.

    Of a page that older rules read, only the original's column tells what its HTML says.
    """
    in_html = page.meta.noindex if page.trace.noindex is None else page.trace.noindex
    robots_tag = page.answer.headers.get("x-robots-tag") if page.answer else None
    return bool(in_html) or header_says_noindex(robots_tag)
