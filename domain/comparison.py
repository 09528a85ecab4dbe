"""What differs between two versions of a page: the `changes` of an event."""

import html
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any, TypeVar

from nitpicker.domain.content import Content, ContentReader
from nitpicker.domain.events import Changes
from nitpicker.domain.excerpts import excerpts
from nitpicker.domain.headers import compression_of
from nitpicker.domain.noise import stable_url
from nitpicker.domain.page import Answer, Metadata, Page, Snapshot, Version

_EXCERPT_LENGTH = 300
# Matching is quadratic at worst. Beyond this, lines that are very common are not anchors.
_EXACT_MATCH_ITEMS = 2000

Item = TypeVar("Item", str, tuple[str, str])


def compare(
    old: Version, new: Version, reader: ContentReader, new_source: Snapshot | None = None
) -> Changes:
    """`new_source` is the HTML that a rendered `new` came from."""
    before, after = old.page, new.page
    changes = compare_status(before, after)
    if before.answer is None or after.answer is None or after.is_external:
        return changes
    changes |= _differing(_served_as(before.answer), _served_as(after.answer))
    if new_source and not before.trace.rendered:
        new = Version(after._replace(trace=after.trace._replace(rendered=False)), new_source)
    if old.snapshot == new.snapshot and old.snapshot and old.snapshot.size:
        return changes
    # The original does not record the encoding that its links' queries were written in.
    old_content = reader.read(old, after.trace.encoding if before.trace.by_original else None)
    new_content = reader.read(new)
    if old_content is None or new_content is None:
        return changes | _compare_unread(before, after)
    if before.trace.rendered == new.page.trace.rendered:
        return changes | _compare_content(old_content, new_content)
    if before.validators.digest and before.validators.digest == after.validators.digest:
        return changes
    return changes | _compare_across_modes(old_content, new_content, before.trace.rendered)


def compare_status(before: Page, after: Page) -> Changes:
    """Compare the status and the redirect alone."""
    old, new = _status_of(before), _status_of(after)
    if before.redirect and before.redirect.status is None and after.redirect:
        old["status"] = new["status"]  # the original does not keep a hop's code
    return _differing(old, new)


def removed_and_added(old: Sequence[Item], new: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    removed: list[Item] = []
    added: list[Item] = []
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _EXACT_MATCH_ITEMS)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if action != "equal":
            removed += old[old_start:old_end]
            added += new[new_start:new_end]
    return removed, added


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


def _compare_unread(before: Page, after: Page) -> Changes:
    """Without two snapshots there is only the title, or a file's size, to go by."""
    assert before.answer and after.answer
    old, new = before.answer, after.answer
    if old.is_html or new.is_html:
        old_title, new_title = before.meta.title or "", after.meta.title or ""
        if before.trace.by_original and not before.is_target:
            # The original leaves entities in these titles and reads them all as UTF-8.
            old_title = new_title if "\ufffd" in old_title else html.unescape(old_title)
        return _differing({"title": _tidy(old_title)}, {"title": _tidy(new_title)})
    if None in (old.content_length, new.content_length) or (
        compression_of(old.headers) != compression_of(new.headers)
    ):
        return {}
    return _differing({"contentLength": old.content_length}, {"contentLength": new.content_length})


def _compare_content(old: Content, new: Content) -> Changes:
    changes = _differing(_fields(old.meta), _fields(new.meta))
    if old.text != new.text:
        changes["text"] = _excerpts(*removed_and_added(old.text, new.text))
    if old.links != new.links:
        changes["links"] = _objects("text", removed_and_added(old.links, new.links))
    if old.images != new.images:
        changes["images"] = _objects("alt", removed_and_added(old.images, new.images))
    return changes


def _compare_across_modes(old: Content, new: Content, old_is_rendered: bool) -> Changes:
    """Compare a rendered page with a source. What scripts may have added is no change."""
    rendered, source = (old, new) if old_is_rendered else (new, old)
    if not source.has_scripts:
        return _compare_content(old, new)
    rendered_text = set(rendered.text)
    rendered_urls = {url for url, _ in rendered.links}
    lines = [
        line
        for line in source.text
        if line not in rendered_text and not any(_is_within(line, other) for other in rendered.text)
    ]
    links = [link for link in source.links if link[0] not in rendered_urls]
    written = [mine or theirs for mine, theirs in zip(source.meta, rendered.meta, strict=True)]
    only_in_source = Content(Metadata._make(written), tuple(lines), tuple(links), (), True)
    nothing = Content(rendered.meta, (), (), (), True)
    pair = (nothing, only_in_source) if old_is_rendered else (only_in_source, nothing)
    return _compare_content(*pair)


def _is_within(line: str, other: str) -> bool:
    """Whether `other` is `line` with something put in, such as a year or a count."""
    remaining = iter(other)
    return len(line) < len(other) and all(character in remaining for character in line)


def _fields(meta: Metadata) -> dict[str, Any]:
    fields = {name: _tidy(value) for name, value in meta._asdict().items()}
    return fields | {"og_image": stable_url(fields["og_image"], asset=True)}


def _tidy(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


def _differing(old: dict[str, Any], new: dict[str, Any]) -> Changes:
    return {name: [old[name], new[name]] for name in old if old[name] != new[name]}


def _objects(label: str, sides: Iterable[list[tuple[str, str]]]) -> list[Any]:
    return [[{"url": url, label: text} for url, text in side] for side in sides]


def _excerpts(removed: list[str], added: list[str]) -> list[Any]:
    """The whole is in the snapshots."""
    return excerpts("\n".join(removed), "\n".join(added), _EXCERPT_LENGTH)
