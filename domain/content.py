"""What a visitor sees of a page, which is what two versions are compared by."""

from collections.abc import Sequence
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.dom import Element, PageReader
from nitpicker.domain.extraction import parse_document, read_page
from nitpicker.domain.noise import stable_url
from nitpicker.domain.page import Metadata, Version
from nitpicker.domain.visits import ReadingRules

_LINE_BREAK = "\u2029"
_UNSEEN = "head,script,style,noframes,noembed,iframe,title,[hidden]:not([hidden=until-found])"
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,dd,details,dialog,div,dl,dt,fieldset,"
    "figcaption,figure,footer,form,h1,h2,h3,h4,h5,h6,header,hr,legend,li,main,nav,ol,option,p,"
    "pre,section,summary,table,td,th,tr,ul"
)
_RUNNING_SCRIPTS = "script:not([type*=json i])"


class Content(NamedTuple):
    """Links are (URL, text) and images are (URL, alt). Tokens and cache busters are gone."""

    meta: Metadata
    text: tuple[str, ...]
    links: tuple[tuple[str, str], ...]
    images: tuple[tuple[str, str], ...]
    has_scripts: bool


class ContentReader:
    """Reads snapshots of any age by today's rules, so that only the pages can differ."""

    def __init__(self, reader: PageReader, ignore_selectors: Sequence[str] = ()) -> None:
        self._reader = reader
        self._ignore_selectors = ignore_selectors

    def read(self, version: Version, encoding: str | None = None) -> Content | None:
        """Return None for a page without HTML."""
        page, snapshot = version
        address = urls.parse(page.url)
        if not (snapshot and address and page.answer and page.answer.is_html):
            return None
        root = parse_document(self._reader, snapshot.html())
        has_scripts = bool(root.css(_RUNNING_SCRIPTS))
        for selector in self._ignore_selectors:
            _remove(root, selector)
        reading = read_page(root, address.request, encoding or page.trace.encoding, ReadingRules())
        return Content(
            reading.meta,
            visible_lines(root),
            tuple((stable_url(url) + (mark or ""), text) for url, mark, text in reading.links),
            tuple((stable_url(image.src, asset=True), image.alt) for image in reading.images),
            has_scripts,
        )


def visible_lines(root: Element) -> tuple[str, ...]:
    """Return the text, one line for each block. This consumes the document."""
    _remove(root, _UNSEEN)
    for block in root.css(_BLOCKS):
        block.insert_before(_LINE_BREAK)
        block.insert_after(_LINE_BREAK)
    lines = (" ".join(line.split()) for line in root.text().split(_LINE_BREAK))
    return tuple(filter(None, lines))


def _remove(root: Element, selector: str) -> None:
    # Innermost first, so that no removed element is touched again.
    for element in reversed(root.css(selector)):
        if element.tag != "html":
            element.decompose()
