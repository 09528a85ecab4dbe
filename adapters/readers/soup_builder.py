"""Builds a BeautifulSoup document from the tree that lexbor parses.

That is the tree of a browser, as html5lib's is, at a fraction of the time.
"""

from collections.abc import Mapping
from typing import ClassVar

from bs4 import BeautifulSoup, Comment
from bs4.builder import HTMLTreeBuilder
from bs4.element import Script
from selectolax.lexbor import LexborNode

from nitpicker.adapters.readers.lexbor import LexborReader


class LexborBuilder(HTMLTreeBuilder):
    """A tree builder for BeautifulSoup that leaves the parsing to lexbor."""

    NAME = "lexbor"
    RENAMED_TAGS: ClassVar[Mapping[str, str]] = {}

    def soup_of(self, root: LexborNode) -> BeautifulSoup:
        """Return a soup that shares nothing with the tree."""
        soup = BeautifulSoup("", builder=self)
        self._fill(soup, root)
        return soup

    def feed(self, markup: str | bytes) -> None:
        assert self.soup is not None and isinstance(markup, str)
        if markup:
            self._fill(self.soup, LexborReader().parse(markup))

    def _fill(self, soup: BeautifulSoup, root: LexborNode) -> None:
        # A name on the stack stands for an end tag. Pages nest too deeply for recursion.
        stack: list[LexborNode | str] = [root]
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


class ScriptingBuilder(LexborBuilder):
    """Builds from a tree whose `<noscript>` elements were parsed as text."""

    RENAMED_TAGS = {"noframes": "noscript"}  # undoes `with_noscript_as_text`
    # Like a script's, the raw text of <noscript> is left out of `get_text`.
    DEFAULT_STRING_CONTAINERS = {**LexborBuilder.DEFAULT_STRING_CONTAINERS, "noscript": Script}
