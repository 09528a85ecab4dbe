"""A page as the analyzers get it. It is parsed once, and each gets a tree or a soup of its own."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborNode

from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.extraction.dom import Element
from nitpicker.domain.extraction.parsing import with_noscript_as_text

if TYPE_CHECKING:
    from bs4 import BeautifulSoup


class Document:
    """One page's HTML. BeautifulSoup is imported only if an analyzer or a selector needs it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def html(self) -> str:
        return self._snapshot.html()

    def soup(self) -> "BeautifulSoup":
        from nitpicker.adapters.readers.soup_builder import ScriptingBuilder

        return ScriptingBuilder().soup_of(self._root)

    def tree(self, selectors: Sequence[str], is_last: bool) -> Element:
        """Return a tree that the caller may change, and in which the user's `selectors` work."""
        if not all(map(LexborReader().accepts, selectors)):
            from nitpicker.adapters.readers.soup import SoupReader

            return SoupReader().parse(with_noscript_as_text(self.html))
        root = self._root
        # A copy forgets quirks mode, in which `.class` and `#id` match in any case.
        if is_last or selectors:
            del self._root
            return root
        copy = root.parser.clone().root
        assert copy is not None
        return copy

    @cached_property
    def _root(self) -> LexborNode:
        return LexborReader().parse(with_noscript_as_text(self.html))
