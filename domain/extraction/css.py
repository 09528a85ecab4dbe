"""The URLs that a piece of CSS loads."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.extraction.dom import Element

_MAY_LOAD = re.compile(r"url\(|@import|image-set\(", re.IGNORECASE)
_USE = re.compile(r"var\(\s*(--[\w-]+)", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|[a-z][a-z\d+.-]*:", re.IGNORECASE)
_DEAD_PROPERTIES = ("behavior", "-ms-behavior", "-moz-binding")
_TAKE_STRINGS = ("url", "src", "image-set", "-webkit-image-set")
# Their URLs are names or conditions, and are never fetched.
_NOT_LOADING = ("namespace", "document", "-moz-document", "supports")


class CssLoads(NamedTuple):
    """The URLs in a piece of CSS.

    References as they are written, each once. Parts of the same document are left out. A relative
    URL in a custom property is `deferred`, with the property's name: a browser resolves it against
    the stylesheet that uses the property.
    """

    urls: tuple[str, ...] = ()
    deferred: tuple[tuple[str, str], ...] = ()


_NOTHING = CssLoads()


def css_loads(css: str) -> CssLoads:
    return _parsed(css) if _MAY_LOAD.search(css) else _NOTHING


def css_urls(css: str) -> tuple[str, ...]:
    """Return what is loaded relative to this very CSS."""
    urls, deferred = css_loads(css)
    used = properties_used(css) if deferred else ()
    return (*urls, *(url for name, url in deferred if name in used))


def properties_used(css: str) -> set[str]:
    return set(_USE.findall(css))


def css_imports(css: str) -> list[str]:
    import tinycss2

    rules = tinycss2.parse_stylesheet(css, True, True) if "@import" in css.lower() else ()
    imports = (
        rule for rule in rules if rule.type == "at-rule" and rule.lower_at_keyword == "import"
    )
    return [url for rule in imports for _, url in _urls(rule.prelude, takes_strings=True)]


@lru_cache(maxsize=64)  # a template repeats its styles on every page
def _parsed(css: str) -> CssLoads:
    import tinycss2

    urls, deferred = {}, {}
    for name, written in _urls(tinycss2.parse_component_value_list(css, True)):
        url = written.strip()
        if not url or url.startswith("#") or _is_for_old_browsers(name, url):
            continue
        if name.startswith("--") and not _ABSOLUTE.match(url):
            deferred[name, url] = True
        else:
            urls[url] = True
    return CssLoads(tuple(urls), tuple(deferred))


def _is_for_old_browsers(name: str, url: str) -> bool:
    """Whether no browser of today loads a URL.

    Only Internet Explorer knew behaviours, `.eot` fonts and properties that begin with `_`.
    """
    is_font = url.partition("?")[0].partition("#")[0].lower().endswith(".eot")
    return is_font or name.lower() in _DEAD_PROPERTIES or name.startswith("_")


def _urls(tokens: list[Any], takes_strings: bool = False) -> Iterator[tuple[str, str]]:
    """Yield each URL, after the name of the property that it stands in."""
    waiting = [(tokens, takes_strings, "")]
    while waiting:
        tokens, takes_strings, outer = waiting.pop()
        at_rule, name = "", outer
        for token in tokens:
            if token.type == "at-keyword":
                at_rule = token.lower_value
            elif token.type == "ident":
                name = name or token.value
            elif token == ";" or token.type == "{} block":
                at_rule, name = "", outer
            if at_rule in _NOT_LOADING:
                continue
            is_named = token.type == "string" and (takes_strings or at_rule == "import")
            if token.type == "url" or is_named:
                yield name, token.value
            elif token.type == "function":
                waiting.append((token.arguments, token.lower_name in _TAKE_STRINGS, name))
            elif token.type.endswith("block"):
                waiting.append((token.content, False, name))


def deferred_urls(root: Element, base: str, deferred: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield where the relative URLs in a page's custom properties lead.

    Any stylesheet may be the one that uses a property, so they must agree on its URL.
    """
    inline = [style.text() for style in root.css("style")]
    inline += (element.attributes["style"] or "" for element in root.css("[style*=var i]"))
    used = properties_used(" ".join(inline))
    links = root.css("link[href][rel~=stylesheet i]")
    sheets = (urls.parse(link.attributes["href"] or "", base) for link in links)
    own = {
        sheet.request.partition("?")[0].rpartition("/")[0] + "/"
        for sheet in sheets
        if sheet and urls.host_of(sheet.url) == urls.host_of(base)
    }
    for name, reference in dict.fromkeys(deferred):
        if name in used:
            yield reference
        elif len(places := {urls.absolute(reference, folder) for folder in own}) == 1:
            yield from filter(None, places)
