"""Finds the list items that came or went whole, so that a shifted list is not read as edits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from nitpicker.domain.extraction.lists import ListItem
from nitpicker.domain.extraction.outline import Block

_DIGITS = re.compile(r"\d+")

Items = dict[Block, ListItem]


class WholeItem(NamedTuple):
    """A list item that came or went whole: its link, and where in the list it stood."""

    url: str
    edge: str


def whole_items(old: Items, new: Items) -> dict[Block, WholeItem]:
    """Return the outermost blocks of both sides that came or went with their link."""
    before, after = _lists(old), _lists(new)
    return dict((*_missing(before, after), *_missing(after, before)))


def _lists(items: Items) -> dict[str, list[ListItem]]:
    lists = defaultdict(list)
    for block, item in items.items():
        lists[block.region].append(item)
    return lists


def _missing(
    ours: dict[str, list[ListItem]], theirs: dict[str, list[ListItem]]
) -> Iterator[tuple[Block, WholeItem]]:
    for region, items in ours.items():
        others = theirs.get(region, [])
        urls, own_urls = ({item.url for item in side} for side in (others, items))
        if own_urls <= urls:
            continue
        texts, other_texts = _own_texts(items), _own_texts(others)
        known = set(other_texts) - {""}
        # Numbers are no sign of an edit where they are all that tells the items apart.
        are_numbered = len({_DIGITS.sub("", text) for text in texts}) < len(texts)
        lists: defaultdict[Block | None, list[tuple[ListItem, bool]]] = defaultdict(list)
        for index, (item, text) in enumerate(zip(items, texts, strict=True)):
            is_missing = item.url not in urls and text not in known
            if is_missing and len(others) == len(items) and not are_numbered:
                # The same entry with another link and another price has been edited.
                is_missing = (
                    _DIGITS.sub("", text) != _DIGITS.sub("", other_texts[index]) or not text
                )
            lists[item.block.parent].append((item, is_missing))
        for entries in lists.values():
            yield from _with_edges(entries)


def _own_texts(items: list[ListItem]) -> list[str]:
    """Each item's text, without the lines that its list repeats, such as "Read more"."""
    counts = Counter(line.text for item in items for line in item.lines)
    return [" ".join(line.text for line in item.lines if counts[line.text] == 1) for item in items]


def _with_edges(entries: list[tuple[ListItem, bool]]) -> Iterator[tuple[Block, WholeItem]]:
    flags = [is_missing for _, is_missing in entries]
    leading, trailing = (len(list(takewhile(bool, side))) for side in (flags, flags[::-1]))
    for index, (item, is_missing) in enumerate(entries):
        if is_missing:
            at_start, at_end = index < leading, index >= len(flags) - trailing
            edge = ("middle", "end", "start", "all")[2 * at_start + at_end]
            yield from ((block, WholeItem(item.url, edge)) for block in item.blocks)
