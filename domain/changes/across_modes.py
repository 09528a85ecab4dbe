"""Compares a rendered page with a source. What scripts may have added is no change."""

from collections.abc import Sequence

from nitpicker.domain.archive.changes import Change
from nitpicker.domain.archive.page import Metadata
from nitpicker.domain.changes.content_comparison import compare_metadata
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.text.alignment import gaps

_LINES_AROUND = 50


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
