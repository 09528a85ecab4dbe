"""The little of a DOM that the reading rules need."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Element(Protocol):
    """One element of a parsed document, from any PageReader."""

    @property
    def tag(self) -> str | None: ...

    @property
    def attributes(self) -> Mapping[str, str | None]: ...

    def text(self) -> str:
        """Return the text of all descendants."""

    def css(self, query: str, /) -> Sequence["Element"]:
        """Return the matching elements in document order."""

    def insert_before(self, text: str, /) -> None: ...

    def insert_after(self, text: str, /) -> None: ...

    def decompose(self) -> None:
        """Remove the element. Doing so inside a removed element is harmless."""


class PageReader(Protocol):
    """Parses HTML as a browser does. Change `name` whenever its results may change."""

    name: str

    def parse(self, html: str) -> Element:
        """Return the `<html>` element, without the contents of templates."""

    def accepts(self, selector: str) -> bool:
        """Say whether a CSS selector is valid."""
