"""A stylesheet, script, image, document or robots.txt, as its history holds it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from nitpicker.domain import urls
from nitpicker.domain.archive.page import Answer, Snapshot, State, is_failure

# Larger files are compared by their headers, and longer texts by their digest alone.
LARGEST_DIGESTED = 10 * 1024 * 1024
LARGEST_TEXT = 2 * 1024 * 1024
BY_HEADERS = ""


class FileContent(NamedTuple):
    """What a file held. `digest` is BY_HEADERS if the bytes were not read."""

    digest: str
    size: int | None = None
    text: Snapshot | None = None


class File(NamedTuple):
    """One state of a file.

    `answer` is the one at the end of its redirects, and `content` the last good one. One that is
    `inherited` comes from an older format, which kept nothing but the answer. `loads` are the files
    that a stylesheet or a manifest names, as they are requested.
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


class FileLoads:
    """Which files load which others, through any number of files. It is made from `File.loads`."""

    def __init__(self, loads: Mapping[str, Sequence[str]]) -> None:
        self._children = {
            url: [address.url for address in map(urls.parse, requests) if address]
            for url, requests in loads.items()
        }
        self._parents = defaultdict(list)
        for parent, children in self._children.items():
            for child in children:
                self._parents[child].append(parent)

    def loaded_by(self, files: Iterable[str]) -> dict[str, str]:
        """Return all that they load, each with the file that names it."""
        return _reached(files, self._children)

    def loaders_of(self, url: str) -> list[str]:
        return list(_reached([url], self._parents))


def _reached(starts: Iterable[str], edges: Mapping[str, Sequence[str]]) -> dict[str, str]:
    waiting = [url for url in starts if url in edges]
    found: dict[str, str] = {}
    for source in waiting:
        for url in edges.get(source, ()):
            if url not in found:
                found[url] = source
                waiting.append(url)
    return found
