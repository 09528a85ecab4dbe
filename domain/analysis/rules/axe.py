"""What axe's results mean here, and which stylesheets a page needs for them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.analysis.analyzer import Cell, Finding, Severity
from nitpicker.domain.analysis.built_in import NotedResult
from nitpicker.domain.analysis.rules.markup import shortened, signature
from nitpicker.domain.archive.page import Resource
from nitpicker.domain.extraction.css import css_imports
from nitpicker.domain.urls.asset_names import without_cache_busters

AXE = "axe"
COLUMNS = {AXE: AXE}
# Without a page's real styles these would judge the browser's defaults.
RULES_ON_STYLE = ("color-contrast", "link-in-text-block", "scrollable-region-focusable")

_FONT_HOSTS = ("fonts.googleapis.com", "fonts.bunny.net", "use.typekit.net")
_ELEMENTS_SHOWN = 10
_START_TAG = re.compile(r"""<([\w-]+)((?:[^>"]|"[^"]*")*)>""")
_ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]++)="([^"]*)"')
_RULE = re.compile(r'\{id:"([a-z0-9-]+)",impact:')


class AxeFault(NamedTuple):
    """One element that breaks one rule. `element` is its number in document order."""

    rule: str
    impact: str
    message: str
    element: int
    html: str


class Audit(NamedTuple):
    """What axe found on a page of `size` elements, and the stylesheets that it went without.

    `layout_bound` pairs each element whose verdict depends on the layout with the nearest
    ancestor that holds all that it depends on.
    """

    faults: Sequence[AxeFault]
    missing: Sequence[str]
    layout_bound: Sequence[tuple[int, int]] = ()
    size: int = 0

    @classmethod
    def decode(cls, record: bytes) -> "Audit":
        faults, *rest = json.loads(record)
        return cls([AxeFault(*fault) for fault in faults], *rest)


def release_of(script: str) -> str:
    banner = re.search(r"axe v([\d.]+)", script)
    return banner[1] if banner else "of unknown version"


def is_stylesheet(resource: Resource) -> bool:
    """Whether a resource is a stylesheet that axe may have.

    Only one that the crawl was allowed to request counts.
    """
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


def page_result(audit: Audit) -> NotedResult:
    """Turn axe's answer into a page's result.

    Return one finding for each broken rule. The facts are the missing stylesheets.
    """
    rule, missing = attrgetter("rule"), audit.missing
    by_rule = [list(faults) for _, faults in groupby(sorted(audit.faults, key=rule), rule)]
    note = "the stored HTML with its stylesheets, without scripts"
    if missing:
        note = f"the stored HTML without scripts or {', '.join(missing)}; colours are not judged"
    return NotedResult(
        findings=[_finding(faults) for faults in by_rule],
        cells={AXE: Cell(len(by_rule), f"Ran against {note}")},
        facts=list(missing),
        parts=[
            replace(_finding(faults), code=html, subject=subject)
            for faults in by_rule
            for subject, html in {subject_of(one.html): one.html for one in faults[::-1]}.items()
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
    """Return what groups an element's faults into a finding.

    Elements of one make have one fix, unless each stands for a file or a field of its own.
    """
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


def _finding(faults: Sequence[AxeFault]) -> Finding:
    shown = [fault.html for fault in faults[:_ELEMENTS_SHOWN]]
    if len(faults) > len(shown):
        shown.append(f"<!-- and {len(faults) - len(shown):,} more -->")
    rule, impact, message, *_ = faults[0]
    return Finding(
        rule=rule,
        severity=Severity(impact or Severity.MINOR),
        message=message,
        code="\n".join(shown),
    )
