"""The SEO rules that one document decides, and the facts that the others need."""

import json
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import TypedDict

from nitpicker.domain import urls
from nitpicker.domain.analysis.analyzer import Finding
from nitpicker.domain.analysis.built_in import NotedResult
from nitpicker.domain.analysis.rules import seo_rules as rules
from nitpicker.domain.analysis.rules.markup import (
    HEADINGS,
    attribute,
    display_width,
    marked_main,
    remove_code,
    shortened,
    signature,
    start_tag,
)
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.metadata import base_of, in_html, read_title
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.asset_names import without_cache_busters

# Less text than this is a stub or an application's empty shell, and those all look alike.
_NARROWEST_CONTENT = 100
_NAMING = ("alt", "aria-label", "aria-labelledby")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# React streams late parts of a page in hidden elements, and then swaps them for their placeholders.
_STREAMED = '[hidden][id^="S:"]'
_PLACEHOLDERS = 'template[id^="B:"] + h1,template[id^="B:"] + * h1'
_AROUND_JSON = re.compile(r"^\s*(?://\s*)?(?:<!--|<!\[CDATA\[)|(?://\s*)?(?:-->|\]\]>)\s*$")
_MAYBE_HIDDEN = f"body [hidden]:not({_STREAMED}),body [aria-hidden=true],body [style*=none i]"
_TITLE_PARTS = re.compile(r"[|｜]|\s[-–—·»]\s")
# All of a heading must say it, since an article may well be about such errors.
_NOT_FOUND = re.compile(
    r"(?:(?:sorry|oops|error|404)\W*){0,4}"
    r"(?:(?:(?:this|that|the) )?(?:page|file|product|article) (?:was |is )?)?"
    r"(?:not found|(?:could not|cannot|can.t|couldn.t) be found|(?:does not|doesn.t) exist)"
    r"\W*(?:404\W*)?|(?:error )?404(?: error| ?エラー)?"
    r"|(?:404\W*)?(?:申し訳\w+\W+)?(?:お探しの|指定された|ご指定の)?(?:ページ|記事|商品)[がは]"
    r"(?:見つかり|みつかり|存在し)ません(?:でした)?\W*",
    re.IGNORECASE,
)


class SeoFacts(TypedDict):
    """What the rules across pages need of one page.

    References are absolute where they can be. `content` is a digest of the main content.
    """

    noindex: bool
    canonicals: list[str]
    alternates: list[tuple[str, str]]  # hreflang and reference
    content: str | None


def read_page(url: str, root: Element) -> NotedResult:
    directives = in_html(root, base_of(root, url))
    findings = [*_of_language(root), *_of_structured_data(root)]
    for placeholder in root.css(_PLACEHOLDERS) if root.css(f"{_STREAMED} h1") else ():
        placeholder.decompose()
    remove_code(root)
    main, streamed = marked_main(root), root.css(_STREAMED)
    content = _digest([main, *streamed] if main else root.css("body") or [root])
    _remove_hidden(root)
    findings += (*_of_headings(root), *_of_images(root), *_of_error_words(root))
    facts = SeoFacts(
        noindex=directives.noindex,
        canonicals=list(directives.canonicals),
        alternates=[(language, href) for language, href in directives.alternates],
        content=content,
    )
    return NotedResult(findings=list(dict.fromkeys(findings)), facts=facts)


def _of_language(root: Element) -> Iterator[Finding]:
    if not (attribute(root, "lang") or attribute(root, "xml:lang")).strip():
        yield rules.MISSING_LANG.found(code=start_tag(root))


def _of_structured_data(root: Element) -> Iterator[Finding]:
    for script in root.css('script[type="application/ld+json" i]'):
        text = script.text().strip()
        text = text if text.startswith(("{", "[")) else _AROUND_JSON.sub("", text)
        try:
            json.loads(text or "null", strict=False, parse_int=str)
        except json.JSONDecodeError as error:
            near = one_line(text[max(0, error.pos - 60) : error.pos + 40])
            yield rules.INVALID_JSON_LD.found(code=near, cause=f"{error.msg}, line {error.lineno}")
        except RecursionError:
            yield rules.INVALID_JSON_LD.found(cause="it nests too deeply")


def _of_headings(root: Element) -> Iterator[Finding]:
    headings, main = root.css(HEADINGS), marked_main(root)
    # A sidebar or a footer has an outline of its own.
    outline = main.css(HEADINGS) if main else headings
    firsts = [heading for heading in headings if heading.tag == "h1"]
    if not firsts:
        yield rules.MISSING_H1.found()
    elif len(firsts) > 1:
        extra = _extra_h1s(firsts, outline if main else (), read_title(root))
        subject = " ".join(sorted(map(_signature, extra)))
        yield rules.MULTIPLE_H1.found(subject, _code(extra[0]), count=len(firsts))
    for heading in headings:
        if not (heading.text().strip() or any(map(_has_name, (heading, *heading.css("*"))))):
            yield rules.EMPTY_HEADING.found(_signature(heading), _code(heading), tag=heading.tag)
    is_in_order = not any(part.css(HEADINGS) for part in root.css(_STREAMED))
    for previous, heading in pairwise(outline if is_in_order else ()):
        if _level(heading) > _level(previous) + 1:
            yield rules.SKIPPED_HEADING_LEVEL.found(
                _signature(heading), _code(heading), tag=heading.tag, previous=previous.tag
            )


def _extra_h1s(firsts: list[Element], in_main: Sequence[Element], title: str) -> list[Element]:
    """Return the `h1` elements besides the page's own.

    The page's own is the first of its main content, or the one that its title opens with.
    """
    own = next((_code(heading) for heading in in_main if heading.tag == "h1"), None)

    def is_own(heading: Element) -> bool:
        text = one_line(heading.text())
        return _code(heading) == own if own else bool(text) and one_line(title).startswith(text)

    at = next((index for index, heading in enumerate(firsts) if is_own(heading)), 0)
    return firsts[:at] + firsts[at + 1 :]


def _of_images(root: Element) -> Iterator[Finding]:
    for image in root.css("img:not([alt])"):
        if not (attribute(image, "role") in ("presentation", "none") or _has_name(image)):
            source = attribute(image, "data-src") or attribute(image, "src")
            # A template's relative path begins with other steps on each level.
            subject = shortened(without_cache_busters(source).lstrip("./"))
            shown = shortened(urls.readable(source), 100)
            yield rules.MISSING_ALT.found(subject, start_tag(image), source=shown)


def _of_error_words(root: Element) -> Iterator[Finding]:
    texts = (*_TITLE_PARTS.split(read_title(root)), *(h1.text() for h1 in root.css("h1")))
    if said := next(filter(_NOT_FOUND.fullmatch, (one_line(text[:200]) for text in texts)), None):
        yield rules.SOFT_404.found(text=said)


def _remove_hidden(root: Element) -> None:
    """Take hidden elements out of the document.

    A page that hides its whole body shows it with a script.
    """
    for element in reversed(root.css(_MAYBE_HIDDEN)):
        attributes = element.attributes
        is_marked = "hidden" in attributes or attributes.get("aria-hidden") == "true"
        if is_marked or _NOT_DISPLAYED.search(attributes.get("style") or ""):
            element.decompose()


def _has_name(element: Element) -> bool:
    return any(attribute(element, name).strip() for name in _NAMING)


def _level(heading: Element) -> int:
    return int((heading.tag or "")[1])


def _signature(heading: Element) -> str:
    """Return what a heading has in common with its like on other pages.

    A heading's id is often made from its text.
    """
    return signature(heading.tag, "", attribute(heading, "class"))


def _code(heading: Element) -> str:
    return f"{start_tag(heading)}{shortened(one_line(heading.text()), 80)}</{heading.tag}>"


def _digest(parts: Sequence[Element]) -> str | None:
    text = one_line(" ".join(part.text() for part in parts))
    if display_width(text[:_NARROWEST_CONTENT]) < _NARROWEST_CONTENT:
        return None
    # Two pages of a gallery differ only in their pictures.
    images = [
        attribute(image, "src").rpartition("/")[2] for part in parts for image in part.css("img")
    ]
    return sha256("\n".join((text, *images)).encode(errors="replace")).hexdigest()[:32]
