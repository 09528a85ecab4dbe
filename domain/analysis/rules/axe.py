"""What axe's results mean here, and which stylesheets a page needs for them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nitpicker.domain import urls
from nitpicker.domain.analysis.analyzer import Cell, Finding, Severity
from nitpicker.domain.analysis.built_in import NotedResult
from nitpicker.domain.analysis.rules.markup import shortened, signature
from nitpicker.domain.archive.page import Resource
from nitpicker.domain.extraction.css import css_imports
from nitpicker.domain.urls.asset_names import without_cache_busters

COLUMNS = {"axe": "axe"}
# Without a page's real styles these would judge the browser's defaults.
RULES_ON_STYLE = ("color-contrast", "link-in-text-block", "scrollable-region-focusable")

_FONT_HOSTS = ("fonts.googleapis.com", "fonts.bunny.net", "use.typekit.net")
_ELEMENTS_SHOWN = 10
_START_TAG = re.compile(r"""<([\w-]+)((?:[^>"]|"[^"]*")*)>""")
_ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]++)="([^"]*)"')
_RULE = re.compile(r'\{id:"([a-z0-9-]+)",impact:')


def release_of(script: str) -> str:
    banner = re.search(r"axe v([\d.]+)", script)
    return banner[1] if banner else "of unknown version"


def is_stylesheet(resource: Resource) -> bool:
    """Only one that the crawl was allowed to request counts."""
    answer = resource.answer
    return answer is not None and answer.content_type == "text/css" and not resource.is_external


def imports_of(css: bytes, url: str) -> Iterator[str]:
    for reference in css_imports(css.decode(errors="replace")):
        if address := urls.parse(reference, url):
            yield address.url


def rules_of(script: str) -> list[str]:
    return _RULE.findall(script)


def shapes_the_page(stylesheet_url: str) -> bool:
    return urls.host_of(stylesheet_url) not in _FONT_HOSTS


def page_result(violations: Sequence[Mapping[str, Any]], missing: Sequence[str]) -> NotedResult:
    """`violations` are axe's own. The facts are the stylesheets that the page went without."""
    note = "the stored HTML with its stylesheets, without scripts"
    if missing:
        note = f"the stored HTML without scripts or {', '.join(missing)}; colours are not judged"
    return NotedResult(
        findings=[_finding(violation) for violation in violations],
        cells={"axe": Cell(len(violations), f"Ran against {note}")},
        facts=list(missing),
        parts=[
            replace(_finding(violation), code=element, subject=subject)
            for violation in violations
            for subject, element in {subject_of(e): e for e in violation["elements"][::-1]}.items()
        ],
    )


def remarks(
    release: str, missing_by_page: Mapping[str, Sequence[str]], lacking_language: str | None
) -> list[str]:
    said = [f"axe-core {release} ran on the stored HTML and the live stylesheets, without scripts"]
    if lacking_language:
        said.append(
            f"its messages are in English; for {lacking_language}, "
            "give --axe-lang the path of one of axe-core's locale files"
        )
    if lacking := [missing[0] for missing in missing_by_page.values() if missing]:
        said.append(
            f"colours are not judged on {len(lacking):,} of {len(missing_by_page):,} pages, "
            f"for want of a stylesheet such as {urls.readable(lacking[0])}"
        )
    return said


def subject_of(html: str) -> str:
    """Elements of one make have one fix, unless each stands for a file or a field of its own."""
    tag = _START_TAG.match(html)
    if tag is None:
        return shortened(html)
    name, attributes = tag[1], dict(_ATTRIBUTE.findall(tag[2]))
    if name in ("html", "body"):
        return name
    own = without_cache_busters(attributes.get("src", "")).lstrip("./") or attributes.get(
        "name", ""
    )
    return shortened(signature(name, attributes.get("id", ""), attributes.get("class", "")) + own)


def _finding(violation: Mapping[str, Any]) -> Finding:
    elements = violation["elements"]
    shown = elements[:_ELEMENTS_SHOWN]
    if len(elements) > len(shown):
        shown.append(f"<!-- and {len(elements) - len(shown):,} more -->")
    return Finding(
        rule=violation["id"],
        severity=Severity(violation["impact"] or Severity.MINOR),
        message=f"{violation['help']} ({violation['helpUrl']})",
        code="\n".join(shown),
    )
