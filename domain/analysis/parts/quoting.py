"""Quotes the faulty elements of a page just as axe would, for a page that it has not seen."""

import re

from nitpicker.domain.analysis.parts.traits import Node
from nitpicker.domain.analysis.rules.axe import Audit

_LONGEST_QUOTE = 300
_LONGEST_IN_A_LONG_TAG = 20
_CUT = " ...>"
_RAW_NOSCRIPT = re.compile(r"<(/?)noframes")  # see `with_noscript_as_text`


def quoted(audit: Audit, root: Node) -> Audit:
    elements = root.css("*")
    faults = [fault._replace(html=_quote(elements[fault.element])) for fault in audit.faults]
    return audit._replace(faults=faults)


def is_seen_alike(audit: Audit, root: Node) -> bool:
    """Whether the browser read the page as our parser does, so that their elements match."""
    return audit.size == len(root.css("*")) and quoted(audit, root) == audit


def _quote(element: Node) -> str:
    """Return a short element whole, and as much of a long one's start tag as fits."""
    html = element.html or ""
    if _length(html) <= _LONGEST_QUOTE:
        return _RAW_NOSCRIPT.sub(r"<\1noscript", html)
    quote, end = f"<{(element.tag or '').lower()}", ">"
    pairs = [(name, value or "") for name, value in element.attributes.items()]
    if (
        _length(quote + end + "".join(f' {name}="{value}"' for name, value in pairs))
        > _LONGEST_QUOTE
    ):
        pairs = [(_shortened(name), _shortened(value)) for name, value in pairs]
    for name, value in pairs:
        if _length(f'{quote} {name}="{value}"{_CUT}') > _LONGEST_QUOTE:
            end = _CUT
        else:
            quote += f' {name}="{value}"'
    return quote + end


def _shortened(text: str) -> str:
    if _length(text) <= _LONGEST_IN_A_LONG_TAG:
        return text
    return _units(text)[: 2 * _LONGEST_IN_A_LONG_TAG].decode("utf-16-le", "surrogatepass") + "..."


def _length(text: str) -> int:
    return len(_units(text)) // 2


def _units(text: str) -> bytes:
    """Encode a text as UTF-16, in which JavaScript counts."""
    return text.encode("utf-16-le", "surrogatepass")
