"""Groups pages by their structure, so that a few of them can stand for a whole site."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain, zip_longest
from typing import TypeVar
from zlib import crc32

from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.urls import origin_of, path_of

Item = TypeVar("Item")

# What a template lays out. Paragraphs, lists, tables and pictures are what an author fills in.
_CONTAINERS = "body,main,article,form,body>div,main>div,main>section,main>nav"
_FIRST_WORD = re.compile(r"[A-Za-z]*")
_PLAIN_NAME = re.compile(r"(?:[a-z]+[-_]+)+([a-z]+)")


def template_of(root: Element, url: str) -> str:
    """A key that pages share if they have the same containers, however many of each."""
    kinds: set[str] = set()
    for element in root.css(_CONTAINERS):
        tag, attributes = element.tag, element.attributes
        names = attributes.get("class") or attributes.get("id") or ""
        if tag == "body":  # all of its classes say what kind of page this is
            kinds.update(_steady(name, url) for name in names.split())
        else:  # the later ones tell of its content, as in `post tag-green`
            kinds.add(f"{tag}.{_words(names)[0]}")
    return f"{crc32(' '.join(sorted(kinds)).encode()):08x}"


def _steady(name: str, url: str) -> str:
    """Keep `template-blog` whole, but not what names one page, as `postid-12` or `page-about`."""
    first, last = _words(name)
    return name if last and last not in url else first


@lru_cache(maxsize=1024)
def _words(name: str) -> tuple[str, str | None]:
    """The first word, and the last one if the name is made of plain words."""
    first, plain = _FIRST_WORD.match(name.lstrip()), _PLAIN_NAME.fullmatch(name)
    return first[0] if first else "", plain and plain[1]


def by_template(templates: Mapping[str, str | None]) -> list[list[str]]:
    """Group URLs, given each one's key. The commonest template comes first."""
    groups = defaultdict(list)
    for url in sorted(templates):
        groups[templates[url] or _place_of(url)].append(url)
    return sorted(groups.values(), key=len, reverse=True)


def sample_by_template(
    templates: Mapping[str, str | None], most: int, turn: int = 0, each: int | None = None
) -> list[str]:
    """Choose `most` pages: one of each template, commonest first, then a second one, and so on.

    No template gives more than `each`. The same `turn` gives the same pages. The next turn goes on
    to each template's next pages, and to the rare templates for which there was no room.
    """
    groups = by_template(templates)
    if len(groups) > most:
        common = most // 2
        groups = groups[:common] + _window(groups[common:], most - common, turn)
    places = zip_longest(*([n] * len(group[:each]) for n, group in enumerate(groups)))
    order = [n for n in chain.from_iterable(places) if n is not None][:most]
    chosen = [iter(_window(group, order.count(n), turn)) for n, group in enumerate(groups)]
    return [next(chosen[n]) for n in order]


def _window(items: list[Item], size: int, turn: int) -> list[Item]:
    return [items[(turn * size + n) % len(items)] for n in range(size)]


def _place_of(url: str) -> str:
    """Return a stand-in for the key of a page that was read before keys were stored."""
    folders = path_of(url).strip("/").split("/")[:-1]
    return f"{origin_of(url)} {folders[:1]} {len(folders)} {'?' in url}"
