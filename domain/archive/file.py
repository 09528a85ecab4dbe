"""A stylesheet, script, image, document or robots.txt, as its history holds it."""

from collections.abc import Sequence
from typing import NamedTuple

from nitpicker.domain.archive.page import Answer, Snapshot, State, is_failure

# Larger files are compared by their headers, and longer texts by their digest alone.
LARGEST_DIGESTED = 10 * 1024 * 1024
LARGEST_TEXT = 2 * 1024 * 1024
BY_HEADERS = ""


class FileContent(NamedTuple):
    """`digest` is BY_HEADERS if the bytes were not read."""

    digest: str
    size: int | None = None
    text: Snapshot | None = None


class File(NamedTuple):
    """`answer` is the one at the end of its redirects, and `content` the last good one.

    One that is `inherited` comes from an older format, which kept nothing but the answer.
    `loads` are the files that a stylesheet or a manifest names, as they are requested.
    """

    url: str
    answer: Answer
    content: FileContent | None = None
    redirect: str | None = None
    redirect_status: int | None = None
    error: str | None = None
    inherited: bool = False
    loads: Sequence[str] = ()

    @property
    def state(self) -> State:
        if is_failure(self.answer.status):
            return State.FAILED
        if self.answer.status in (404, 410):
            return State.GONE
        return State.REDIRECTING if self.redirect else State.PRESENT

    @property
    def digest(self) -> str | None:
        return self.content and self.content.digest
