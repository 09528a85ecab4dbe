"""Quotes a reference as its source has it, so that a search of that source finds it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from html import unescape

from nitpicker.domain import urls
from nitpicker.domain.extraction.attributes import srcset_urls
from nitpicker.domain.extraction.css import css_loads
from nitpicker.domain.text.passwords import masked
from nitpicker.domain.urls import LinkResolver

_LONGEST_CODE = 300
_TAG = re.compile(
    r"""<([a-z]+)\s((?:"[^"]{0,9999}"|'[^']{0,9999}'|[^'"<>]++){0,200}+)>""", re.IGNORECASE
)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*=\s*("[^"]*"|'[^']*'|\S+)""")
_NAMING = re.compile(r"href|src|content|poster|data|style|background|lazy|original|bg")
_END_OF_A_LINK = re.compile(r"</a\s*>", re.IGNORECASE)
_STYLE = re.compile(r"<style\b[^<>]*>([^<]*)", re.IGNORECASE)


class Sources:
    """Finds references in the source of pages and stylesheets.

    `read` returns the text of a page or a stylesheet. Pages are best asked about one by one.
    """

    def __init__(self, read: Callable[[str], str]) -> None:
        self._read = read
        self._url, self._html = "", ""
        self._quotes: dict[tuple[str, str], list[str]] | None = None
        self._of_templates: dict[tuple[str, str, str], str] = {}
        self._in_files: dict[str, dict[str, str]] = {}

    def in_page(self, page: str, tag: str, url: str, words: str = "") -> str | None:
        """Return a reference as a page writes it.

        `tag` is "a" for a link, "link" for a relation, or empty for a file. Of several that name
        `url`, the one with these `words` is taken.
        """
        if page != self._url:
            self._url, self._html, self._quotes = page, self._read(page), None
        # A template's fault is written alike on every page, which spares reading them all.
        code = self._of_templates.get((tag, url, words))
        if code and code in self._html:
            return masked(code)
        if self._quotes is None:
            self._quotes = defaultdict(list)
            for kind, named, quote in _references(self._html, page):
                self._quotes[kind, named].append(quote)
        quotes = self._quotes.get((tag, url))
        if not quotes:
            return None
        code = next((quote for quote in quotes if words in unescape(quote)), quotes[0])
        self._of_templates[tag, url, words] = code
        return masked(code)

    def in_file(self, file: str, url: str) -> str | None:
        if file not in self._in_files:
            named = ((urls.parse(text, file), text) for text in _in_css(self._read(file)))
            self._in_files[file] = {to.url: masked(text) for to, text in named if to}
        return self._in_files[file].get(url)


def _references(html: str, page: str) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, the URL and the quote of each reference. A link's URL has its fragment."""
    address = urls.parse(page)
    resolver = LinkResolver(address.request if address else page)
    for tag in _TAG.finditer(html):
        name = tag[1].lower()
        for attribute in _ATTRIBUTE.finditer(tag[2]):
            key, value = attribute[1].lower(), unescape(attribute[2].strip("\"'"))
            if not _NAMING.search(key):
                continue
            if name == "base" and (base := resolver.asset(value)):
                resolver = LinkResolver(base.request)
            listed = srcset_urls(value) if "srcset" in key else _in_css(value) or [value]
            for text in listed:
                if to := resolver.asset(text):
                    code = next(
                        (
                            c
                            for c in (_element(tag), tag[0], attribute[0])
                            if len(c) <= _LONGEST_CODE
                        ),
                        text[:_LONGEST_CODE],
                    )
                    if name in ("a", "area") and key == "href":
                        yield "a", to.url + (to.fragment or ""), code
                    else:
                        yield from ((kind, to.url, code) for kind in {"", name} & {"", "link"})
    for style in _STYLE.finditer(html):
        yield from (("", to.url, t) for t in _in_css(style[1]) if (to := resolver.asset(t)))


def _element(tag: re.Match[str]) -> str:
    """Return the start of an element, for quoting. A link is quoted with its text."""
    if tag[1].lower() != "a":
        return tag[0]
    end = _END_OF_A_LINK.search(tag.string, tag.end(), tag.start() + _LONGEST_CODE)
    return tag.string[tag.start() : end.end()] if end else tag[0]


def _in_css(css: str) -> list[str]:
    loads = css_loads(css)
    return [*loads.urls, *(url for _, url in loads.deferred)]
