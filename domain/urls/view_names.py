"""What a URL's spelling says of it as a view of another page, such as that page's history."""

import re
from collections.abc import Container, Mapping
from urllib.parse import unquote_plus

from nitpicker.domain.urls.identity import path_of
from nitpicker.domain.urls.patterns import parameters_of, pattern_of

_TOOLS = {"edit", "history", "revisions", "diff", "source", "raw", "print", "backlinks", "info"}
_SEPARATORS = re.compile(r"[/:]")


def last_segment(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[2]


def may_be_a_view(url: str, depths: Mapping[str, int], reached: Container[str]) -> bool:
    """Whether a URL may be a view, at a quick look.

    `depths` has the fewest slashes that each last segment came after.
    """
    bare, _, query = url.partition("?")
    if query:
        value = query.partition("=")[2]
        return "&" in query or "%2F" in value or value in depths or bare in reached
    name, slashes = last_segment(url), url.rstrip("/").count("/")
    return name in _TOOLS or depths.get(name, slashes) < slashes


def view_pattern(url: str) -> str:
    tool = last_segment(url)
    if tool not in _TOOLS or "?" in url:
        return pattern_of(url)
    return f"/*/{tool}{'/' * url.endswith('/')}"


def names_page(url: str, page: str) -> bool:
    """Whether a URL carries the name of a page: its last segment, or one of its values."""
    if "?" in url and path_of(url) == path_of(page) and "?" not in page:
        return True
    own = [value for _, value in parameters_of(page)] or [last_segment(page)]
    tail = path_of(url).rstrip("/").split("/")[-2 if last_segment(url) in _TOOLS else -1]
    carried = [tail, *(value for _, value in parameters_of(url))]
    return not {_name_in(text) for text in own if text}.isdisjoint(map(_name_in, carried))


def adds_a_filter(url: str, page: str) -> bool:
    """Whether it is that page with one more filter."""
    return (
        path_of(url) == path_of(page)
        and {*parameters_of(page)} < {*parameters_of(url)}
        and "&" in url
    )


def _name_in(text: str) -> str:
    """Return the page name that a text holds.

    `Talk:Green_tea`, `Green+tea` and `%2Fwiki%2FGreen_tea` all name one page.
    """
    return _SEPARATORS.split(unquote_plus(text).rstrip("/"))[-1].replace("_", " ")
