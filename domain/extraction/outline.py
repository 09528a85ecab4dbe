"""A document as lines of text in nested blocks.

`Element` offers no way to walk a tree. So marks are put around the elements that matter, and the
document's text is then read from start to end.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from nitpicker.domain.extraction.dom import Element

MARK = "\ufdd0"  # a noncharacter
_UNSEEN = "head,script,style,noframes,noembed,iframe,title,[hidden]:not([hidden=until-found],html)"
BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,dd,details,dialog,div,dl,dt,fieldset,"
    "figcaption,figure,footer,form,h1,h2,h3,h4,h5,h6,header,hr,legend,li,main,nav,ol,option,p,"
    "pre,section,summary,table,td,th,tr,ul"
)
_OPEN, _CLOSE, _HIDE, _SHOW, _PART, _LINK, _UNLINK = (MARK + sign for sign in "(){}![]")
_NAME = re.compile(r"(?:^|\s)([A-Za-z_-]+)(?=\s|$)")
_ID = re.compile(r"([A-Za-z_-]+?)-?\d*")
# Rows that lack their end tags nest without end. As in a browser, deeper ones become siblings.
_DEEPEST = 48
# Their classes tell one from the next, not one list from another.
LIST_ITEMS = ("li", "tr", "dd", "article")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class Block:
    """An element that sets its text apart. It holds the outline's lines from `start` to `end`.

    It points only at earlier blocks. Without cycles, a document is freed as soon as it is read.
    """

    def __init__(
        self, element: Element, parent: "Block | None", previous: "Block | None", start: int
    ) -> None:
        self.element = element
        self.tag = tag = element.tag or ""
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.previous = previous
        self.following: Element | None = None
        self.start = self.end = start
        self.children: dict[str, int] = {}  # the last ordinal of each tag
        self.ordinal = 0
        if parent:
            self.ordinal = parent.children[tag] = parent.children.get(tag, -1) + 1
        if previous:
            previous.following = element

    @cached_property
    def step(self) -> str:
        return _step(self.element)

    @property
    def has_like_sibling(self) -> bool:
        """Whether a neighbour is of the same make, as the cards of a list are."""
        before = self.previous and self.previous.step
        return self.step in (before, self.following is not None and _step(self.following))

    @property
    def ancestry(self) -> list["Block"]:
        """The blocks from the outermost down to this one."""
        blocks, block = [], self
        while block.parent:
            blocks.append(block)
            block = block.parent
        return blocks[::-1]

    @cached_property
    def region(self) -> str:
        if not self.parent:
            return ""
        return f"{self.parent.region}>{self.step}" if self.parent.parent else self.step


class Line(NamedTuple):
    """The text between two breaks.

    `unlinked` is the text outside links. `links` are places among the outline's parts.
    """

    text: str
    block: Block
    unlinked: str
    links: Sequence[int]


class Outline(NamedTuple):
    """The lines of a document.

    `holders` has the innermost block around each of the parts that were asked for.
    """

    lines: list[Line]
    holders: list[Block]


def read_outline(root: Element, parts: Sequence[Element] = ()) -> Outline:
    """Return a document's outline.

    This consumes the document. `parts` must be in document order.
    """
    elements = root.css(BLOCKS)
    for element in elements:
        element.insert_before(_OPEN)
        element.insert_after(_CLOSE)
    for element in root.css(_UNSEEN):
        element.insert_before(_HIDE)
        element.insert_after(_SHOW)
    for part in parts:
        if part.tag == "a":
            part.insert_before(_LINK)
            part.insert_after(_UNLINK)
        else:
            part.insert_before(_PART)
    return _read_marked(root, elements)


def visible_lines(root: Element) -> tuple[str, ...]:
    """Return the text, one line for each block. This consumes the document."""
    return tuple(line.text for line in read_outline(root).lines)


def _step(element: Element) -> str:
    """Its tag, with an id or a class that holds no serial number."""
    tag = element.tag or ""
    if tag in LIST_ITEMS:
        return tag
    attributes = element.attributes
    if named := _ID.fullmatch(attributes.get("id") or ""):
        return f"{tag}#{named[1]}"
    named = _NAME.search(attributes.get("class") or "")
    return f"{tag}.{named[1]}" if named else tag


def _read_marked(root: Element, elements: Sequence[Element]) -> Outline:
    top = block = Block(root, None, None, 0)
    previous = None
    opened: list[Block] = []
    lines: list[Line] = []
    holders: list[Block] = []
    upcoming = iter(elements)
    text, unlinked, hidden, link = "", "", 0, -1
    links: list[int] = []
    for piece in f"{MARK} {root.text()}{_CLOSE}".split(MARK)[1:]:
        sign = piece[:1]
        if sign == "(" or sign == ")":
            if text := " ".join(text.split()):
                lines.append(Line(text, block, unlinked, links))
            text, unlinked, links = "", "", []
            if sign == "(":
                opened.append(block)
                parent = block if block.depth < _DEEPEST else block.parent
                previous, block = None, Block(next(upcoming, root), parent, previous, len(lines))
            else:
                block.end = len(lines)
                previous, block = block, opened.pop() if opened else top
        elif sign == "[" or sign == "!":
            link = len(holders) if sign == "[" else link
            holders.append(block)
        elif sign == "]":
            link = -1
        else:
            hidden += (sign == "{") - (sign == "}")
        if len(piece) > 1 and not hidden:
            text += piece[1:]
            if link < 0:
                unlinked += piece[1:]
            else:
                links.append(link)
    return Outline(lines, holders)
