"""What the analyzer `links` takes from one document."""

import re
from collections.abc import Iterator
from typing import TypedDict
from urllib.parse import unquote

from nitpicker.domain import urls
from nitpicker.domain.analysis.built_in import NotedResult
from nitpicker.domain.analysis.rules.link_rules import INVALID_LINK
from nitpicker.domain.analysis.rules.markup import attribute, relations, shortened, start_tag
from nitpicker.domain.extraction.attributes import srcset_urls
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.metadata import base_of
from nitpicker.domain.urls.addresses import literal_address

UPGRADE = "upgrade-insecure-requests"
_LOADING = "img,script,iframe,frame,source,video,audio,track,embed,object,link"
_LOADED_RELS = {"stylesheet", "icon", "manifest", "preload", "modulepreload"}
# Only a reference with a scheme or a host can be invalid.
_ABSOLUTE = ",".join(
    f"{element}[{name}{test}]"
    for element, name in (("a", "href"), ("area", "href"), ("img", "src"), ("script", "src"))
    for test in ('*=":"', '^="//"')
)
# A slip for http or https, a file on the author's disk, or a host and port without a scheme.
_MISTAKEN = re.compile(
    r"(?!https?:)(?:h*t{1,3}p+s*|h?tts?|h?tpts?|thtps?|httsp|.https?|https?[^:]):/"
    r"|file:|[a-z]:[\\/]|(?:localhost|www\.[\w.-]+):\d|https?://https?:?//"
    r"|(?:tel|sms):\s*(?:tel|sms|mailto|https?):",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"[^"]*"')
_IN_BRACKETS = re.compile(r"<([^<>]*)>")
_MAILBOX = re.compile(r"[^\s@:/][^\s@:]*@(?:[\w-]+(?:\.[\w-]+)*\.?|\[[^\[\]]+\])")
# An address may be hidden from spammers, for a script or the reader to put right.
_DISGUISED = re.compile(r"(?=[^@:]*$).*(?:[\W_]at[\W_]|[^\w\s.+/-]).*", re.IGNORECASE)


class LinkFacts(TypedDict):
    """A page's anchors, and what it loads without TLS."""

    anchors: list[str]
    insecure: list[tuple[str, str]]  # URL and tag


def read_page(url: str, root: Element) -> NotedResult:
    anchors = {attribute(element, "id") for element in root.css("[id]")}
    anchors |= {attribute(element, "name") for element in root.css("a[name]")}
    insecure = dict(_insecure_loads(root, url)) if url.startswith("https:") else {}
    findings = [
        INVALID_LINK.found(shortened(address), start_tag(element), address=shortened(address, 100))
        for element in root.css(_ABSOLUTE)
        if _is_invalid(
            address := (attribute(element, "href") or attribute(element, "src")).strip(), url
        )
    ]
    facts = LinkFacts(anchors=sorted(anchors), insecure=list(insecure.items()))
    return NotedResult(findings=list(dict.fromkeys(findings)), facts=facts)


def _is_invalid(address: str, url: str) -> bool:
    """What follows an app's own scheme is the app's business."""
    if address.lower().startswith(("http:", "https:", "//")) and not urls.absolute(address, url):
        return True
    if address[:7].lower() == "mailto:":
        return not _names_mailboxes(unquote(address[7:].partition("?")[0]))
    return _MISTAKEN.match(address) is not None


def _names_mailboxes(recipients: str) -> bool:
    """Whether the recipients of a `mailto:` link are well formed.

    RFC 6068 allows a list, or none. Mail programs also take `Name <address>`.
    """
    bare = _QUOTED.sub("x", recipients)
    listed = _IN_BRACKETS.findall(bare) or [part.strip() for part in re.split("[,;]", bare)]
    return all(not one or _MAILBOX.fullmatch(one) or _DISGUISED.fullmatch(one) for one in listed)


def _insecure_loads(root: Element, url: str) -> Iterator[tuple[str, str]]:
    if root.css(f"meta[content*={UPGRADE}]"):
        return
    base = base_of(root, url)
    for element in root.css(_LOADING):
        for reference in _loaded_by(element):
            may_be_http = base.startswith("http:") or "http:" in reference.lower()
            loaded = urls.absolute(reference, base) if may_be_http and reference.strip() else None
            if loaded and loaded.startswith("http:") and not _is_loopback(loaded):
                yield loaded, start_tag(element)


def _loaded_by(element: Element) -> list[str]:
    if element.tag == "link":
        return [attribute(element, "href")] if relations(element) & _LOADED_RELS else []
    named = (attribute(element, name) for name in ("src", "poster", "data"))
    return [*named, *srcset_urls(attribute(element, "srcset"))]


def _is_loopback(url: str) -> bool:
    """Whether a URL is on the visitor's own machine. Browsers trust these even without TLS."""
    address = literal_address(urls.host_of(url)) or ""
    return address == "::1" or address.startswith("127.")
