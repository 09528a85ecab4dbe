"""What a page says, apart from the menus and other parts that its site puts on every page."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import add
from typing import NamedTuple
from unicodedata import normalize
from zlib import crc32

from nitpicker.domain.extraction.dom import Element, PageReader
from nitpicker.domain.extraction.outline import BLOCKS
from nitpicker.domain.extraction.parsing import parse_document

_AROUND = (
    "head,script,style,noscript,svg,nav,[role=navigation],[role=banner],[role=contentinfo],"
    ":is(header,footer,aside):not(:is(main,[role=main],article,section) *,:has(h1,main))"
)
_BREAK, _LINK = "\ufdd0\ufdd1"  # noncharacters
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
_ALL_OPENINGS = 1500
_SHORTEST_OPENING = 40


class MainText(NamedTuple):
    """A page's title, headings and lines.

    Each of `lines` has how many of its characters are outside links, and whether most are.
    """

    title: str
    headings: tuple[str, ...]
    lines: tuple[tuple[str, int, bool], ...]


def read_main_text(html: str, title: str, reader: PageReader) -> MainText:
    root = parse_document(reader, html.replace(_BREAK, "").replace(_LINK, ""))
    for element in reversed(root.css(_AROUND)):
        element.decompose()
    mains = root.css(_MAIN)
    # A page's heading may stand in a banner above its main element.
    headings = tuple(filter(None, (h1.text().strip() for h1 in root.css("h1"))))
    return MainText(
        folded(title), headings, tuple(_lines_of(mains[0] if len(mains) == 1 else root))
    )


def _lines_of(top: Element) -> Iterator[tuple[str, int, bool]]:
    """Yield the lines of an element. An outline would tell more, at three times the cost."""
    for selector, mark in ((BLOCKS, _BREAK), ("a[href]", _LINK)):
        for element in top.css(selector):
            element.insert_before(mark)
            element.insert_after(mark)
    pieces = top.text().split(_LINK)
    pieces[1::2] = (linked.replace(_BREAK, _LINK + _BREAK + _LINK) for linked in pieces[1::2])
    for line in filter(None, map(str.strip, _LINK.join(pieces).split(_BREAK))):
        parts = line.split(_LINK)
        if text := "".join(parts).strip():
            outside = "".join(parts[::2])
            # Indentation within a line is no text.
            size = len(" ".join(outside.split()) if "\n" in outside else outside.strip())
            yield text, size, len(parts) == 1 or size > len("".join(parts[1::2]).strip())


def folded(text: str) -> str:
    return " ".join(_folded(text).split())


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else normalize("NFKC", text).lower()


def _name_in(text: str) -> str:
    return " ".join(_WORD.findall(_folded(text)))


def phrases_in(lines: Iterable[str]) -> set[int]:
    """Hash each two neighbouring words. In Japanese, any two characters count as a word."""
    text = _folded(_LINE_END.join(("", *lines, "")))
    if not text.isascii():
        text = _UNSPACED.sub(_as_words, _OTHER_SIGNS.sub(" ", text))
    words = text.encode().translate(_WITHOUT_SIGNS).split()
    return set(map(hash, pairwise(map(crc32, words))))


def _as_words(run: re.Match[str]) -> str:
    return f" {' '.join(map(add, run[0], run[0][1:])) or run[0]} "


class OwnText(NamedTuple):
    """A page's text without what its site puts on every page.

    `title` is the title without the site's name, and `names` are that and the heading. `prose` are
    its lines that are more than links. A page with next to none `is_thin`, as a list of links is,
    and all its `lines` then stand for it.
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
    def own_lines(self) -> Sequence[str]:
        return (*self.names, *(self.lines if self.is_thin else self.prose))

    @property
    def openings(self) -> Sequence[str]:
        """The start of each of its own lines, which is enough to recognise a long page by."""
        lines = self.own_lines
        if sum(map(len, lines)) <= _ALL_OPENINGS:
            return lines
        length = max(_SHORTEST_OPENING, _ALL_OPENINGS // len(lines))
        return [line[:length] for line in lines]


class SiteFrame:
    """What many pages of a site share, as samples of the sites show it."""

    def __init__(self, *samples: Iterable[MainText]) -> None:
        sites = [set(sample) for sample in samples]
        self._lines = _shared([[line[0] for line in p.lines] for p in site] for site in sites)
        self._lines |= _shared([page.headings for page in site] for site in sites)
        self._titles = _shared([_TITLE_PARTS.split(p.title) for p in site] for site in sites)
        self.phrases = _shared(
            [phrases_in(self.own_text(page).openings) for page in site] for site in sites
        )

    def own_text(self, page: MainText) -> OwnText:
        parts = _TITLE_PARTS.split(page.title)
        title = " ".join(part for part in parts if part not in self._titles)
        heading = next((text for text in page.headings if text not in self._lines), "")
        own = [line for line in page.lines if line[0] not in self._lines and line[0] != heading]
        prose = [(text, size) for text, size, is_prose in own if is_prose]
        return OwnText(
            title,
            tuple(dict.fromkeys(filter(None, map(_name_in, (title, heading))))),
            [line[0] for line in own],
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
