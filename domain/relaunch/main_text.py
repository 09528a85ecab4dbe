"""What a page says, apart from the menus and other parts that its site puts on every page."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from operator import add
from typing import NamedTuple
from unicodedata import normalize
from zlib import crc32

from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.outline import read_outline

_AROUND = (
    "head,script,style,noscript,svg,nav,[role=navigation],[role=banner],[role=contentinfo],"
    ":is(header,footer,aside):not(:is(main,[role=main],article,section) *,:has(h1,main))"
)
_MAIN = "main:not([hidden]),[role=main]"
_TITLE_PARTS = re.compile(r"\s+[-–—·•»›/:]+\s+|\s*[|]\s*")
# Scripts that put no spaces between words: Thai, kana and Chinese characters.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3041-\u30fc\u3400-\u9fff\uf900-\ufaff]+")
_OTHER_SIGNS = re.compile(r"[^\x00-\x7f\w\u0e00-\u0e7f]")
_WITHOUT_SIGNS = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256))
_WORD = re.compile(r"[\w\u0e00-\u0e7f]+")
_LINE_END = " 0eol0 "
_FEWEST_TO_BE_SHARED = 3
_SHARE_OF_A_FRAME = 0.25
_SHORTEST_PROSE = 30


class MainText(NamedTuple):
    """Each of `lines` has the number of its characters that stand outside links."""

    title: str
    headings: tuple[str, ...]
    lines: tuple[tuple[str, int], ...]


def read_main_text(root: Element, title: str) -> MainText:
    """This consumes the document."""
    for element in reversed(root.css(_AROUND)):
        element.decompose()
    mains = root.css(_MAIN)
    top = mains[0] if len(mains) == 1 else root
    # A page's heading may stand in a banner above its main element.
    headings = tuple(filter(None, (folded(h1.text()) for h1 in root.css("h1"))))
    lines = read_outline(top, top.css("a")).lines
    return MainText(
        folded(title),
        headings,
        tuple((_folded(line.text), len(line.unlinked.strip())) for line in lines),
    )


def folded(text: str) -> str:
    return " ".join(_folded(text).split())


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else normalize("NFKC", text).casefold()


def phrases_in(lines: Iterable[str]) -> set[int]:
    """Hash each two neighbouring words. In Japanese, any two characters count as a word."""
    text = _LINE_END.join(("", *lines, ""))
    if not text.isascii():
        text = _UNSPACED.sub(_as_words, _OTHER_SIGNS.sub(" ", text))
    words = text.encode().translate(_WITHOUT_SIGNS).split()
    return set(map(hash, pairwise(map(crc32, words))))


def _as_words(run: re.Match[str]) -> str:
    return f" {' '.join(map(add, run[0], run[0][1:])) or run[0]} "


class Gist(NamedTuple):
    """`title` is the title without the site's name, and `names` are that and the heading.

    `prose` are its lines that are more than links. A page with next to none `is_thin`, as a list
    of links is, and all its `lines` then stand for it.
    """

    title: str
    names: tuple[str, ...]
    lines: Sequence[str]
    prose: Sequence[str]
    size: int

    @property
    def is_thin(self) -> bool:
        return self.size < _SHORTEST_PROSE

    @property
    def telling_lines(self) -> Sequence[str]:
        return (*self.names, *(self.lines if self.is_thin else self.prose))


class Frame:
    """What many pages of a site share, as samples of the sites show it."""

    def __init__(self, *samples: Iterable[MainText]) -> None:
        sites = [set(sample) for sample in samples]
        self._lines = _shared([[line for line, _ in p.lines] for p in site] for site in sites)
        self._lines |= _shared([page.headings for page in site] for site in sites)
        self._titles = _shared([_TITLE_PARTS.split(p.title) for p in site] for site in sites)
        self.phrases = _shared(
            [phrases_in(self.gist(page).telling_lines) for page in site] for site in sites
        )

    def gist(self, page: MainText) -> Gist:
        parts = _TITLE_PARTS.split(page.title)
        title = " ".join(part for part in parts if part not in self._titles)
        heading = next((text for text in page.headings if text not in self._lines), "")
        own = [line for line in page.lines if line[0] not in self._lines and line[0] != heading]
        prose = [(text, size) for text, size in own if 2 * size > len(text)]
        return Gist(
            title,
            tuple(
                dict.fromkeys(filter(None, (" ".join(_WORD.findall(n)) for n in (title, heading))))
            ),
            [text for text, _ in own],
            [text for text, _ in prose],
            sum(size for _, size in prose),
        )


def _shared(sites: Iterable[Sequence[Iterable[object]]]) -> set[object]:
    shared: set[object] = set()
    for pages in sites:
        fewest = max(_FEWEST_TO_BE_SHARED, _SHARE_OF_A_FRAME * len(pages))
        counts = Counter(chain.from_iterable(map(set, pages)))
        shared.update(item for item, count in counts.items() if count >= fewest)
    return shared
