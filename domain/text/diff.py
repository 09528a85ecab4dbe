"""Differences between two texts, marked word by word and, in Japanese, character by character."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from nitpicker.domain.text.alignment import gaps

_TOKEN = re.compile(r"[0-9A-Za-zÀ-ɏͰ-ӿ_]+|\s+|.", re.DOTALL)
_LEAST_LIKENESS = 0.4


class Span(NamedTuple):
    """A piece of a line, which has changed or has not."""

    text: str
    changed: bool


class DiffLine(NamedTuple):
    """One line of a diff.

    `sign` is "-" for an old line, "+" for a new one, " " for context and "@" for a gap.
    """

    sign: Literal["-", "+", " ", "@"]
    spans: tuple[Span, ...] = ()

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def words_of(text: str) -> list[str]:
    """Split a text into words.

    The white space is among them, so that they join up to the text again.
    """
    return _TOKEN.findall(text)


def diff_lines(old: Sequence[str], new: Sequence[str], context: int = 1) -> list[DiffLine]:
    lines: list[DiffLine] = []
    at = 0
    for gap in gaps(old, new):
        same = old[at : gap.old.start]
        if not lines:
            lines += _unchanged(same[max(0, len(same) - context) :])
        elif len(same) > 2 * context:
            lines += (
                *_unchanged(same[:context]),
                DiffLine("@"),
                *_unchanged(same[len(same) - context :]),
            )
        else:
            lines += _unchanged(same)
        lines += _replaced(old[gap.old], new[gap.new])
        at = gap.old.stop
    return lines and lines + _unchanged(old[at : at + context])


def _unchanged(lines: Sequence[str]) -> list[DiffLine]:
    return [DiffLine(" ", (Span(line, False),)) for line in lines]


def _replaced(old: Sequence[str], new: Sequence[str]) -> Iterator[DiffLine]:
    marked = [_marked(before or "", after or "") for before, after in zip_longest(old, new)]
    yield from (DiffLine("-", spans) for spans, _ in marked[: len(old)])
    yield from (DiffLine("+", spans) for _, spans in marked[: len(new)])


def _marked(old: str, new: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    before, after = words_of(old), words_of(new)
    found = gaps(before, after)
    same = zip(
        (0, *(gap.old.stop for gap in found)),
        (*(gap.old.start for gap in found), None),
        strict=True,
    )
    kept = sum(len("".join(before[start:stop]).strip()) for start, stop in same)
    if 2 * kept < _LEAST_LIKENESS * (len(old) + len(new)) or not (old and new):
        return (Span(old, True),), (Span(new, True),)
    old_spans = tuple(_spans(before, [gap.old for gap in found]))
    return old_spans, tuple(_spans(after, [gap.new for gap in found]))


def _spans(words: list[str], changed: list[slice]) -> Iterator[Span]:
    at = 0
    for part in (*changed, slice(len(words), len(words))):
        pieces = (Span("".join(words[at : part.start]), False), Span("".join(words[part]), True))
        yield from (span for span in pieces if span.text)
        at = part.stop
