"""The reference reader: BeautifulSoup, on a tree builder that follows the HTML standard."""

from collections.abc import Mapping, Sequence
from typing import cast

import soupsieve
from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, Script, Stylesheet

from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.adapters.readers.soup_builder import LexborBuilder
from nitpicker.domain.extraction.dom import Element


class SoupReader:
    """A PageReader on BeautifulSoup.

    Subclass it and override `soup` to edit each document before it is read.
    """

    name = "soup"

    def soup(self, html: str) -> BeautifulSoup:
        builder = LexborBuilder(multi_valued_attributes={}, string_containers={})
        return builder.soup_of(LexborReader().parse(html))

    def parse(self, html: str) -> Element:
        soup = self.soup(html)
        for template in reversed(soup.find_all("template")):  # a subclass may use another builder
            template.clear()
        return _SoupElement(soup.html or soup)

    def accepts(self, selector: str) -> bool:
        try:
            soupsieve.compile(selector)
        except (soupsieve.SelectorSyntaxError, NotImplementedError):
            return False
        return True


class _SoupElement:
    """A BeautifulSoup tag as an Element."""

    def __init__(self, tag: Tag) -> None:
        self._tag = tag

    @property
    def tag(self) -> str:
        return self._tag.name

    @property
    def attributes(self) -> Mapping[str, str]:
        return cast(Mapping[str, str], self._tag.attrs)

    def text(self) -> str:
        # The default would pass over the text of scripts.
        return self._tag.get_text(types=(NavigableString, Script, Stylesheet))

    def css(self, query: str, /) -> Sequence[Element]:
        return [_SoupElement(tag) for tag in self._tag.select(query)]

    def insert_before(self, text: str, /) -> None:
        self._tag.insert_before(text)

    def insert_after(self, text: str, /) -> None:
        self._tag.insert_after(text)

    def decompose(self) -> None:
        self._tag.extract()
