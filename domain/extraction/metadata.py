"""What a document says of itself: its title, base, refresh, metadata and robots directives."""

import re
from collections.abc import Mapping

from nitpicker.domain import urls
from nitpicker.domain.archive.indexing import ADDRESSEES, Directives, in_links, robots_rules
from nitpicker.domain.archive.page import Metadata
from nitpicker.domain.extraction.dom import Element

_LINKS = "{0}link[href][rel~=canonical i],{0}link[href][hreflang]"


def in_html(root: Element, base: str) -> Directives:
    """Return the directives of a document.

    Robots rules hold wherever they stand, and links only in the head.
    """
    links = root.css(_LINKS.format(""))
    if links and not _streams_its_head(root):
        links = root.css(_LINKS.format("head "))
    return in_links((link.attributes for link in links), base)._replace(rules=rules_in(root))


def rules_in(root: Element) -> frozenset[str]:
    metas = (meta.attributes for meta in root.css("meta[name]"))
    ours = (meta for meta in metas if (meta["name"] or "").strip().lower() in ADDRESSEES)
    return robots_rules("\n".join(meta.get("content") or "" for meta in ours))


def _streams_its_head(root: Element) -> bool:
    """Whether a page's head comes inside its body.

    A framework may send the title, and all that goes with it, after the body has begun.
    """
    return not root.css("head title") and bool(root.css("body title:not(svg title)"))


# A longer wait is a session timeout or a slide show, not a page that has moved.
_LONGEST_REDIRECT_DELAY = 10
_REFRESH = re.compile(
    r"\s*+(\d{1,9}+|(?=\.))[\d.]*+(?=[;,\s])\s*+[;,]?+\s*+(?:url\s*=\s*)?+(['\"]?+)(.*)",
    re.IGNORECASE | re.ASCII | re.DOTALL,
)


def read_title(root: Element) -> str:
    titles = root.css("head title") or root.css("title:not(svg title)")
    return titles[0].text() if titles else ""


def refresh_target(content: str, base: str) -> str | None:
    """Return where a `Refresh` header or meta element sends the browser at once."""
    refresh = _REFRESH.match(content)
    if refresh is None or int(refresh[1] or 0) > _LONGEST_REDIRECT_DELAY:
        return None
    quote, rest = refresh[2], refresh[3]
    target = rest.partition(quote)[0] if quote else rest
    return urls.absolute(target, base) if target.strip() else None


def base_of(root: Element, url: str) -> str:
    bases = root.css("base[href]")
    declared = urls.parse(bases[0].attributes.get("href") or "", url) if bases else None
    return declared.request if declared else url


def metadata_of(root: Element, named: Mapping[str, str]) -> Metadata:
    """Return the stored metadata. `named` has the values of the meta and link elements."""
    robots = robots_rules(named.get("robots", ""))
    return Metadata(
        lang=root.attributes.get("lang") or "",
        title=read_title(root),
        description=named.get("description", ""),
        keywords=named.get("keywords", ""),
        noindex="noindex" in robots,
        nofollow="nofollow" in robots,
        noarchive="noarchive" in robots,
        canonical=named.get("canonical", ""),
        alternate=named.get("alternate", ""),
        og_type=named.get("og:type", ""),
        og_title=named.get("og:title", ""),
        og_site_name=named.get("og:site_name", ""),
        og_description=named.get("og:description", ""),
        og_url=named.get("og:url", ""),
        og_image=named.get("og:image", ""),
        twitter_card=named.get("twitter:card", ""),
    )
