"""Divides a page into parts: its paragraphs, headings, tables and so on, and what wraps them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple, cast

from nitpicker.domain import urls
from nitpicker.domain.analysis.parts.selectors import ScopedStyles, Selector, selectors_of
from nitpicker.domain.analysis.parts.ties import add_ties
from nitpicker.domain.analysis.parts.traits import (
    Node,
    PageElement,
    add_matches,
    digest,
    elements_of,
    shape_of,
    text_of,
)
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.metadata import base_of

_WRAPPERS = frozenset(
    ("html", "body", "div", "section", "article", "form", "ul", "ol", "li")
    + ("main", "header", "footer", "nav", "aside", "search")
)
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "iframe", "frame"))
_BLOCKS = _WRAPPERS | _HEADINGS | {"p", "table", "dl", "pre", "figure", "blockquote"}
_LANDMARK_ROLES = ("banner", "complementary", "contentinfo", "main", "navigation", "search")
_SECTIONING = ("article", "aside", "main", "nav", "section")
_NAMES = ("aria-label", "aria-labelledby", "title")
_COUNTED_TAGS = ("main", "nav", "aside", "search", "dialog", "title")
_COUNTED_ROLES = re.compile("|".join((*_LANDMARK_ROLES, "region", "form", "dialog", "doc-")))
# These change how the whole page is styled or heard, in ways that no part shows.
_UNDIVIDABLE = (
    "dialog[open], template[shadowrootmode], [autofocus], frameset,"
    "meta[http-equiv=refresh i], meta[http-equiv^=content-security i]"
)
_DOCTYPE = re.compile(r"(?:\s|<!--.*?-->|<\?[^>]*>)*+(<!doctype[^>]*>)?", re.I | re.S)
_LANDMARK = "landmark"


class Part(NamedTuple):
    """A piece of a page, which begins with the element `start` and lies in the part `parent`.

    Parts of one `make` differ only in wording and addresses. `text` stands for a part's own
    wording and tags, and `content` for all that is in it, inner parts included.
    """

    start: int
    parent: int
    make: int
    text: int
    content: int


def parts_of(root: Node, html: str, url: str, stylesheets: Mapping[str, bytes]) -> list[Part]:
    """Return the parts in document order, or none if the page can only be judged as a whole."""
    if root.css(_UNDIVIDABLE):
        return []
    try:
        page = elements_of(root)
        base = base_of(cast(Element, root), url)
        styles, selectors = _styles_of(page, base, stylesheets)
        add_matches(page, selectors)
        add_ties(page, url, base)
        doctype = (found := _DOCTYPE.match(html)) and found[1]
        return _Division(page).parts(f"{doctype}{styles}")
    except (ScopedStyles, RecursionError):
        return []


def _styles_of(
    page: Sequence[PageElement], base: str, stylesheets: Mapping[str, bytes]
) -> tuple[str, list[Selector]]:
    """Return what stands for all of the page's CSS, and its selectors."""
    sheets, styles = sorted(stylesheets.values(), key=_digest_of_sheet), []
    for element in page:
        if element.tag == "style":
            # After a space, a `@charset` counts for nothing, as it must in an element.
            sheets.append(css := b" " + element.node.text().encode(errors="replace"))
            styles.append(f"{element.traits}{_digest_of_sheet(css)}")
        elif element.tag == "link" and "stylesheet" in element.attributes.get("rel", "").lower():
            address = urls.parse(element.attributes.get("href", ""), base)
            sheet = stylesheets.get(address.url) if address else None
            known = element.attributes.get("href") if address is None else address.url
            styles.append(f"{element.traits}{known if sheet is None else _digest_of_sheet(sheet)}")
    selectors = [selector for css in sheets for selector in selectors_of(css)]
    return f"{styles}{[_digest_of_sheet(css) for css in sheets]}", selectors


class _Division:
    """One walk through a page. A part's make has what the rules about the whole page ask of it."""

    def __init__(self, page: Sequence[PageElement]) -> None:
        self._page = page
        self._parts: list[Part] = []
        self._headings: dict[int, None] = {}  # their makes so far, the latest last
        self._counted = {element.index: n for n, element in enumerate(filter(_is_counted, page))}
        self._all_counted = digest(*(self._named(page[index]) for index in self._counted))
        self._regions: dict[int, str] = {}

    def parts(self, styles: str) -> list[Part]:
        self._add(self._page[0], -1, digest(styles), False)
        return self._parts

    def _add(self, element: PageElement, parent: int, around: int, is_in_landmark: bool) -> int:
        number, inside = len(self._parts), self._page[element.index : element.end]
        self._parts.append(Part(0, 0, 0, 0, 0))
        is_wrapper = _is_wrapper(element)
        own = [element] if is_wrapper else inside
        traits = [around, *self._of_the_page(own)]
        if not is_in_landmark and element.parent:
            traits += (self._region_of(element), self._region_of(element.parent))
        if is_wrapper:
            within, is_landmark = (
                digest(around, element.traits),
                is_in_landmark or _is_landmark(element),
            )
            contents = [self._add(child, number, within, is_landmark) for child in element.children]
            traits += (element.traits, sorted({child.traits for child in element.children}))
            traits += (any(one.texts for one in inside), any(map(_is_tab_stop, inside)))
            if element.parent is None:
                traits += (self._all_counted, sorted(self._headings))
            text = 0
        else:
            traits.append(shape_of(inside))
            tags = [one.tag for one in inside]
            contents, text = [], 0 if element.tag == "head" else digest(tags, text_of(inside))
        make = digest(*traits)
        self._parts[number] = Part(element.index, parent, make, text, hash((make, text, *contents)))
        return self._parts[number].content

    def _of_the_page(self, own: Sequence[PageElement]) -> Iterator[object]:
        """Yield what the rules about the whole page ask of a part.

        A landmark is judged beside all others, and a heading after the last visible one.
        """
        for element in own:
            if element.index in self._counted:
                yield self._all_counted, self._counted[element.index]
            if element.tag in _HEADINGS or "heading" in element.attributes.get("role", ""):
                yield list(self._headings)
                self._headings.pop(make := digest(element.place()), None)
                self._headings[make] = None

    def _region_of(self, element: PageElement) -> str:
        """Return what decides which element is blamed for content that no landmark holds."""
        if element.index not in self._regions:
            if _is_landmark(element) or element.tag == "body":
                region = _LANDMARK
            elif not _is_wrapper(element):
                region = str(digest(shape_of(self._page[element.index : element.end])))
            else:
                inner = sorted(set(map(self._region_of, element.children)))
                is_plain = _LANDMARK not in inner or _is_named(element)
                region = str(digest(element.traits, inner)) if is_plain else _LANDMARK
            self._regions[element.index] = region
        return self._regions[element.index]

    def _named(self, element: PageElement) -> str:
        ids = element.attributes.get("aria-labelledby", "").split()
        labels = [one for one in self._page if one.attributes.get("id") in ids] if ids else []
        labels += [element] * (element.tag == "title")
        words = [self._page[one.index : one.end] for one in labels]
        names = [shape_of(one) if element.tag == "title" else text_of(one) for one in words]
        return f"{element.place()}{[element.attributes.get(name) for name in _NAMES[::2]]}{names}"


def _is_wrapper(element: PageElement) -> bool:
    """Whether the element only holds blocks, and no rule of axe judges it by what they say."""
    if element.texts or not (element.tag in _WRAPPERS or "-" in element.tag):
        return False
    if element.attributes.get("aria-hidden") == "true":
        return False
    has_role = "role" in element.attributes
    is_named_for_its_content = _is_named(element) and element.tag not in ("section", "form")
    if (has_role or is_named_for_its_content) and not _is_landmark(element):
        return False
    return any(child.tag in _BLOCKS or "-" in child.tag for child in element.children)


def _is_landmark(element: PageElement) -> bool:
    """Whether it is sure to be one."""
    if "role" in element.attributes:
        return element.attributes["role"] in _LANDMARK_ROLES
    if element.tag in ("header", "footer", "aside"):
        return not any(
            outer.tag in _SECTIONING or "role" in outer.attributes for outer in element.ancestors()
        )
    return element.tag in ("main", "nav", "search")


def _is_counted(element: PageElement) -> bool:
    """Whether it may be something of which a page must have one, or no two alike."""
    if element.tag in ("header", "footer") and "role" not in element.attributes:
        return not any(outer.tag in _SECTIONING for outer in element.ancestors())
    if element.tag in _COUNTED_TAGS or element.tag in ("section", "form") and _is_named(element):
        return True
    has = element.attributes
    is_special = "accesskey" in has or "aria-modal" in has
    return is_special or "role" in has and bool(_COUNTED_ROLES.search(has["role"].lower()))


def _is_named(element: PageElement) -> bool:
    return not element.attributes.keys().isdisjoint(_NAMES)


def _is_tab_stop(element: PageElement) -> bool:
    return (
        element.tag == "a" and "href" in element.attributes and "tabindex" not in element.attributes
    )


@lru_cache(maxsize=256)
def _digest_of_sheet(css: bytes) -> int:
    return int.from_bytes(blake2b(css, digest_size=8).digest())
