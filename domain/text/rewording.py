"""Words a stored message anew. An archive holds it in English, as a form that has been filled."""

import re
from collections.abc import Sequence
from functools import cache

from nitpicker.domain.text.sentences import joined, naming
from nitpicker.domain.text.words import Words

_PLACEHOLDER = re.compile(r"\\\{(\w+)\\\}")
# These hold a page's own words, which may look like a URL or like the rest of the form.
_QUOTES = ("text", "link_", "value", "address", "glob")
_BETWEEN_URLS = re.compile("( -> |, )")


def reworded(message: str, forms: Sequence[str], phrases: Sequence[str], _: Words) -> str:
    """`phrases` are the forms of a `cause`, and of the values whose names end in "_"."""
    for form, pattern in _patterns(tuple(forms)):
        if found := pattern.fullmatch(message):
            values = found.groupdict().items()
            return _(form, **{name: _value(name, value, phrases, _) for name, value in values})
    return _with_urls(message)


def _value(name: str, value: str, phrases: Sequence[str], _: Words) -> str:
    if name.endswith("_") or name == "cause":
        return reworded(value, phrases, phrases, _)
    return value if name in _QUOTES else _with_urls(value)


def _with_urls(value: str) -> str:
    """A value may be a URL, or a list of them, as a whole. No URL has a plain space."""
    parts = _BETWEEN_URLS.split(value)
    if not all(url.startswith(("http://", "https://")) and " " not in url for url in parts[::2]):
        return value
    return joined(part if place % 2 else naming(part) for place, part in enumerate(parts))


@cache
def _patterns(forms: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    def group(found: re.Match[str]) -> str:
        return f"(?P<{found[1]}>.*{'' if found[1] in _QUOTES else '?'})"

    return [
        (form, re.compile(_PLACEHOLDER.sub(group, re.escape(form)), re.DOTALL))
        for form in sorted(forms, key=len, reverse=True)
    ]
