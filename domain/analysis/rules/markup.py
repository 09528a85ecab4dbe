"""Small readings of a document that several analyzers share."""

import re
import unicodedata
from html import escape
from typing import TYPE_CHECKING

from nitpicker.domain.errors import UsageError
from nitpicker.domain.extraction.dom import Element

if TYPE_CHECKING:
    import soupsieve

HEADINGS = "h1,h2,h3,h4,h5,h6"
_LONGEST_CODE = 300
_INVISIBLE = ("Mn", "Me", "Cf", "Cc")
_DIGITS = re.compile(r"\d+")


def attribute(element: Element, name: str) -> str:
    return element.attributes.get(name) or ""


def relations(element: Element) -> set[str]:
    return set(attribute(element, "rel").lower().split())


def marked_main(root: Element) -> Element | None:
    return next(iter(root.css("main:not([hidden]),[role=main]:not([hidden])")), None)


def remove_code(root: Element) -> None:
    """Leave only the text that people read. `<noscript>` has been parsed as `<noframes>`."""
    for element in reversed(root.css("script,style,noframes")):
        element.decompose()


def signature(tag: str | None, element_id: str, classes: str) -> str:
    """What an element of a template is known by on every page."""
    first_class = "".join(classes.split()[:1])
    return f"{tag}" + _DIGITS.sub("", f".{first_class}" if first_class else f"#{element_id}")


def start_tag(element: Element) -> str:
    written = "".join(f' {k}="{escape(v or "")}"' for k, v in element.attributes.items())
    return shortened(f"<{element.tag}{written}>")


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


def compile_selector(selector: object, option: str) -> "soupsieve.SoupSieve":
    import soupsieve

    try:
        if isinstance(selector, str):
            return soupsieve.compile(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        pass
    raise UsageError(f"{option} {selector!r} is not a CSS selector")
