"""The BeautifulSoup document that analyzers get."""

from bs4 import BeautifulSoup
from bs4.element import Script

from nitpicker.adapters.readers.soup_builder import LexborBuilder
from nitpicker.domain.extraction.reading import with_noscript_as_text


class _Builder(LexborBuilder):
    RENAMED_TAGS = {"noframes": "noscript"}  # undoes `with_noscript_as_text`
    # Like a script's, the raw text of <noscript> is left out of `get_text`.
    DEFAULT_STRING_CONTAINERS = {**LexborBuilder.DEFAULT_STRING_CONTAINERS, "noscript": Script}


def parse(html: str) -> BeautifulSoup:
    return _Builder().soup_of(with_noscript_as_text(html))
