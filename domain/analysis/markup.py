"""Small readings of a document that several analyzers share."""

import unicodedata
from collections.abc import Iterator
from html import escape

import soupsieve
from bs4 import Tag
from bs4.element import NavigableString, PreformattedString

from nitpicker.domain import urls
from nitpicker.domain.errors import UsageError

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
CODE_ELEMENTS = ("script", "style", "noscript")
_LONGEST_CODE = 300
_INVISIBLE = ("Mn", "Me", "Cf", "Cc")


def elements(root: Tag) -> list[Tag]:
    """Return all descendants. One pass over them is far quicker than a few CSS queries."""
    return [node for node in root.descendants if isinstance(node, Tag)]


def text_nodes(root: Tag) -> Iterator[str]:
    """Yield the text that is neither code nor a comment."""
    for node in root.descendants:
        is_text = isinstance(node, NavigableString) and not isinstance(node, PreformattedString)
        if is_text and node.parent and node.parent.name not in CODE_ELEMENTS:
            yield str(node)


def attribute(tag: Tag, name: str) -> str:
    value = tag.attrs.get(name, "")
    return " ".join(value) if isinstance(value, list) else value


def relations(tag: Tag) -> set[str]:
    return set(attribute(tag, "rel").lower().split())


def base_url(tags: list[Tag], url: str) -> str:
    declared = next((tag for tag in tags if tag.name == "base" and "href" in tag.attrs), None)
    return (urls.absolute(attribute(declared, "href"), url) if declared else None) or url


def start_tag(tag: Tag) -> str:
    written = "".join(f' {name}="{escape(attribute(tag, name))}"' for name in tag.attrs)
    return shortened(f"<{tag.name}{written}>")


def shortened(text: str, limit: int = _LONGEST_CODE) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def display_width(text: str) -> int:
    """Count columns: 2 for a full-width character, 0 for a combining one, else 1."""
    if text.isascii():
        return len(text)
    kinds = [
        unicodedata.east_asian_width(character)
        for character in unicodedata.normalize("NFC", text)
        if unicodedata.category(character) not in _INVISIBLE
    ]
    wide = sum(kind in ("W", "F") for kind in kinds)
    # Signs such as ① and ※ are full-width in East Asian text and narrow elsewhere (UAX 11).
    return len(kinds) + wide + (kinds.count("A") if wide else 0)


def compile_selector(selector: object, option: str) -> soupsieve.SoupSieve:
    try:
        if isinstance(selector, str):
            return soupsieve.compile(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        pass
    raise UsageError(f"{option} {selector!r} is not a CSS selector")
