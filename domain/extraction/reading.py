"""Walks a document once, and collects its links, images, resources and metadata."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from nitpicker.domain import urls
from nitpicker.domain.archive.indexing import Directives
from nitpicker.domain.archive.page import Image, Link, Metadata, Reference, Relation, make_link
from nitpicker.domain.extraction.attributes import (
    FILE_NAME,
    img_tag,
    link_text,
    srcset_urls,
    urls_in_attribute,
)
from nitpicker.domain.extraction.css import css_loads, css_urls, deferred_urls
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.metadata import (
    base_of,
    metadata_of,
    refresh_target,
    rules_in,
)
from nitpicker.domain.extraction.parsing import (
    is_protected_email,
)
from nitpicker.domain.extraction.structured_data import image_urls
from nitpicker.domain.extraction.templates import template_of
from nitpicker.domain.fetching.visits import Reading, ReadingRules
from nitpicker.domain.urls import Address, LinkResolver
from nitpicker.domain.urls.actions import is_action_link

# Raise it when these rules change, so that stored links are extracted again.
RULES_VERSION = 3

_LOADED_RELS = {
    *("stylesheet", "manifest", "preload", "modulepreload", "prefetch", "image_src"),
    *("icon", "mask-icon", "apple-touch-icon", "apple-touch-icon-precomposed"),
}
_NOTHING = Directives()
_RELATED_RELS = {"amphtml", "next", "prev"}
_SHARED_MEDIA = re.compile(
    r"(?:og|twitter):(?:image|video|audio)(?::url|:secure_url|:src)?|msapplication-tileimage"
)
_BACKGROUNDS = ("background", "data-bg", "data-background", "data-background-image")
_ELEMENTS = (
    "a[href],area[href],img,meta,link,script,style,source,video,audio,track,"
    "iframe,frame,embed,object,input[type=image],image,use"
)
_STYLED = ",".join(['[style*="("]', *(f"[{name}]" for name in _BACKGROUNDS)])


def read_page(
    root: Element, url: str, encoding: str, rules: ReadingRules, served: Directives = _NOTHING
) -> Reading:
    """Take from a document all that the archive stores.

    `served` is what the headers of the response say.
    """
    extraction = _Extraction(root, url, encoding, rules)
    extraction.add_elements(_ELEMENTS)
    extraction.add_backgrounds()
    extraction.add_directives(served)
    noindex = "noindex" in rules_in(root)
    return extraction.reading(template_of(root, url))._replace(noindex=noindex)


def read_metadata(root: Element, url: str) -> Metadata:
    extraction = _Extraction(root, url, "utf-8", ReadingRules())
    extraction.add_elements("meta,link[href]")
    return extraction.reading().meta


@lru_cache(maxsize=32_768)
def _kind_of_link(url: str) -> str | None:
    """What a link without other attributes is. Most pages share most of their links."""
    return None if is_protected_email(url) else "action" if is_action_link(url, {}) else "page"


class _Extraction:
    """What has been collected of one document so far."""

    def __init__(self, root: Element, url: str, encoding: str, rules: ReadingRules) -> None:
        self._root = root
        self._rules = rules
        self._base = base_of(root, url)
        self._resolver = LinkResolver(self._base, encoding, rules.drop_query)
        self._named: dict[str, str] = {}
        self._links: list[Link] = []
        self._actions: list[str] = []
        self._images: list[Image] = []
        self._resources: dict[str, None] = {}
        self._references: dict[Reference, None] = {}
        self._spellings: dict[str, str] = {}
        self._deferred: list[tuple[str, str]] = []
        here = self._resolver.link(url)
        self._url = here.url if here else url

    def add_elements(self, selector: str) -> None:
        for element in self._root.css(selector):
            tag, attributes = element.tag, element.attributes
            if tag == "a" or tag == "area":
                self._add_link(element, attributes)
            elif tag == "meta":
                self._add_meta(attributes)
            elif tag == "link":
                self._add_relation(attributes)
            elif tag == "style":
                self._add_css(element.text())
            elif tag == "script" and attributes.get("type") == "application/ld+json":
                self._add_resources(image_urls(element.text()))
            else:
                self._add_embedded(tag, attributes)

    def add_backgrounds(self) -> None:
        for element in self._root.css(_STYLED):
            attributes = element.attributes
            self._add_css(attributes.get("style") or "")
            for value in filter(None, map(attributes.get, _BACKGROUNDS)):
                self._add_resources(css_urls(value) or filter(FILE_NAME.fullmatch, [value]))
        if self._deferred:
            self._add_resources(deferred_urls(self._root, self._base, self._deferred))

    def add_directives(self, directives: Directives) -> None:
        for url in directives.canonicals:
            self._add_reference(url, Relation.CANONICAL)
        for _, url in directives.alternates:
            self._add_reference(url, Relation.HREFLANG)

    def reading(self, template: str | None = None) -> Reading:
        return Reading(
            metadata_of(self._root, self._named),
            tuple(self._links),
            tuple(self._images),
            tuple(self._resources),
            self._spellings,
            refresh_target(self._named.get("refresh", ""), self._base),
            (*self._references, *self._buttons()),
            template,
        )

    def _add_link(self, element: Element, attributes: Mapping[str, str | None]) -> None:
        address = self._resolver.link(attributes.get("href") or "")
        if address is None or not (kind := _kind_of_link(url := address.url)):
            return
        if address.request is not url:
            self._spellings.setdefault(url, address.request)
        self._links.append(make_link((url, address.fragment, link_text(element, attributes))))
        if is_action_link(url, attributes) if len(attributes) > 1 else kind == "action":
            self._actions.append(url)

    def _buttons(self) -> Iterator[Reference]:
        """Yield the URLs that only action links name.

        The links "Show" and "Delete" may share a URL, which is then a page.
        """
        if self._actions:
            links = Counter(link.url for link in self._links)
            for url, count in Counter(self._actions).items():
                if count == links[url] and url != self._url:
                    yield Reference(url, Relation.ACTION)

    def _add_meta(self, attributes: Mapping[str, str | None]) -> None:
        content = attributes.get("content") or ""
        if (attributes.get("http-equiv") or "").lower() == "refresh":
            self._named.setdefault("refresh", content)
        for key in ("name", "property"):
            name = (attributes.get(key) or "").strip().lower()
            if name == "robots":
                self._named["robots"] = f"{self._named.get('robots', '')}\n{content}"
            elif name and name not in ("refresh", "canonical", "alternate"):
                self._named.setdefault(name, content)
                if _SHARED_MEDIA.fullmatch(name):
                    self._add_resource(content)

    def _add_relation(self, attributes: Mapping[str, str | None]) -> None:
        self._add_resources(srcset_urls(attributes.get("imagesrcset") or ""))
        if "href" not in attributes:
            return
        href = attributes["href"] or ""
        relations = set((attributes.get("rel") or "").lower().split())
        for relation in relations & {"canonical", "alternate"}:
            self._named.setdefault(relation, urls.absolute(href, self._base) or href)
        if relations & _LOADED_RELS:
            self._add_resource(href)
        elif "canonical" in relations or ("alternate" in relations and attributes.get("hreflang")):
            # It is visited even where search engines ignore it, as in the body.
            if attributes.get("type") in (None, "", "text/html"):  # else it is a feed or a PDF
                is_canonical = "canonical" in relations
                self._add_reference(href, Relation.CANONICAL if is_canonical else Relation.HREFLANG)
        elif relations & _RELATED_RELS:
            self._add_reference(href, Relation.RELATED)

    def _add_embedded(self, tag: str | None, attributes: Mapping[str, str | None]) -> None:
        source = attributes.get("data" if tag == "object" else "src") or ""
        address = self._add_resource(source)
        for name, value in attributes.items():
            if value and name != "src":
                self._add_resources(urls_in_attribute(tag, name, value))
        if tag == "iframe" or tag == "frame":
            framed = self._resolver.link(attributes.get("data-src") or source)
            if framed and urls.host_of(framed.url) == urls.host_of(self._url):
                self._add_reference(framed.request, Relation.FRAME)
        if tag == "img" and self._rules.images:
            src = address.request if address else source.strip()
            lazy = (attributes.get("loading") or "").lower() == "lazy"
            self._images.append(
                Image(src, src, attributes.get("alt") or "", lazy, img_tag(attributes))
            )

    def _add_reference(self, reference: str, relation: Relation) -> None:
        address = self._resolver.link(reference)
        if address and address.url != self._url:
            self._references[Reference(self._url_of(address), relation)] = None

    def _add_css(self, css: str) -> None:
        loads = css_loads(css)
        self._add_resources(loads.urls)
        self._deferred += loads.deferred

    def _add_resources(self, references: Iterable[str]) -> None:
        for reference in references:
            self._add_resource(reference)

    def _add_resource(self, reference: str) -> Address | None:
        address = self._resolver.asset(reference) if reference.strip() else None
        if address:
            self._resources[self._url_of(address)] = None
        return address

    def _url_of(self, address: Address) -> str:
        if address.request is not address.url:
            self._spellings.setdefault(address.url, address.request)
        return address.url
