"""Differences between two texts, marked word by word and, in Japanese, character by character."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

_TOKEN = re.compile(r"[0-9A-Za-zÀ-ɏͰ-ӿ_]+|\s+|.", re.DOTALL)
_LEAST_LIKENESS = 0.4
_MOST_TOKENS = 3000  # matching is quadratic


class Span(NamedTuple):
    text: str
    changed: bool


class DiffLine(NamedTuple):
    """`sign` is "-" for an old line, "+" for a new one, " " for context and "@" for a gap."""

    sign: Literal["-", "+", " ", "@"]
    spans: tuple[Span, ...] = ()

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def diff_lines(old: Sequence[str], new: Sequence[str], context: int = 1) -> list[DiffLine]:
    lines: list[DiffLine] = []
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(context):
        if lines:
            lines.append(DiffLine("@"))
        for action, old_start, old_end, new_start, new_end in hunk:
            before, after = old[old_start:old_end], new[new_start:new_end]
            if action == "equal":
                lines += [DiffLine(" ", (Span(line, False),)) for line in before]
            else:
                lines += _replaced(before, after)
    return lines


def _replaced(old: Sequence[str], new: Sequence[str]) -> Iterator[DiffLine]:
    marked = [_marked(before or "", after or "") for before, after in zip_longest(old, new)]
    yield from (DiffLine("-", spans) for spans, _ in marked[: len(old)])
    yield from (DiffLine("+", spans) for _, spans in marked[: len(new)])


def _marked(old: str, new: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    matcher = SequenceMatcher(lambda token: token.isspace(), before, after, autojunk=False)
    if len(before) + len(after) > _MOST_TOKENS or matcher.ratio() < _LEAST_LIKENESS:
        return (Span(old, True),), (Span(new, True),)
    steps = matcher.get_opcodes()
    return (
        tuple(Span("".join(before[i:j]), step != "equal") for step, i, j, _, _ in steps if i < j),
        tuple(Span("".join(after[i:j]), step != "equal") for step, _, _, i, j in steps if i < j),
    )
