"""The traits of each element of a page: all that a stylesheet or a rule of axe can tell about it.

Wording, addresses and names that no selector asks for are left out, so that the elements of
different pages can be alike. ADR/axe-judges-each-part-once.md says what this rests on.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Protocol
from urllib.parse import unquote

from ada_url import URL

from nitpicker.domain.analysis.parts.selectors import Selector

# axe asks only whether these are there, and the stylesheets' interest shows in their matches.
_UNREAD = frozenset(
    ("src", "srcset", "sizes", "href", "xlink:href", "action", "datetime", "content")
    + ("width", "height", "nonce", "integrity")
)
_WORDING = frozenset(("alt", "title", "placeholder", "value", "aria-label"))
_NAMING = frozenset(("aria-labelledby", "aria-owns", "for"))
_REFERRING = _NAMING | frozenset(
    ("aria-describedby", "aria-controls", "aria-activedescendant", "aria-errormessage")
    + ("aria-details", "aria-flowto", "headers", "usemap")
)
_SHOWN = ("alt", "value", "placeholder", "width", "height")
_UNSHOWN_TEXT = ("script", "style", "noframes")
_AROUND_AN_IMAGE = ("button", "a", "p", "li", "td", "th")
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
        box = self.parent
        while box:
            yield box
            box = box.parent

    def place(self) -> str:
        """Return its traits and those of its ancestors."""
        return "\0".join([self.traits, *(box.traits for box in self.ancestors())])


def boxes_of(root: Node) -> list[PageElement]:
    """Return the elements in document order."""
    page: list[PageElement] = []
    PageElement(root, None, page)
    return page


def shape_of(boxes: Sequence[PageElement]) -> str:
    return "\0".join([f"{box.traits}\1{box.layout}" for box in boxes])


def text_of(boxes: Sequence[PageElement]) -> str:
    """Return all that takes room on the screen but is not among the traits."""
    texts = [text for box in boxes for text in box.texts]
    for box in boxes:
        if box.attributes:
            texts += [box.attributes[name] for name in _SHOWN if name in box.attributes]
    return "\0".join(texts)


def add_matches(page: Sequence[PageElement], selectors: Sequence[Selector]) -> None:
    """Make each selector that matches an element one of its traits."""
    names = set()
    for box in page:
        if box.attributes:
            names.add(f"#{box.attributes.get('id', '').lower()}")
            names.update([f".{name}" for name in box.attributes.get("class", "").lower().split()])
    by_node = {box.node.mem_id: box for box in page}
    for number, (query, needs) in enumerate(selectors):
        if needs <= names:
            with suppress(Exception):  # a browser skips an invalid selector too
                for node in page[0].node.css(query):
                    by_node[node.mem_id].traits += f" {number}"


def add_ties(page: Sequence[PageElement], url: str, base: str) -> None:
    """Add to an element's traits what axe looks up for it in other places of the page."""
    targets = defaultdict[str, list[PageElement]](list)
    for box in page:
        for name in ("id", "name") if box.tag in ("a", "map") else ("id",):
            if name in box.attributes:
                targets[box.attributes[name]].append(box)
    ties = [*_references(page, targets), *_skip_links(page, targets, url, base), *_repeats(page)]
    for box, tie in ties:
        box.traits += f"\2{tie}"


def _references(
    page: Sequence[PageElement], targets: Mapping[str, Sequence[PageElement]]
) -> Iterator[tuple[PageElement, str]]:
    for box in page:
        for name in sorted(_REFERRING.intersection(box.attributes)):
            value = box.attributes[name]
            for token in [value] if name == "for" else value.lstrip("#").split():
                yield box, name
                for target in targets.get(token, ()):
                    for one, other in ((box, target), (target, box)):
                        inside = shape_of(page[other.index : other.end]) if name in _NAMING else ""
                        distance = other.index - one.index if name == "headers" else ""
                        yield one, f"{name}{one is box}{distance}{other.place()}{inside}"


def _skip_links(
    page: Sequence[PageElement], targets: Mapping[str, Sequence[PageElement]], url: str, base: str
) -> Iterator[tuple[PageElement, str]]:
    """Yield the traits of possible skip links.

    To axe, each link before the first one that leaves the page may be a skip link.
    """
    for box in page:
        if box.tag == "a" and (href := box.attributes.get("href")) is not None:
            if not href.startswith("javascript:") and not _stays_on(url, href, base):
                return
            fragment = unquote(href.partition("#")[2])
            yield box, f"skip{href.startswith(('#', '/#'))}{fragment in targets}"


def _stays_on(url: str, href: str, base: str) -> bool:
    if href.startswith("/#"):
        return True
    if href in ("", "#") or href.partition("#")[2].startswith(("!", "/")):
        return False
    try:
        here, there = URL(url), URL(href, base)
    except ValueError:
        return False
    return href[0] == "#" or (here.origin, here.pathname) == (there.origin, there.pathname)


def _repeats(page: Sequence[PageElement]) -> Iterator[tuple[PageElement, str]]:
    """Yield the traits of repeated wording.

    Two rules compare wording: an image's name with the text around it, and a table's two.
    """
    for box in page:
        if box.tag == "table" and "summary" in box.attributes:
            captions = [child for child in box.children if child.tag == "caption"]
            yield box, "".join(text_of(page[one.index : one.end]) for one in captions)
        elif box.tag == "img":
            names = [box.attributes.get(name, "") for name in ("alt", "title", "aria-label")]
            named = _squeezed("".join(names))
            is_named_elsewhere = "aria-labelledby" in box.attributes
            if (named or is_named_elsewhere) and (around := _around(box)):
                inside = page[around.index : around.end]
                texts = (_squeezed(text) for one in inside for text in one.texts)
                if is_named_elsewhere or any(text in named for text in texts):
                    whole = text_of(page if is_named_elsewhere else inside)
                    yield box, f"{names}{shape_of(inside)}{whole}"


def _around(image: PageElement) -> PageElement | None:
    for box in (image, *image.ancestors()):
        is_link_or_other = box.tag != "a" or "href" in box.attributes
        if box.tag in _AROUND_AN_IMAGE and is_link_or_other:
            return box
        if box.attributes.get("role") == "button":
            return box
    return None


def _traits_of(tag: str, attributes: Mapping[str, str]) -> str:
    is_read_whole = tag == "meta" and (
        "http-equiv" in attributes or attributes.get("name", "").lower() == "viewport"
    )
    traits = ""
    for name, value in attributes.items():
        if name in ("class", "id") or name.startswith("data-"):
            continue
        if name in _WORDING or name in _REFERRING:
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


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())
