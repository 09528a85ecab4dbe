"""What axe looks up for an element in other places of its page, such as the label of a field."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from urllib.parse import unquote

from ada_url import URL

from nitpicker.domain.analysis.parts.traits import (
    NAMING,
    REFERRING,
    PageElement,
    digest,
    shape_of,
    text_of,
)

_AROUND_AN_IMAGE = ("button", "a", "p", "li", "td", "th")


def add_ties(page: Sequence[PageElement], url: str, base: str) -> None:
    """Make each of an element's ties one of its traits."""
    targets = defaultdict[str, list[PageElement]](list)
    for element in page:
        for name in ("id", "name") if element.tag in ("a", "map") else ("id",):
            if name in element.attributes:
                targets[element.attributes[name]].append(element)
    ties = [*_references(page, targets), *_skip_links(page, targets, url, base), *_repeats(page)]
    for element, tie in ties:
        element.traits += f"\2{tie}"


def _references(
    page: Sequence[PageElement], targets: Mapping[str, Sequence[PageElement]]
) -> Iterator[tuple[PageElement, str]]:
    """Tie the elements that name an id and those that have it to each other."""
    referrers = defaultdict[tuple[str, str], list[PageElement]](list)
    for element in page:
        for name in sorted(REFERRING.intersection(element.attributes)):
            value = element.attributes[name]
            for token in [value] if name == "for" else value.lstrip("#").split():
                referrers[name, token].append(element)
    for (name, token), naming in referrers.items():
        named = targets.get(token, ())
        for side, (ours, others) in enumerate(((naming, named), (named, naming))):
            shapes = (shape_of(page[one.index : one.end]) for one in others if name in NAMING)
            tie = digest(name, side, *(one.place() for one in others), *shapes)
            for element in ours:
                # A header must be in the same table, and of two with one id the first counts.
                distance = others[0].index - element.index if others and name == "headers" else ""
                yield element, f"{tie}{element is ours[0]}{distance}"


def _skip_links(
    page: Sequence[PageElement], targets: Mapping[str, Sequence[PageElement]], url: str, base: str
) -> Iterator[tuple[PageElement, str]]:
    """Yield the traits of possible skip links.

    To axe, each link before the first one that leaves the page may be a skip link.
    """
    for element in page:
        if element.tag == "a" and (href := element.attributes.get("href")) is not None:
            if not href.startswith("javascript:") and not _stays_on(url, href, base):
                return
            fragment = unquote(href.partition("#")[2])
            yield element, f"skip{href.startswith(('#', '/#'))}{fragment in targets}"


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

    @cache
    def wording(around: PageElement) -> tuple[set[str], int]:
        inside = page[around.index : around.end]
        texts = {_squeezed(text) for one in inside for text in one.texts}
        return texts, digest(shape_of(inside), text_of(inside))

    for element in page:
        if element.tag == "table" and "summary" in element.attributes:
            yield (
                element,
                str([wording(one)[1] for one in element.children if one.tag == "caption"]),
            )
        elif element.tag == "img" and (around := _around(element)):
            names = [element.attributes.get(name, "") for name in ("alt", "title", "aria-label")]
            named = _squeezed("".join(names))
            if "aria-labelledby" in element.attributes:
                yield element, str(wording(page[0])[1])
            elif named and any(text in named for text in wording(around)[0]):
                yield element, f"{names}{wording(around)[1]}"


def _around(image: PageElement) -> PageElement | None:
    for element in (image, *image.ancestors()):
        is_link_or_other = element.tag != "a" or "href" in element.attributes
        if element.tag in _AROUND_AN_IMAGE and is_link_or_other:
            return element
        if element.attributes.get("role") == "button":
            return element
    return None


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())
