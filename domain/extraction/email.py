"""Undoes Cloudflare's e-mail protection, whose key changes with each response."""

import re
from html import escape

_PATH = "/cdn-cgi/l/email-protection"
_HEX = r"((?:[0-9a-f]{2}){2,})"
_LINK = re.compile(rf"""(?<=["'=])(?:https?://[^/"']*)?{_PATH}#{_HEX}""")
_TEXT = re.compile(rf"""<(a|span)\b[^<>]*\bdata-cfemail=["']?{_HEX}[^<>]*>[^<]*</\1>""")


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
