"""Scripts and stylesheets as lines that can be compared, even when they are minified."""

import re

_LONGEST_LINE = 200
_STATEMENT_END = re.compile(r"(?<=[;}])(?![;}])|(?<=,)(?=\\?\")")
_WORD = re.compile(r"[\w-]{6,}|\d+", re.ASCII)
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f-]{8,}")
_TURN = re.compile(r"(?=\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z])")
_SHORT_NAME = re.compile(
    r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|(?<![\w$.#-])[A-Za-z_$][\w$]?(?![\w$-])"""
)
_OPENING = 20  # characters


def is_minified(code: str) -> bool:
    return any(len(line) > _LONGEST_LINE for line in code.splitlines())


def code_lines(code: str, by_statement: bool = False) -> list[str]:
    """Its lines. Long ones are cut into statements, and with `by_statement` all are."""
    longest = 0 if by_statement else _LONGEST_LINE
    return [
        part
        for line in code.splitlines()
        for part in (_STATEMENT_END.split(line) if len(line) > longest else (line,))
        if part.strip()
    ]


def is_random(word: str) -> bool:
    """Whether it looks like a hash or a token, in which digits and letters take turns."""
    is_mixed = len(word) >= 6 and len(_TURN.findall(word)) >= max(2, len(word) / 5)
    return is_mixed or _HEX.fullmatch(word) is not None


def form_of(code: str) -> str:
    """The code without its numbers and random words. It serves only to pair two versions."""
    return _WORD.sub(lambda word: "0" if word[0].isdigit() or is_random(word[0]) else word[0], code)


def opening_of(code: str) -> str:
    """How a script begins, which tells it from a page's other scripts."""
    return "".join(form_of(code[: 10 * _OPENING]).split())[:_OPENING]


def without_short_names(line: str) -> str:
    """Drop the short names from a line of code.

    A minifier hands out its names anew whenever anything changes.
    """
    return _SHORT_NAME.sub(lambda found: found[1] or "_", line)
