"""Scripts and stylesheets as lines that can be compared, even when they are minified."""

import re

_LONGEST_LINE = 200
_STATEMENT_END = re.compile(r"(?<=[;}])(?![;}])|(?<=,)(?=\\?\")")
_SECRET = re.compile(r"""((?:nonce|token|csrf)\w{0,20}\\?["']?\s?[:=]\s?\\?["'])[^"'\\]*""", re.I)
_HASHED_NAME = re.compile(r"[-.][\w-]{8,32}(?=\.(?:m?js|css)\b)", re.ASCII)
_WORD = re.compile(r"[\w-]{8,}", re.ASCII)
_ACCOUNT = re.compile(r"[A-Z]{1,4}-[A-Z\d-]+")  # such as G-4XK2P9 and UA-1234-1
_RANDOM = re.compile(
    r"\d{10}|\d{13}|(?=.*[a-f])[\da-f-]+|.*(?:\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]).*"
)


def code_lines(code: str) -> list[str]:
    return [
        part
        for line in code.splitlines()
        for part in (_STATEMENT_END.split(line) if len(line) > _LONGEST_LINE else (line,))
        if part.strip()
    ]


def without_secrets(code: str) -> str:
    """Blank out nonces, timestamps and build ids. An analytics account is none of these."""
    return _WORD.sub(_unless_random, _HASHED_NAME.sub("", _SECRET.sub(r"\1", code)))


def _unless_random(word: re.Match[str]) -> str:
    text = word[0]
    is_token = len(text) > 100 or (_RANDOM.fullmatch(text) and not _ACCOUNT.fullmatch(text))
    return "\0" if is_token else text
