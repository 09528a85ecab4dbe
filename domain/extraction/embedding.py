"""What a page can make of a URL that it loads."""

from enum import Enum, auto

from nitpicker.domain import urls
from nitpicker.domain.extraction.attributes import srcset_urls
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.metadata import base_of


class Embedding(Enum):
    """Whether a page loads a URL as a file or shows it in a frame, if that is known."""

    FILE = auto()  # a web page is of no use there
    FRAME = auto()  # a web page will do
    UNKNOWN = auto()


_ELEMENTS = {
    Embedding.FILE: (
        "script:not([type*=template]):not([type*=html]),"
        "img,source,video,audio,track,input[type=image],"
        "link[rel~=stylesheet],link[rel~=icon],link[rel~=modulepreload],link[rel~=manifest],"
        "link[as=font],link[as=image],link[as=script],link[as=style]"
    ),
    Embedding.FRAME: "iframe,frame,embed,object,link[rel~=prefetch]",
}
_ATTRIBUTES = ("src", "href", "data", "poster", "data-src")


def embeddings_in(root: Element, url: str) -> dict[str, Embedding]:
    base = base_of(root, url)
    found: dict[str, Embedding] = {}
    for embedding, selector in reversed(_ELEMENTS.items()):
        for element in root.css(selector):
            attributes = element.attributes
            named = [
                *map(attributes.get, _ATTRIBUTES),
                *srcset_urls(attributes.get("srcset") or ""),
            ]
            addresses = (urls.parse(reference, base) for reference in named if reference)
            found |= {address.url: embedding for address in addresses if address}
    return found
