"""The atomic changes between two readings of a page."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from nitpicker.domain.archive.changes import PAIR_NAMES, URL_LISTS, Change, Noise, differing
from nitpicker.domain.archive.page import Metadata
from nitpicker.domain.changes.directives import compare_canonicals
from nitpicker.domain.changes.noise.patterns import noise_in, pairing_key
from nitpicker.domain.changes.pairing import Key, paired
from nitpicker.domain.changes.whole_items import WholeItem, whole_items
from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.extraction.content import Content, ContentPart
from nitpicker.domain.extraction.lists import ListItem, list_items
from nitpicker.domain.extraction.outline import HEADINGS, Block, Line
from nitpicker.domain.text.code import code_lines, form_of, is_minified, opening_of
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.asset_names import without_version

_NO_LETTERS = re.compile(r"[\W_]+")
_ORDERED = ("text", "links", "images")
_LINES_IN_A_CELL = 20
_LONGEST_LABEL = 80
_LONGEST_LEAD = 15  # bytes


def compare_content(old: Content, new: Content, rules: IgnoreRules) -> list[Change]:
    """Return the changes from one reading to the other.

    Noise that has been named is marked. Of the session ids in a list, one stands for all.
    """
    changes, has_token = [], set()
    for change in _ContentComparison(old, new, rules).changes():
        noise = noise_in(change, rules)
        if noise != Noise.TOKEN or change.field not in has_token:
            changes.append(change._replace(noise=noise) if noise else change)
        if noise == Noise.TOKEN:
            has_token.add(change.field)
    if old.ignored != new.ignored:
        changes.append(Change("text", old.ignored, new.ignored, noise=Noise.IGNORE_SELECTOR))
    return changes


def compare_metadata(old: Metadata, new: Metadata) -> list[Change]:
    return [] if old == new else differing(_tidy(old), _tidy(new))


class _ContentComparison:
    """Pairs the lines and the parts of two readings, and yields what differs."""

    def __init__(self, old: Content, new: Content, rules: IgnoreRules) -> None:
        self._old, self._new, self._rules = old, new, rules
        old_urls, new_urls = ([link.value[0] for link in _parts(s, "links")] for s in (old, new))
        self._whole = {} if old_urls == new_urls else whole_items(*self._items)
        self._around: dict[Block, WholeItem | None] = {}
        self._changed_links: dict[tuple[bool, int], str] = {}

    @cached_property
    def _items(self) -> tuple[dict[Block, ListItem], dict[Block, ListItem]]:
        return list_items(self._old), list_items(self._new)

    def changes(self) -> Iterator[Change]:
        old, new = self._old, self._new
        if len(old.canonicals) > 1 or len(new.canonicals) > 1:
            yield from compare_metadata(old.meta._replace(canonical=new.meta.canonical), new.meta)
            yield from compare_canonicals(old.canonicals, new.canonicals)
        else:
            yield from compare_metadata(old.meta, new.meta)
        parts = [change for field in PAIR_NAMES for change in self._of_parts(field)]
        yield from self._of_text()
        yield from parts
        yield from self._of_headings()

    def _of_parts(self, field: str) -> Iterator[Change]:
        old, new = _parts(self._old, field), _parts(self._new, field)
        if [part.value for part in old] == [part.value for part in new]:
            return
        anywhere: list[Key[ContentPart]] = [
            lambda part: part.value,
            lambda part: pairing_key(field, part.value, self._rules),
        ]
        nearby: list[Key[ContentPart]] = [lambda part: part.value[0]]
        is_code = PAIR_NAMES[field][1] == "code"
        if is_code:
            nearby.insert(0, lambda part: part.value[0] or opening_of(part.value[1]))
        if field in URL_LISTS:
            nearby += (
                lambda part: without_version(part.value[0]),
                lambda part: part.value[1] or None,
                lambda part: (part.block.region, bool(part.value[0])),
            )
        for before, after in self._paired(old, new, anywhere, nearby):
            change = self._change(field, before, after)
            if field == "links" and change.old != change.new:
                url = (after or before).value[0]
                self._changed_links |= {
                    (is_new, part.number): url
                    for is_new, part in ((False, before), (True, after))
                    if part
                }
            if is_code and change.old != change.new and not any(change.urls):
                yield from _differing_code(change)
            elif field == "formValues":  # one that came or went is told by its field
                yield from [change] * change.is_replacement
            elif change.old != change.new or field in _ORDERED:
                yield change

    def _of_text(self) -> Iterator[Change]:
        def labels(line: Line) -> str:
            """Return the label of a line's table row, if it has one.

            A cell that has the value of another row's cell has not moved.
            """
            start = line.block.start
            is_old = line in self._old.lines[start : start + _LINES_IN_A_CELL]
            is_cell = line.block.tag in ("td", "dd")
            return _label(line, self._old if is_old else self._new) if is_cell else ""

        anywhere: list[Key[Line]] = [
            lambda line: (line.text, labels(line)),
            lambda line: (pairing_key("text", line.text, self._rules), labels(line)),
        ]
        nearby: list[Key[Line]] = [
            lambda line: labels(line) and (line.block.region, labels(line)) or None,
            lambda line: (line.block.region, line.text[:8]),
            lambda line: (line.block.region, line.text[-8:]),
            lambda line: line.block.region,
        ]
        for before, after in self._paired(self._old.lines, self._new.lines, anywhere, nearby):
            change = self._change("text", before, after)
            label = _label(after or before, self._new if after else self._old)
            yield change._replace(
                label=label, about=change.about or self._link_behind(before, after)
            )

    def _of_headings(self) -> Iterator[Change]:
        """Find the lines that have kept their text and changed their level."""
        old, new = (
            {(line.text, line.block.tag) for line in side.lines if line.block.tag in HEADINGS}
            for side in (self._old, self._new)
        )
        if not (texts := {text for text, _ in old ^ new}):
            return
        before, after = (self._levels(side, texts) for side in (self._old, self._new))
        for text, levels in before.items():
            if len(levels) == len(after.get(text, ())):
                pairs = (
                    pair for pair in zip(levels, after[text], strict=True) if len(set(pair)) > 1
                )
                yield from (Change("headings", (text, was), (text, now)) for was, now in pairs)

    def _levels(self, content: Content, texts: set[str]) -> dict[str, list[str]]:
        levels: dict[str, list[str]] = {}
        for text, block, *_ in content.lines:
            if text in texts and not self._whole_around(block):
                levels.setdefault(text, []).append(block.tag if block.tag in HEADINGS else "text")
        return {text: sorted(found) for text, found in levels.items()}

    def _paired(
        self, old: Sequence[Any], new: Sequence[Any], *keys: Sequence[Key[Any]]
    ) -> Iterator[tuple[Any, Any]]:
        """What belongs to a whole item is paired with nothing."""
        if self._whole:
            yield from ((entry, None) for entry in old if self._whole_around(entry.block))
            yield from ((None, entry) for entry in new if self._whole_around(entry.block))
            old, new = ([e for e in side if not self._whole_around(e.block)] for side in (old, new))
        yield from paired(old, new, *keys)

    def _whole_around(self, block: Block) -> WholeItem | None:
        """The outermost item that came or went whole, and that holds this block."""
        if not (self._whole and block.parent):
            return None
        if block not in self._around:
            self._around[block] = self._whole_around(block.parent) or self._whole.get(block)
        return self._around[block]

    def _change(
        self, field: str, before: ContentPart | Line | None, after: ContentPart | Line | None
    ) -> Change:
        entry = after or before
        assert entry
        old, new, ancestry = before and before[0], after and after[0], entry.block.ancestry
        for depth, outer in enumerate(ancestry):
            if whole := self._whole.get(outer):
                region = ancestry[depth - 1].region if depth else ""
                return Change(field, old, new, "", region, _place(ancestry[:depth]), *whole)
        # What moves has no place of its own among its siblings.
        place = _place(ancestry) if old != new else ""
        return Change(field, old, new, "", entry.block.region, place)

    def _link_behind(self, before: Line | None, after: Line | None) -> str:
        """Return the link whose change is all, or nearly all, that happened to a line."""
        sides = ((True, after), (False, before))
        numbers = ((is_new, number) for is_new, line in sides if line for number in line.links)
        url = next(filter(None, map(self._changed_links.get, numbers)), "")
        old, new = (_NO_LETTERS.sub("", line.unlinked) if line else "" for _, line in sides)
        # A line that came or went whole may have a word before its link, as "Next:".
        is_labelled = not (before and after) and len((old or new).encode()) <= _LONGEST_LEAD
        return url if old == new or is_labelled else ""


def _parts(content: Content, field: str) -> list[ContentPart]:
    return content.parts.get(field, [])


def _place(ancestry: Sequence[Block]) -> str:
    return ".".join([str(block.ordinal) for block in ancestry])


def _label(line: Line, content: Content) -> str:
    """The first cell of its table row, or its term."""
    for block in reversed(line.block.ancestry):
        named_by = block.previous if block.tag == "dd" else block if block.tag == "tr" else None
        if named_by and named_by.start < named_by.end:
            first = content.lines[named_by.start]
            return "" if first is line else first.text[:_LONGEST_LABEL]
    return ""


def _differing_code(change: Change) -> Iterator[Change]:
    """Split a change of code by line.

    One change for each line that differs, so that a nonce does not take its neighbours along.
    """
    openings = {opening_of(code) for code in change.texts if code}
    change = change._replace(label=openings.pop() if len(openings) == 1 else "")
    if not change.is_replacement:
        yield change
        return
    by_statement = any(map(is_minified, change.texts))
    old, new = ([(one_line(line),) for line in code_lines(c, by_statement)] for c in change.texts)
    nearby: list[Key[tuple[str]]] = [lambda line: form_of(line[0]), lambda line: line[0][:8], len]
    lines = (
        (before and before[0], after and after[0]) for before, after in paired(old, new, [], nearby)
    )
    # Lines that only came, or only went, are one passage.
    for sides, found in groupby(lines, lambda pair: tuple(map(bool, pair))):
        pairs = list(found)
        if not all(sides):
            went, came = (" ".join(filter(None, side)) for side in zip(*pairs, strict=True))
            pairs = [(went, came)]
        for before, after in pairs:
            if before != after:
                yield change._replace(
                    old=("", before) if before else None, new=("", after) if after else None
                )


def _tidy(meta: Metadata) -> dict[str, Any]:
    fields = meta._asdict()
    return {name: one_line(v) if isinstance(v, str) else v for name, v in fields.items()}
