"""What a document tells search engines."""

from nitpicker.domain.archive.indexing import ADDRESSEES, Directives, in_links, robots_rules
from nitpicker.domain.extraction.dom import Element

_LINKS = "{0}link[href][rel~=canonical i],{0}link[href][hreflang]"


def in_html(root: Element, base: str) -> Directives:
    """Robots rules hold wherever they stand, and links only in the head."""
    links = root.css(_LINKS.format(""))
    if links and not _streams_its_head(root):
        links = root.css(_LINKS.format("head "))
    return in_links((link.attributes for link in links), base)._replace(rules=rules_in(root))


def rules_in(root: Element) -> frozenset[str]:
    metas = (meta.attributes for meta in root.css("meta[name]"))
    ours = (meta for meta in metas if (meta["name"] or "").strip().lower() in ADDRESSEES)
    return robots_rules("\n".join(meta.get("content") or "" for meta in ours))


def _streams_its_head(root: Element) -> bool:
    """A framework may send the title, and all that goes with it, after the body has begun."""
    return not root.css("head title") and bool(root.css("body title:not(svg title)"))
