"""The SEO rules that one document decides, and the facts that the others need."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import TypedDict

from bs4 import BeautifulSoup, Tag

from nitpicker.domain import urls
from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import NotedResult, Rule
from nitpicker.domain.analysis.main_contents import marked_main
from nitpicker.domain.analysis.markup import (
    HEADINGS,
    attribute,
    base_url,
    display_width,
    elements,
    relations,
    shortened,
    start_tag,
    text_nodes,
)
from nitpicker.domain.excerpts import one_line

MISSING_LANG = Rule("missing-lang", Severity.WARNING)
MISSING_ALT = Rule("missing-alt", Severity.WARNING)
MISSING_H1 = Rule("missing-h1", Severity.WARNING)
EMPTY_HEADING = Rule("empty-heading", Severity.WARNING)
MULTIPLE_H1 = Rule("multiple-h1", Severity.INFO)
SKIPPED_HEADING_LEVEL = Rule("skipped-heading-level", Severity.INFO)

# Less text than this is a stub or an application's empty shell, and those all look alike.
_NARROWEST_CONTENT = 100
_NAMING = ("aria-label", "aria-labelledby")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)


class Facts(TypedDict):
    """References are absolute where they can be. `content` is a digest of the main content."""

    canonicals: list[str]
    alternates: list[tuple[str, str]]  # hreflang and reference
    content: str | None


def read_page(url: str, document: BeautifulSoup) -> NotedResult:
    tags = elements(document)
    findings = [*_of_language(document), *_of_headings(tags), *_of_images(tags)]
    base = base_url(tags, url)
    links = [
        (tag, urls.absolute(href := attribute(tag, "href"), base) or href)
        for tag in tags
        if tag.name == "link" and "href" in tag.attrs
    ]
    facts = Facts(
        canonicals=[href for tag, href in links if "canonical" in relations(tag)],
        # A feed or a PDF in another language is no version of the page.
        alternates=[
            (attribute(tag, "hreflang").strip(), href)
            for tag, href in links
            if "alternate" in relations(tag) and "hreflang" in tag.attrs
            if attribute(tag, "type") in ("", "text/html")
        ],
        content=_digest(marked_main(tags) or document.body or document),
    )
    return NotedResult(findings=list(dict.fromkeys(findings)), facts=facts)


def _of_language(document: BeautifulSoup) -> Iterator[Finding]:
    root = document.html
    if root and not (attribute(root, "lang") or attribute(root, "xml:lang")).strip():
        yield MISSING_LANG.found("The <html> element has no lang attribute", start_tag(root))


def _of_headings(tags: list[Tag]) -> Iterator[Finding]:
    headings = [tag for tag in tags if tag.name in HEADINGS and not _is_hidden(tag)]
    count = sum(tag.name == "h1" for tag in headings)
    if count == 0:
        yield MISSING_H1.found("The page has no <h1>")
    elif count > 1:
        yield MULTIPLE_H1.found(f"The page has {count} <h1> elements")
    for heading in headings:
        if not (heading.get_text().strip() or any(map(_has_name, (heading, *elements(heading))))):
            yield EMPTY_HEADING.found(f"An <{heading.name}> has no text", _code(heading))
    # A sidebar or a footer has an outline of its own.
    main = marked_main(tags)
    outline = [tag for tag in headings if main is None or any(p is main for p in tag.parents)]
    for previous, heading in zip(outline, outline[1:], strict=False):
        if HEADINGS.index(heading.name) > HEADINGS.index(previous.name) + 1:
            message = f"An <{heading.name}> follows an <{previous.name}>"
            yield SKIPPED_HEADING_LEVEL.found(message, _code(heading))


def _of_images(tags: list[Tag]) -> Iterator[Finding]:
    for tag in tags:
        if tag.name == "img" and "alt" not in tag.attrs:
            is_decoration = attribute(tag, "role") in ("presentation", "none")
            if not (is_decoration or _has_name(tag) or _is_hidden(tag)):
                source = shortened(urls.readable(attribute(tag, "src")), 100)
                yield MISSING_ALT.found(f"The image {source} has no alt attribute", start_tag(tag))


def _has_name(tag: Tag) -> bool:
    return any(attribute(tag, name).strip() for name in ("alt", *_NAMING))


def _is_hidden(tag: Tag) -> bool:
    return any(
        "hidden" in element.attrs
        or element.attrs.get("aria-hidden") == "true"
        or _NOT_DISPLAYED.search(attribute(element, "style"))
        for element in (tag, *tag.parents)
    )


def _code(heading: Tag) -> str:
    return f"{start_tag(heading)}{shortened(one_line(heading.get_text()), 80)}</{heading.name}>"


def _digest(content: Tag) -> str | None:
    text = one_line("".join(text_nodes(content)))
    if display_width(text[:_NARROWEST_CONTENT]) < _NARROWEST_CONTENT:
        return None
    # Two pages of a gallery differ only in their pictures.
    images = [
        attribute(tag, "src").rpartition("/")[2] for tag in elements(content) if tag.name == "img"
    ]
    return sha256(repr((text, images)).encode()).hexdigest()[:32]
