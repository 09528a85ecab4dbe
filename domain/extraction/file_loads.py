"""The files that a stylesheet or a web app manifest loads."""

import json
from collections.abc import Iterable

from nitpicker.domain import urls
from nitpicker.domain.archive.file import File
from nitpicker.domain.extraction.css import css_urls


def loads_of(file: File) -> tuple[str, ...]:
    """Return them as they are to be requested. They are relative to the end of any redirects."""
    text, base = file.content and file.content.text, file.redirect or file.url
    references: Iterable[str] = ()
    if text and file.answer.content_type == "text/css":
        references = css_urls(text.html())
    elif text and "manifest" in f"{file.answer.content_type} {urls.path_of(file.url)}":
        references = _icons(text.html())
    addresses = (urls.parse(reference, base) for reference in references)
    return tuple(dict.fromkeys(address.request for address in addresses if address))


def _icons(manifest: str) -> list[str]:
    try:
        return [icon["src"].strip() for icon in json.loads(manifest)["icons"]]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return []
