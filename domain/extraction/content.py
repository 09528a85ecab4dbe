"""What a page is made of, which is what two versions of it are compared by."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.archive.indexing import Directives
from nitpicker.domain.archive.page import Metadata, Version
from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.extraction.attributes import link_text
from nitpicker.domain.extraction.dom import Element, PageReader
from nitpicker.domain.extraction.metadata import base_of, in_html
from nitpicker.domain.extraction.outline import MARK, Block, Line, read_outline
from nitpicker.domain.extraction.parsing import parse_document
from nitpicker.domain.extraction.reading import read_metadata
from nitpicker.domain.extraction.structured_data import json_paths
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls import LinkResolver

_PARTS = (
    "a,area,img,script,style,link,iframe,frame,video,audio,source,embed,object,"
    "form,input,select,textarea,button,fieldset[disabled],option[disabled]"
)
_RUNNING = re.compile(r"|module|importmap|.*(?:java|ecma)script.*|application/json")
_CONTROLS = ("input", "select", "textarea", "button", "fieldset", "option")
_BUTTONS = ("submit", "image", "reset", "button")
_FLAGS = ("disabled", "readonly", "required", "checked", "hidden")
_LIMITS = ("min", "max", "maxlength", "pattern", "formaction")

Pair = tuple[str, str]


class ContentPart(NamedTuple):
    """A link, an image, a script or the like. `number` is its place among them all."""

    value: Pair
    block: Block
    number: int


class Content(NamedTuple):
    """A page as lines of text and lists of parts.

    `parts` is keyed by field. `ignored` is the text that ignored selectors have taken out.
    """

    meta: Metadata
    lines: list[Line]
    parts: dict[str, list[ContentPart]]
    ignored: str
    has_main: bool
    canonicals: tuple[str, ...] = ()

    @property
    def text(self) -> list[str]:
        return [line.text for line in self.lines]


@dataclass(frozen=True, slots=True)
class ContentReader:
    """Reads snapshots of any age by today's rules, so that only the pages can differ."""

    reader: PageReader = field(hash=False)
    rules: IgnoreRules = IgnoreRules()

    def read(self, version: Version, encoding: str | None = None) -> Content | None:
        """Return None for a page without HTML."""
        page, snapshot = version
        address = urls.parse(page.url)
        if not (snapshot and address and page.answer and page.answer.is_html):
            return None
        return self.read_html(snapshot.html(), address.request, encoding or page.trace.encoding)

    def read_html(self, html: str, url: str, encoding: str) -> Content:
        root = parse_document(self.reader, html.replace(MARK, ""))
        ignored = " ".join(_remove(root, selector) for selector in self.rules.selectors)
        base, elements = base_of(root, url), root.css(_PARTS)
        directives = in_html(root, base)
        meta = _as_searched(read_metadata(root, url), directives)
        resolver = LinkResolver(base, encoding)
        found = [
            (name, value, number)
            for number, element in enumerate(elements)
            for name, value in _parts_of(element, element.attributes, resolver)
        ]
        outline = read_outline(root, elements)
        parts = defaultdict(list)
        for name, value, number in found:
            parts[name].append(ContentPart(value, outline.holders[number], number))
        has_main = bool(root.css("main"))
        return Content(
            meta, outline.lines, dict(parts), one_line(ignored), has_main, directives.canonicals
        )


def _as_searched(meta: Metadata, directives: Directives) -> Metadata:
    """Put what search engines read in the place of the original's narrower columns."""
    return meta._replace(
        noindex=directives.noindex,
        nofollow="nofollow" in directives.rules,
        noarchive="noarchive" in directives.rules,
        canonical=next(iter(directives.canonicals), ""),
    )


def _parts_of(
    element: Element, attributes: Mapping[str, str | None], resolver: LinkResolver
) -> Iterator[tuple[str, Pair]]:
    tag, get = element.tag, attributes.get
    if tag == "a" or tag == "area":
        if "href" in attributes:
            yield "links", (_url(get("href") or "#", resolver), link_text(element, attributes))
    elif tag == "img":
        yield "images", (_url(get("data-src") or get("src"), resolver), get("alt") or "")
    elif tag == "script":
        kind = (get("type") or "").strip().lower()
        if kind == "application/ld+json":
            yield from (("structuredData", pair) for pair in json_paths(element.text()))
        elif get("src"):
            yield "scripts", (_url(get("src"), resolver), "")
        elif _RUNNING.fullmatch(kind) and (code := element.text().strip()):
            yield "scripts", ("", code)
    elif tag == "style":
        if code := element.text().strip():
            yield "stylesheets", ("", code)
    elif tag == "link":
        if get("hreflang"):
            yield "hreflang", (_url(get("href"), resolver), get("hreflang") or "")
        elif "stylesheet" in (get("rel") or "").lower():
            yield "stylesheets", (_url(get("href"), resolver), "")
    elif tag == "iframe" or tag == "frame":
        yield "frames", (_url(get("data-src") or get("src"), resolver), get("title") or "")
    elif tag == "form":
        yield "forms", (_url(get("action"), resolver), (get("method") or "get").upper())
    elif tag in _CONTROLS:
        yield from _parts_of_control(element, attributes)
    elif source := get("src") or get("data"):
        yield "media", (_url(source, resolver), tag or "")


def _parts_of_control(
    element: Element, attributes: Mapping[str, str | None]
) -> Iterator[tuple[str, Pair]]:
    """Yield the values of a form's control.

    A button without a name goes by its label. The text of a `<button>` is the page's.
    """
    tag, name, value = (
        element.tag or "",
        attributes.get("name") or "",
        attributes.get("value") or "",
    )
    default = {"input": "text", "button": "submit"}.get(tag)
    kind = (attributes.get("type") or default).lower() if default else tag
    if name or (tag == "input" and kind in _BUTTONS):
        yield "formFields", (name or value, kind)
    elif kind == "submit":
        yield "formFields", ("", kind)
    if name and kind in ("hidden", "radio", "checkbox", *_BUTTONS):
        yield "formValues", (name, value)
    states = [flag for flag in _FLAGS if flag in attributes]
    states += (f"{limit}={attributes[limit]}" for limit in _LIMITS if limit in attributes)
    if states:
        label = one_line(element.text()) if tag in ("button", "option") else ""
        yield "formStates", (label or name or value or kind, " ".join(states))


def _url(reference: str | None, resolver: LinkResolver) -> str:
    """Resolve a reference. What is no web address, such as `mailto:`, stays as it is written."""
    address = resolver.asset(reference) if reference else None
    return address.url + (address.fragment or "") if address else (reference or "").strip()


def _remove(root: Element, selector: str) -> str:
    elements = [element for element in root.css(selector) if element.tag != "html"]
    text = " ".join(element.text() for element in elements)
    # Innermost first, so that no removed element is touched again.
    for element in reversed(elements):
        element.decompose()
    return text
