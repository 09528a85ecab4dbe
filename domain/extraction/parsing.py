"""Turns bytes into a document as a browser that runs scripts does.

Cloudflare's e-mail protection is undone, since its key changes with each response.
"""

import re
from html import escape

from w3lib.encoding import html_to_unicode

from nitpicker.domain.extraction.dom import Element, PageReader

_PATH = "/cdn-cgi/l/email-protection"
_HEX = r"((?:[0-9a-f]{2}){2,})"
_LINK = re.compile(rf"""(?<=["'=])(?:https?://[^/"']*)?{_PATH}#{_HEX}""")
_TEXT = re.compile(rf"""<(a|span)\b[^<>]*\bdata-cfemail=["']?{_HEX}[^<>]*>[^<]*</\1>""")


def decode(content_type: str | None, body: bytes) -> tuple[str, str]:
    """Return the encoding's name and the text."""
    # w3lib's search for a declared encoding panics when this is the very end.
    return html_to_unicode(content_type, body + b" " if body[-5:].lower() == b"<meta" else body)


def is_protected_email(url: str) -> bool:
    return url.endswith(_PATH)


def with_plain_emails(html: str) -> str:
    if _PATH not in html and "data-cfemail" not in html:
        return html
    html = _TEXT.sub(lambda found: _decoded(found[2]), html)
    return _LINK.sub(lambda found: f"mailto:{_decoded(found[1])}", html)


def _decoded(hex_digits: str) -> str:
    key, *coded = bytes.fromhex(hex_digits)
    return escape(bytes(byte ^ key for byte in coded).decode(errors="replace"))


_NOSCRIPT = re.compile(r"<(/?)noscript", re.IGNORECASE)


def parse_document(reader: PageReader, html: str) -> Element:
    return reader.parse(with_noscript_as_text(with_plain_emails(html)))


def with_noscript_as_text(html: str) -> str:
    # A browser that runs scripts reads <noscript> as raw text, as every parser reads <noframes>.
    # Otherwise each crawl would request the site's tracking pixels.
    return _NOSCRIPT.sub(r"<\1noframes", html)
