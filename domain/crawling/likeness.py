"""Whether two URLs show the same page, judged from a few copies of each."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from nitpicker.domain.archive.page import is_failure
from nitpicker.domain.extraction.content import Content
from nitpicker.domain.fetching.visits import Fetched, Outcome, OverLimit, Skipped
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.tokens import Parameter, stem_of

# A text that rotates among a few sayings can stay put by chance, but hardly this often.
_MOST_COPIES = 6
_WORD = re.compile(r"[A-Za-z0-9]+|\w")
_COMPARED = ("links", "images", "frames", "media", "structuredData", "scripts")
_LONGEST_NOTICE = 120
_HAS_NOTHING = re.compile(
    r"not found|be found|no such|no longer|unavailable|not available|sold out|out of stock"
    r"|(?:not|n.t) exist|no results|expired|discontinued|unknown|coming soon|\b404\b"
    r"|見つかり|存在しません|売り切れ|在庫切れ|完売|終了しました",
    re.IGNORECASE,
)


class AnswerKind(Enum):
    """What a request led to.

    Only a page is proof by itself. Many URLs may share each of the others.
    """

    PAGE = auto()
    NOTICE = auto()  # a page that seems to say that it has nothing to show
    ERROR = auto()
    REDIRECT = auto()
    NOT_REQUESTED = auto()
    NO_ANSWER = auto()


class PageCopy(NamedTuple):
    """What one request showed."""

    shown: AnswerKind
    title: str = ""
    features: frozenset[object] = frozenset()


def copy_of(
    url: str, end: str, outcome: Outcome, content: Content | None, tokens: Collection[Parameter]
) -> PageCopy:
    """Reduce an outcome to what copies are compared by.

    `end` is where its redirects have led. `tokens` are left out of its URLs and its code.
    """
    names = "|".join(re.escape(token.name) for token in tokens)
    values = "|".join(re.escape(token.value) for token in tokens)
    echo = re.compile(rf"(?:[?&;]|%3F|%26|\b)(?:(?:{names})(?:=|%3D)[\w%.!*-]*|(?:{values})\b)")
    is_elsewhere = _words(echo.sub("", stem_of(end))) != _words(echo.sub("", stem_of(url)))
    if is_elsewhere:
        return PageCopy(AnswerKind.REDIRECT, features=frozenset(_words(echo.sub("", end))))
    if isinstance(outcome, Skipped | OverLimit):
        return PageCopy(AnswerKind.NOT_REQUESTED)
    if not isinstance(outcome, Fetched) or is_failure(outcome.answer.status):
        return PageCopy(AnswerKind.NO_ANSWER)
    answer = outcome.answer
    if not answer.is_success:
        return PageCopy(AnswerKind.ERROR, features=frozenset([answer.status]))
    if content is None:
        digest = outcome.content and outcome.content.digest
        return PageCopy(
            AnswerKind.PAGE, "", frozenset([answer.content_type, digest or answer.content_length])
        )
    title = one_line(content.meta.title)
    notices = (line for line in (title, *content.text) if len(line) <= _LONGEST_NOTICE)
    shown = AnswerKind.NOTICE if any(map(_HAS_NOTHING.search, notices)) else AnswerKind.PAGE
    return PageCopy(shown, title, frozenset(_features(title, content, echo)))


def are_alike(one: Sequence[PageCopy], other: Sequence[PageCopy]) -> bool | None:
    """Whether two URLs show the same page.

    Pages differ by what all copies of one have and no copy of the other. None asks for more.
    """
    if (one[-1].shown in _READ) != (other[-1].shown in _READ):
        return False
    if one[-1].shown not in _READ and one[-1].shown is not other[-1].shown:
        return False
    if not (_peculiar(one, other) or _peculiar(other, one)):
        return True
    titles = [{copy.title for copy in copies} for copies in (one, other)]
    has_own_title = (
        len(one) > 2 and len(titles[0]) == len(titles[1]) == 1 and titles[0] != titles[1]
    )
    return False if has_own_title or len(one) >= _MOST_COPIES else None


_READ = (AnswerKind.PAGE, AnswerKind.NOTICE)


def _peculiar(one: Sequence[PageCopy], other: Sequence[PageCopy]) -> frozenset[object]:
    steady = frozenset.intersection(*(copy.features for copy in one))
    return steady.difference(*(copy.features for copy in other))


def _features(title: str, content: Content, echo: re.Pattern[str]) -> Iterator[object]:
    """Yield what a page is recognised by.

    Words and not lines, so that noise in a line does not hide the rest of it.
    """
    lines = [title, *content.text]
    words = _words(" ".join(lines))
    yield from (*lines, *words, *pairwise(words))
    yield from (("description", word) for word in _words(content.meta.description or ""))
    for field in _COMPARED:
        for part in content.parts.get(field, ()):
            yield from ((field, word) for word in _words(echo.sub("", " ".join(part.value))))


def _words(text: str) -> list[str]:
    return _WORD.findall(text)
