"""What one element's attributes give: the files that it loads, and the name of a link."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape

from nitpicker.domain.extraction.dom import Element

_SRCSET_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:[^,(]|\([^)]*\)?)*+", re.ASCII)
# Scripts that load lazily keep the real address in an attribute such as data-src or data-lazy-src.
_LAZY_SOURCE = re.compile(r"data-(?:[a-z]+-)?(?:src|srcset|original|lazy|poster)")
FILE_NAME = re.compile(r"[^\s{}]*\.\w{2,5}(?:[?#][^{}]*)?|[./h][^\s{}]*/[^{}]*")


def link_text(link: Element, attributes: Mapping[str, str | None]) -> str:
    return " ".join((attributes.get("aria-label") or link.text()).split()) or _alt(link)


def srcset_urls(srcset: str) -> Iterator[str]:
    """Yield the URLs of a `srcset`.

    A candidate's URL ends at white space, so it may hold commas.
    """
    return (candidate[1] for candidate in _SRCSET_CANDIDATE.finditer(srcset))


def urls_in_attribute(tag: str | None, name: str, value: str) -> Iterable[str]:
    """Return the files that an attribute names.

    A lazy attribute may hold a template or a setting, which names no file.
    """
    if name == "srcset":
        return srcset_urls(value)
    if name.endswith("href"):
        return [value] if tag in ("image", "use") and not value.startswith("#") else ()
    if name == "poster":
        return [value]
    if _LAZY_SOURCE.fullmatch(name):
        return filter(FILE_NAME.fullmatch, srcset_urls(value) if "srcset" in name else [value])
    return ()


def _alt(link: Element) -> str:
    """Name a link that has no text."""
    attributes = link.attributes
    alts = (image.attributes.get("alt") or "" for image in link.css("img[alt]"))
    name = attributes.get("alt") or " ".join(alts).strip() or attributes.get("title") or ""
    return " ".join(name.split())


def img_tag(attributes: Mapping[str, str | None]) -> str:
    written = "".join(f' {name}="{escape(value or "")}"' for name, value in attributes.items())
    return f"<img{written}>"
