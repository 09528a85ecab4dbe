"""The changes in a page's canonical URLs, and in the language versions that its headers name."""

from collections.abc import Sequence
from itertools import zip_longest

from nitpicker.domain import urls
from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.indexing import served_with
from nitpicker.domain.archive.page import Page


def compare_canonicals(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    went, came = (
        [url for url in dict.fromkeys(one) if url not in other]
        for one, other in ((old, set(new)), (new, set(old)))
    )
    return [Change("canonical", *pair) for pair in zip_longest(went, came, fillvalue="")]


def with_link_header(before: Page, after: Page, in_html: Sequence[Change]) -> list[Change]:
    """Add the `Link` header's changes. What only moved between it and the HTML is no change."""
    assert before.answer and after.answer
    old_headers, new_headers = before.answer.headers, after.answer.headers
    if not old_headers or old_headers.get("link") == new_headers.get("link"):
        return list(in_html)
    old, new = served_with(before), served_with(after)
    served = compare_canonicals(old.canonicals, new.canonicals)
    went, came = ({(_row(url), lang) for lang, url in side.alternates} for side in (old, new))
    served += (Change("hreflang", pair, None) for pair in sorted(went - came))
    served += (Change("hreflang", None, pair) for pair in sorted(came - went))
    told = {change[:3] for change in in_html}
    moved = told & {(change.field, change.new, change.old) for change in served}
    return [change for change in in_html if change[:3] not in moved] + [
        change
        for change in served
        if change[:3] not in told and (change.field, change.new, change.old) not in moved
    ]


def _row(url: str) -> str:
    address = urls.parse(url)
    return address.url if address else url
