"""Which URLs are fetched in full to test a server's 304 answers, and what their answers show."""

import re
from collections.abc import Callable, Collection, Mapping
from sys import intern

from nitpicker.domain.archive.page import Page, Validators
from nitpicker.domain.extraction.templates import sample_by_template
from nitpicker.domain.fetching import headers
from nitpicker.domain.fetching.headers import security_digests
from nitpicker.domain.fetching.trust import kind_of
from nitpicker.domain.text.alignment import gaps

_FEWEST = 12  # the room in each part of a sample, however small the site
_PAGES_FOR_ONE_MORE = 200
_OF_EACH_TEMPLATE = 3
_OF_EACH_KIND_OF_FILE = 2
_WORDS = re.compile(r"[\w+/-]+|\s+|.", re.DOTALL)


def sample_of_pages(
    policies: Mapping[str, str], templates: Mapping[str, str | None], turn: int
) -> list[str]:
    """Choose a few pages of each template, and one of each folder and each set of security headers.

    An edit follows a template, but a server's settings follow folders.
    """
    share = len(policies) // _PAGES_FOR_ONE_MORE
    keys = {url: templates[url] for url in policies}
    chosen = sample_by_template(keys, max(_FEWEST, share), turn, max(_OF_EACH_TEMPLATE, share))
    folders = {url: intern("/".join(_folders(url))) for url in keys}
    groupings: tuple[Callable[[str], str], ...] = (
        lambda url: "/".join(folders[url].split("/", 2)[:2]),
        folders.__getitem__,
        lambda url: f"{folders[url].partition('/')[0]} {policies[url]}",
    )
    for group_of in groupings:
        covered = set(map(group_of, chosen))
        others = {url: intern(key) for url in keys if (key := group_of(url)) not in covered}
        chosen += sample_by_template(others, _FEWEST, turn, each=1)
    return chosen


def sample_of_files(urls: Collection[str], turn: int) -> list[str]:
    groups = {url: f"{kind_of(url, is_page=False)} {_folders(url)[:2]}" for url in urls}
    return sample_by_template(groups, _FEWEST, turn, _OF_EACH_KIND_OF_FILE)


def policies_in(validators: Validators) -> str:
    """A page's security headers. The links that follow them are each page's own."""
    return intern((validators.security or "").partition("link=")[0])


def _folders(url: str) -> list[str]:
    """Its host, and then the folders that it lies in."""
    host, *names = url.partition("?")[0].rstrip("/").split("/")[2:]
    return [host, *names[:-1]]


def validators_in(version: Page, reading_key: str | None) -> Validators:
    """Return the validators of an earlier version, which keeps them only as headers."""
    received = version.answer.headers if version.answer else {}
    return Validators(
        headers.etag_of(received),
        headers.last_modified_of(received),
        reading_key=reading_key,
        robots_tag=received.get("x-robots-tag"),
        security=security_digests(received),
    )


def without_volatile(stored: str, now: str, again: Collection[str]) -> str:
    """Return `now`, with the stored words back wherever it differs from a fetch a moment later."""
    before, after = _WORDS.findall(stored), _WORDS.findall(now)
    volatile = [gap.old for text in again for gap in gaps(after, _WORDS.findall(text))]
    for old, new in reversed(gaps(before, after)):
        if any(span.start <= new.start and new.stop <= span.stop for span in volatile):
            after[new] = before[old]
    return "".join(after)
