"""The traits of each element of a page: all that a stylesheet or a rule of axe can tell about it.

Wording, addresses and names that no selector asks for are left out, so that the elements of
different pages can be alike. ADR/axe-judges-each-part-once.md says what this rests on.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import Protocol

from nitpicker.domain.analysis.parts.selectors import Selector

# axe asks only whether these are there, and the stylesheets' interest shows in their matches.
_UNREAD = frozenset(
    ("src", "srcset", "sizes", "href", "xlink:href", "action", "datetime", "content")
    + ("width", "height", "nonce", "integrity")
)
_WORDING = frozenset(("alt", "title", "placeholder", "value", "aria-label"))
NAMING = frozenset(("aria-labelledby", "aria-owns", "for"))
REFERRING = NAMING | frozenset(
    ("aria-describedby", "aria-controls", "aria-activedescendant", "aria-errormessage")
    + ("aria-details", "aria-flowto", "headers", "usemap")
)
_SHOWN = ("alt", "value", "placeholder", "width", "height")
_UNSHOWN_TEXT = ("script", "style", "noframes")
_SPACES = " \t\n\f\r"
_HAS_WORD = re.compile(r"\w").search


class Node(Protocol):
    """What is needed of the parser's nodes, texts included."""

    @property
    def tag(self) -> str | None: ...
    @property
    def attributes(self) -> Mapping[str, str | None]: ...
    @property
    def text_content(self) -> str | None: ...
    @property
    def html(self) -> str | None: ...
    @property
    def mem_id(self) -> int: ...
    def iter(self, include_text: bool = ...) -> Iterator["Node"]: ...
    def text(self) -> str: ...
    def css(self, query: str, /) -> Sequence["Node"]: ...


class PageElement:
    """An element with its traits. Its descendants are those from `index` + 1 up to `end`."""

    def __init__(self, node: Node, parent: "PageElement | None", page: list["PageElement"]) -> None:
        self.node, self.parent, self.index = node, parent, len(page)
        self.tag = node.tag or ""
        self.attributes = {name: value or "" for name, value in node.attributes.items()}
        self.traits = self.tag + _traits_of(self.tag, self.attributes)
        self.children: list[PageElement] = []
        self.texts: list[str] = []
        self.layout = ""  # how its texts and its children alternate
        page.append(self)
        has_shown_text = self.tag not in _UNSHOWN_TEXT
        for child in node.iter(include_text=True):
            if (child.tag or "-")[0] != "-":  # a text is "-text"
                self.children.append(PageElement(child, self, page))
                self.layout += "<"
            elif has_shown_text and (text := (child.text_content or "").strip(_SPACES)):
                self.texts.append(text)
                self.layout += _blurred(text)
        self.end = len(page)

    def ancestors(self) -> Iterator["PageElement"]:
        element = self.parent
        while element:
            yield element
            element = element.parent

    def place(self) -> str:
        """Return its traits and those of its ancestors."""
        return "\0".join([self.traits, *(element.traits for element in self.ancestors())])


def elements_of(root: Node) -> list[PageElement]:
    """Return the elements in document order."""
    page: list[PageElement] = []
    PageElement(root, None, page)
    return page


def digest(*things: object) -> int:
    """Return a number that stands for these things, and is the same in every process."""
    text = "\4".join(map(str, things))
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def shape_of(elements: Sequence[PageElement]) -> str:
    return "\0".join([f"{element.traits}\1{element.layout}" for element in elements])


def text_of(elements: Sequence[PageElement]) -> str:
    """Return all that takes room on the screen but is not among the traits."""
    texts = [text for element in elements for text in element.texts]
    for element in elements:
        if element.attributes:
            texts += [element.attributes[name] for name in _SHOWN if name in element.attributes]
    return "\0".join(texts)


def add_matches(page: Sequence[PageElement], selectors: Sequence[Selector]) -> None:
    """Make each selector that matches an element one of its traits."""
    names = set()
    for element in page:
        if element.attributes:
            names.add(f"#{element.attributes.get('id', '').lower()}")
            names.update(
                [f".{name}" for name in element.attributes.get("class", "").lower().split()]
            )
    by_node = {element.node.mem_id: element for element in page}
    for number, (query, needs) in enumerate(selectors):
        if needs <= names:
            with suppress(Exception):  # a browser skips an invalid selector too
                for node in page[0].node.css(query):
                    by_node[node.mem_id].traits += f" {number}"


def _traits_of(tag: str, attributes: Mapping[str, str]) -> str:
    is_read_whole = tag == "meta" and (
        "http-equiv" in attributes or attributes.get("name", "").lower() == "viewport"
    )
    traits = ""
    for name, value in attributes.items():
        if name in ("class", "id") or name.startswith("data-"):
            continue
        if name in _WORDING or name in REFERRING:
            value = _blurred(value)
        elif name in _UNREAD and not is_read_whole:
            value = value and "."
        traits += f"\3{name}={value}"
    return traits


def _blurred(text: str) -> str:
    """Reduce a text to whether it may be blank.

    Only a text without a letter or digit may count as blank, so only that is kept.
    """
    return "w" if _HAS_WORD(text) else repr(text)
