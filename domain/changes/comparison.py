"""What differs between two versions of a page."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from nitpicker.domain import urls
from nitpicker.domain.archive.changes import PAIR_NAMES, Change, Difference, differing
from nitpicker.domain.archive.page import Answer, Metadata, Page, Snapshot, Version
from nitpicker.domain.changes.common_parts import without_common_parts
from nitpicker.domain.changes.content_comparison import compare_content, compare_metadata
from nitpicker.domain.changes.directives import with_link_header
from nitpicker.domain.changes.replacement import seems_replaced
from nitpicker.domain.extraction.content import Content, ContentReader
from nitpicker.domain.fetching.headers import compression_of, security_headers
from nitpicker.domain.text.alignment import gaps
from nitpicker.domain.text.excerpts import one_line

# Two browsers, or a browser and a parser, may differ in these over one and the same page.
_MADE_BY_SCRIPTS = PAIR_NAMES.keys() - {"links", "images"}
_LONGEST_TEMPLATE = 100_000
_RELATIVE_URL = re.compile(r"""(?:href|src|action|data)\s*+=\s*+(?!["']?(?:/|https?://))""")
_LINES_AROUND = 50


def compare(old: Version, new: Version, reader: ContentReader) -> list[Change]:
    return with_answers(old.page, new.page, compare_snapshots(old, new, reader))


def with_answers(before: Page, after: Page, snapshots: Difference | None) -> list[Change]:
    """Add what differs in the responses to what differs in the snapshots, if both have one."""
    changes = compare_status(before, after)
    if before.answer is None or after.answer is None or after.is_external:
        return changes
    changes += differing(_served_as(before.answer), _served_as(after.answer))
    if before.answer.is_html and before.status == after.status and before.answer.headers:
        changes += _compare_security(before.answer, after.answer)
    in_html = _compare_unread(before, after) if snapshots is None else snapshots.changes
    return changes + with_link_header(before, after, in_html)


def compare_snapshots(
    old: Version, new: Version, reader: ContentReader, new_source: Snapshot | None = None
) -> Difference | None:
    """Return what differs between two snapshots.

    `new_source` is the HTML that a rendered `new` came from.
    """
    before, after = old.page, new.page
    if new_source and not before.trace.rendered:
        new = Version(after._replace(trace=after.trace._replace(rendered=False)), new_source)
    if old.snapshot == new.snapshot and old.snapshot and old.snapshot.size:
        return Difference()
    is_same_mode = before.trace.rendered == new.page.trace.rendered
    if not all(
        side.snapshot and side.page.answer and side.page.answer.is_html for side in (old, new)
    ):
        return None
    assert old.snapshot and new.snapshot
    if is_same_mode and before.trace.by_original == after.trace.by_original:
        return compare_html(
            old.snapshot.html(), new.snapshot.html(), after.url, after.trace.encoding, reader
        )
    # The original does not record the encoding that its links' queries were written in.
    old_content, new_content = (reader.read(side, after.trace.encoding) for side in (old, new))
    if old_content is None or new_content is None:
        return None
    if before.validators.digest and before.validators.digest == after.validators.digest:
        return Difference()
    source = new_content if before.trace.rendered else old_content
    if is_same_mode or "scripts" not in source.parts:
        found = compare_content(old_content, new_content, reader.rules)
        changes = [change for change in found if change.field not in _MADE_BY_SCRIPTS]
    elif source is new_content:
        changes = only_in_source(old_content, source)
    else:
        changes = [c._replace(old=c.new, new=c.old) for c in only_in_source(new_content, source)]
    return Difference(tuple(changes), seems_replaced(old_content, new_content))


def compare_html(old: str, new: str, url: str, encoding: str, reader: ContentReader) -> Difference:
    address = urls.parse(url)
    base = address.request if address else url
    old, new = without_common_parts(old, new)
    # What remains of a template is often the same on page after page.
    if len(old) + len(new) < _LONGEST_TEMPLATE and not _RELATIVE_URL.search((old + new).lower()):
        return _compare_template(old, new, urls.origin_of(base) + "/", encoding, reader)
    return _compare_sources(old, new, base, encoding, reader)


def _compare_sources(
    old: str, new: str, base: str, encoding: str, reader: ContentReader
) -> Difference:
    before, after = (reader.read_html(side, base, encoding) for side in (old, new))
    return Difference(
        tuple(compare_content(before, after, reader.rules)), seems_replaced(before, after)
    )


# A menu that marks the current page has a form for each of its entries.
_compare_template = lru_cache(maxsize=64)(_compare_sources)


def compare_status(before: Page, after: Page) -> list[Change]:
    """Compare the status and the redirect alone."""
    old, new = _status_of(before), _status_of(after)
    if before.redirect and after.redirect and None in (old["status"], new["status"]):
        old["status"] = new["status"]  # the original does not keep a hop's code
    return differing(old, new)


def compare_size(old: Answer, new: Answer) -> list[Change]:
    if None in (old.content_length, new.content_length) or (
        compression_of(old.headers) != compression_of(new.headers)
    ):
        return []
    return differing({"contentLength": old.content_length}, {"contentLength": new.content_length})


def _status_of(page: Page) -> dict[str, Any]:
    redirect = page.redirect
    return {
        "status": redirect.status if redirect and page.answer is None else page.status,
        "redirect": redirect.destination if redirect else None,
    }


def _served_as(answer: Answer) -> dict[str, Any]:
    return {
        "contentType": answer.content_type,
        "xRobotsTag": answer.headers.get("x-robots-tag"),
    }


def _compare_security(before: Answer, after: Answer) -> list[Change]:
    old, new = (
        {name: (name, value) for name, value in security_headers(answer.headers).items()}
        for answer in (before, after)
    )
    names = (name for name in old | new if old.get(name) != new.get(name))
    return [Change("headers", old.get(name), new.get(name)) for name in names]


def _compare_unread(before: Page, after: Page) -> list[Change]:
    """Compare two rows.

    Without two snapshots there is only the title, or a file's size, to go by.
    """
    assert before.answer and after.answer
    if not (before.answer.is_html or after.answer.is_html):
        return compare_size(before.answer, after.answer)
    old, new = before.meta.title or "", after.meta.title or ""
    if before.trace.by_original and not before.is_target:
        # The original leaves entities in these titles and reads them all as UTF-8.
        old = new if "\ufffd" in old else html.unescape(old)
    return differing({"title": one_line(old)}, {"title": one_line(new)})


def only_in_source(rendered: Content, source: Content) -> list[Change]:
    """Return the changes that lead from the rendered page to the source."""
    written = [mine or theirs for mine, theirs in zip(source.meta, rendered.meta, strict=True)]
    changes = compare_metadata(rendered.meta, Metadata._make(written))
    shown, lines = rendered.text, source.text
    is_shown = set(shown).__contains__
    for gap in gaps(shown, lines):
        for offset, line in enumerate(lines[gap.new]):
            at = min(gap.old.start + offset, gap.old.stop)
            around = shown[max(0, at - _LINES_AROUND) : at + _LINES_AROUND]
            if not is_shown(line) and not _is_within(line, around):
                changes.append(Change("text", None, line))
    urls = {link.value[0] for link in rendered.parts.get("links", ())}
    links = (link.value for link in source.parts.get("links", ()) if link.value[0] not in urls)
    return changes + [Change("links", None, link) for link in links if link[0].startswith("http")]


def _is_within(line: str, others: Sequence[str]) -> bool:
    """Whether one of them is `line` with something put in, such as a year or a count."""
    longer = (iter(other) for other in others if len(other) > len(line))
    return any(all(character in remaining for character in line) for remaining in longer)
