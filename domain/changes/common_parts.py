"""Empties the large elements that two sources share, so that comparing need not read them.

An emptied element keeps its place, so all else has the same regions as in the whole page.
"""

import re
from collections import Counter
from collections.abc import Iterator

from nitpicker.domain.text.alignment import Gap, gaps

_SMALLEST_PAGE = 4000
_SHARE_OF_THE_PAGE = 6  # a smaller element may be an item of a list, which its neighbours need
_TAG = re.compile(r"<(/?)(main|div|section|article|header|footer|aside|nav|table)\b[^<>]*>")
_HEAD, _MAIN = (re.compile(rf"<{tag}\b[^<>]*>") for tag in ("head", "main"))
_BASE = re.compile("<base", re.IGNORECASE)
_LANDMARKS = ("header", "footer", "aside", "nav")
_SMALLEST_LANDMARK = 1000
# Between these a tag is no tag, so none may begin inside a part and end outside it.
_RAW_EDGE = re.compile(r"<(/?)(!--|script|style|textarea|noscript)")
_LARGE_PAGE = 300_000
_ROW = re.compile(r"(?=<tr[\s>])")
_ROWS_AROUND = 3
_TABLE_EDGE = re.compile(r"</?t(?:able|head|body|foot)\b|-->", re.IGNORECASE)
_CLUE = 200  # characters by which an element is looked for

Span = tuple[int, int, int]  # where an element starts, where its content starts, and where it ends


def without_common_parts(old: str, new: str) -> tuple[str, str]:
    for find in (_head_and_main, _large_elements):  # the quick search goes first
        if min(len(old), len(new)) >= _SMALLEST_PAGE:
            old, new = _emptied(old, new, sorted(find(new)))
    return _without_common_rows(old, new) if len(new) > _LARGE_PAGE else (old, new)


def _without_common_rows(old: str, new: str) -> tuple[str, str]:
    """Drop the table rows that both sources share.

    Of a large table, only the rows near a difference stay.
    """
    before, after = _ROW.split(old), _ROW.split(new)
    at_old = at_new = 0
    for gap in (*gaps(before, after), Gap(slice(len(before), 0), slice(len(after), 0))):
        for n in range(_ROWS_AROUND, gap.old.start - at_old - _ROWS_AROUND):
            row = before[at_old + n]
            if not (_TABLE_EDGE.search(row) or _RAW_EDGE.search(row)):
                before[at_old + n] = after[at_new + n] = ""
        at_old, at_new = gap.old.stop, gap.new.stop
    return "".join(before), "".join(after)


def _emptied(old: str, new: str, spans: list[Span]) -> tuple[str, str]:
    kept_old, kept_new, at_old, at_new = [], [], 0, 0
    for start, inner, end in spans:
        element, clue = new[start:end], new[start : min(start + _CLUE, end)]
        found = old.find(clue, at_old) if start >= at_new else -1
        if found < 0 or not old.startswith(element, found):
            continue
        is_repeated = old.find(clue, found + len(element)) >= 0 or new.find(clue, end) >= 0
        if not is_repeated and _stands_alone(element):
            kept_old.append(old[at_old : found + inner - start])
            kept_new.append(new[at_new:inner])
            at_old, at_new = found + element.rindex("<"), start + element.rindex("<")
    return "".join(kept_old) + old[at_old:], "".join(kept_new) + new[at_new:]


def _stands_alone(element: str) -> bool:
    """Whether the rest of the page reads the same without its content."""
    if element.startswith("<head") and _BASE.search(element):
        return False
    edges = Counter(_RAW_EDGE.findall(element))
    edges["/", "!--"] = element.count("-->")
    return all(edges["", name] == edges["/", name] for _, name in list(edges))


def _head_and_main(html: str) -> Iterator[Span]:
    for opening, closing in ((_HEAD, "</head>"), (_MAIN, "</main>")):
        if (first := opening.search(html)) and (end := html.find(closing, first.end())) > 0:
            yield first.start(), first.end(), end + len(closing)


def _large_elements(html: str) -> Iterator[Span]:
    opened: list[re.Match[str]] = []
    for tag in _TAG.finditer(html):
        if not tag[1]:
            opened.append(tag)
        elif opened and opened[-1][2] == tag[2]:
            first = opened.pop()
            least = _SMALLEST_LANDMARK if tag[2] in _LANDMARKS else len(html) // _SHARE_OF_THE_PAGE
            is_in_a_list = tag[2] == "article" or any(outer[2] == "table" for outer in opened[-3:])
            if tag.end() - first.start() >= least and not is_in_a_list:
                yield first.start(), first.end(), tag.end()
        else:
            opened.clear()  # what the browser makes of a stray end tag is not ours to guess
