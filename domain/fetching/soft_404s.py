"""Tells a file from a web page that a server sends in its place, as many do for any unknown URL."""

import re

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.fetching.visits import Failed, Fetched, Outcome
from nitpicker.domain.urls import origin_of, path_of

_FILE = re.compile(
    r"\.(?:css|[cm]?js|json|wasm|webmanifest|avif|bmp|gif|ico|jpe?g|png|svg|tiff?|webp"
    r"|eot|[ot]tf|woff2?|m4[av]|mov|mp[34]|og[gv]|wav|webm|vtt"
    r"|csv|docx?|epub|od[pst]|pdf|pptx?|rtf|xlsx?|7z|dmg|exe|gz|zip)$",
    re.IGNORECASE,
)
# The tags by which browsers sniff HTML, and those that a page without <html> may begin with.
_PAGE = re.compile(
    rb"(?:\s++|\xef\xbb\xbf|<!--.*?-->|<\?xml[^>]*+>)*+<(?:!doctype\s+html|html|head|body|title"
    rb"|meta|link|script|style|iframe|div|main|header|nav|table|font|center|h1|a|b|br|p)[\s/>]",
    re.IGNORECASE | re.DOTALL,
)


def is_named_as_file(url: str) -> bool:
    return _FILE.search(path_of(url)) is not None


def is_markup(body: bytes) -> bool:
    """Whether it is HTML, whatever its content type says."""
    return _PAGE.match(body) is not None


def web_page_in(outcome: Outcome) -> bytes:
    """Return the HTML that came with a successful answer, if any did."""
    if not (isinstance(outcome, Fetched) and outcome.answer.is_success):
        return b""
    sent = outcome.source or outcome.snapshot
    body = sent.data() if sent else outcome.body
    return body if is_markup(body) else b""


def absent_sibling(url: str) -> str:
    """A URL of the same folder and extension that no site has."""
    folder, _, name = path_of(url).rpartition("/")
    extension = _FILE.search(name)
    return f"{origin_of(url)}{folder}/no-such-file-7f3a{extension[0] if extension else ''}"


def page_for_a_file(status: int) -> Failed:
    """Return the failure of a soft 404.

    `status` is that of the file's own URL, which may be a redirect.
    """
    return Failed(f"{failure_codes.PAGE_FOR_A_FILE} (HTTP {status})")


def is_page_for_a_file(cause: str | None) -> bool:
    return (cause or "").startswith(failure_codes.PAGE_FOR_A_FILE)
