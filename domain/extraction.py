"""The rules that take metadata, links, images and resources from a document."""

import re
from collections.abc import Iterator, Mapping
from html import escape

from nitpicker.domain import urls
from nitpicker.domain.dom import Element, PageReader
from nitpicker.domain.page import Image, Link, Metadata
from nitpicker.domain.urls import Address, LinkResolver
from nitpicker.domain.visits import Reading, ReadingRules

# Raise it when these rules change, so that stored links are extracted again.
RULES_VERSION = 1

# A longer wait is a session timeout or a slide show, not a page that has moved.
_LONGEST_REDIRECT_DELAY = 10
_NOSCRIPT = re.compile(r"<(/?)noscript", re.IGNORECASE)
_SRCSET_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:[^,(]|\([^)]*\)?)*+", re.ASCII)
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(['\"]?)(.+)", re.IGNORECASE)
_LOADED_RELS = {"stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload"}
_ELEMENTS = (
    "a[href],area[href],img,meta,link[href],script[src],source,video,audio,track,"
    "iframe,frame,embed,object,input[type=image]"
)


def parse_document(reader: PageReader, html: str) -> Element:
    # A browser that runs scripts reads <noscript> as raw text, as every parser reads <noframes>.
    # Otherwise each crawl would request the site's tracking pixels.
    return reader.parse(_NOSCRIPT.sub(r"<\1noframes", html))


def read_title(root: Element) -> str:
    titles = root.css("head title") or root.css("title:not(svg title)")
    return titles[0].text() if titles else ""


def refresh_target(content: str, base: str) -> str | None:
    """Return where a `Refresh` header or meta element sends the browser at once."""
    refresh = _REFRESH.match(content)
    if refresh is None or int(refresh[1]) > _LONGEST_REDIRECT_DELAY:
        return None
    quote, target = refresh[2], refresh[3]
    return urls.absolute(target.partition(quote)[0] if quote else target, base)


def read_page(root: Element, url: str, encoding: str, rules: ReadingRules) -> Reading:
    return _Extraction(root, url, encoding, rules).reading()


class _Extraction:
    def __init__(self, root: Element, url: str, encoding: str, rules: ReadingRules) -> None:
        self._root = root
        self._rules = rules
        self._base = _base_of(root, url)
        self._resolver = LinkResolver(self._base, encoding, rules.drop_query)
        self._named: dict[str, str] = {}
        self._links: list[Link] = []
        self._images: list[Image] = []
        self._resources: dict[str, None] = {}
        self._spellings: dict[str, str] = {}

    def reading(self) -> Reading:
        for element in self._root.css(_ELEMENTS):
            tag, attributes = element.tag, element.attributes
            if tag == "a" or tag == "area":
                self._add_link(element, attributes)
            elif tag == "meta":
                self._add_meta(attributes)
            elif tag == "link":
                self._add_relation(attributes)
            else:
                self._add_embedded(tag, attributes)
        return Reading(
            self._metadata(),
            tuple(self._links),
            tuple(self._images),
            tuple(self._resources),
            self._spellings,
            refresh_target(self._named.get("refresh", ""), self._base),
        )

    def _add_link(self, element: Element, attributes: Mapping[str, str | None]) -> None:
        address = self._resolver.link(attributes.get("href") or "")
        if address is None:
            return
        name = attributes.get("aria-label") or element.text()
        self._links.append(
            Link(self._url_of(address), address.fragment, " ".join(name.split()) or _alt(element))
        )

    def _add_meta(self, attributes: Mapping[str, str | None]) -> None:
        content = attributes.get("content") or ""
        if (attributes.get("http-equiv") or "").lower() == "refresh":
            self._named.setdefault("refresh", content)
        for key in ("name", "property"):
            name = (attributes.get(key) or "").strip().lower()
            if name == "robots":
                self._named["robots"] = f"{self._named.get('robots', '')},{content}"
            elif name and name not in ("refresh", "canonical", "alternate"):
                self._named.setdefault(name, content)

    def _add_relation(self, attributes: Mapping[str, str | None]) -> None:
        href = attributes.get("href") or ""
        relations = set((attributes.get("rel") or "").lower().split())
        for relation in relations & {"canonical", "alternate"}:
            self._named.setdefault(relation, urls.absolute(href, self._base) or href)
        if relations & _LOADED_RELS:
            self._add_resource(href)

    def _add_embedded(self, tag: str | None, attributes: Mapping[str, str | None]) -> None:
        source = attributes.get("data" if tag == "object" else "src") or ""
        address = self._add_resource(source)
        for candidate in srcset_urls(attributes.get("srcset") or ""):
            self._add_resource(candidate)
        if tag == "video":
            self._add_resource(attributes.get("poster") or "")
        if tag == "img" and self._rules.images:
            src = address.request if address else source.strip()
            lazy = (attributes.get("loading") or "").lower() == "lazy"
            self._images.append(
                Image(src, src, attributes.get("alt") or "", lazy, _img(attributes))
            )

    def _add_resource(self, reference: str) -> Address | None:
        address = self._resolver.asset(reference) if reference.strip() else None
        if address:
            self._resources[self._url_of(address)] = None
        return address

    def _url_of(self, address: Address) -> str:
        if address.request is not address.url:
            self._spellings.setdefault(address.url, address.request)
        return address.url

    def _metadata(self) -> Metadata:
        named = self._named
        robots = set(named.get("robots", "").lower().replace(",", " ").split())
        return Metadata(
            lang=self._root.attributes.get("lang") or "",
            title=read_title(self._root),
            description=named.get("description", ""),
            keywords=named.get("keywords", ""),
            noindex=not robots.isdisjoint(("noindex", "none")),
            nofollow=not robots.isdisjoint(("nofollow", "none")),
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


def srcset_urls(srcset: str) -> Iterator[str]:
    """A candidate's URL ends at white space, so it may hold commas."""
    return (candidate[1] for candidate in _SRCSET_CANDIDATE.finditer(srcset))


def _base_of(root: Element, url: str) -> str:
    bases = root.css("base[href]")
    declared = urls.parse(bases[0].attributes.get("href") or "", url) if bases else None
    return declared.request if declared else url


def _alt(link: Element) -> str:
    """Name a link that has no text."""
    attributes = link.attributes
    alts = (image.attributes.get("alt") or "" for image in link.css("img[alt]"))
    name = attributes.get("alt") or " ".join(alts).strip() or attributes.get("title") or ""
    return " ".join(name.split())


def _img(attributes: Mapping[str, str | None]) -> str:
    written = "".join(f' {name}="{escape(value or "")}"' for name, value in attributes.items())
    return f"<img{written}>"
