"""Bytes to text, as a browser does it."""

from w3lib.encoding import html_to_unicode


def decode(content_type: str | None, body: bytes) -> tuple[str, str]:
    """Return the encoding's name and the text."""
    # w3lib's search for a declared encoding panics when this is the very end.
    return html_to_unicode(content_type, body + b" " if body[-5:].lower() == b"<meta" else body)
