"""Words a message in the reader's language. The English text is the key of its translations."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from gettext import NullTranslations
from typing import Literal

from nitpicker.domain.text.sentences import filled, joined, naming

Language = Literal["en", "ja"]
_PLACEHOLDER = re.compile(r"\\\{(\w+)\\\}")
# These hold a page's own words, which may look like a URL or like the rest of the form.
_QUOTES = ("text", "link_", "value", "address", "glob")
_BETWEEN_URLS = re.compile("( -> |, )")


class Words:
    """Translates messages into one language.

    `axe_help` has axe's own translation of each of its rules.
    """

    def __init__(
        self,
        catalogue: NullTranslations | None = None,
        language: str = "en",
        axe_help: Mapping[str, str] | None = None,
    ) -> None:
        self._catalogue = catalogue or NullTranslations()
        self.language = language
        self.axe_help = axe_help or {}

    def __call__(self, message: str, /, **values: object) -> str:
        return filled(self._catalogue.gettext(message), values)

    def plural(self, one: str, many: str, count: int, /, **values: object) -> str:
        """Word a message in the singular or the plural. `{n}` is the count."""
        return filled(self._catalogue.ngettext(one, many, count), {"n": f"{count:,}", **values})

    def term(self, text: str) -> str:
        """Translate a text that is defined elsewhere, such as a column's name, if it is known."""
        return text and self._catalogue.gettext(text)


ENGLISH = Words()


def reworded(message: str, forms: Sequence[str], phrases: Sequence[str], _: Words) -> str:
    """Word a stored English message anew, by the form that it matches.

    `phrases` are the forms of a `cause`, and of the values whose names end in "_".
    """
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
    """Mark the URLs in a value.

    A value may be a URL, or a list of them, as a whole. No URL has a plain space.
    """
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
