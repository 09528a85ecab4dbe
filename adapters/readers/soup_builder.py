"""Builds a BeautifulSoup document from the tree that lexbor parses.

That is the tree of a browser, as html5lib's is, at a fraction of the time.
"""

import warnings
from collections.abc import Mapping
from typing import ClassVar, cast

from bs4 import BeautifulSoup, Comment, UnusualUsageWarning
from bs4.builder import HTMLTreeBuilder
from selectolax.lexbor import LexborNode

from nitpicker.adapters.readers.lexbor import LexborReader


class LexborBuilder(HTMLTreeBuilder):
    NAME = "lexbor"
    RENAMED_TAGS: ClassVar[Mapping[str, str]] = {}

    def soup_of(self, html: str) -> BeautifulSoup:
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            return BeautifulSoup(html, builder=self)

    def feed(self, markup: str | bytes) -> None:
        soup = self.soup
        assert soup is not None and isinstance(markup, str)
        # A name on the stack stands for an end tag. Pages nest too deeply for recursion.
        stack: list[LexborNode | str] = [cast(LexborNode, LexborReader().parse(markup))]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                soup.handle_endtag(node)
            elif node.is_text_node:
                soup.handle_data(node.text_content or "")
            elif node.is_comment_node:
                soup.endData()
                soup.handle_data((node.html or "").removeprefix("<!--").removesuffix("-->"))
                soup.endData(Comment)
            elif node.is_element_node:
                name = node.tag or ""
                name = self.RENAMED_TAGS.get(name, name)
                attributes = {key: value or "" for key, value in node.attributes.items()}
                soup.handle_starttag(name, None, None, attributes)
                stack.append(name)
                stack.extend(reversed(list(node.iter(include_text=True))))
