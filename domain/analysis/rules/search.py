"""`search`: where keywords occur, and which pages have an element."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from nitpicker.domain.analysis.analyzer import Analyzer, Cell, PageResult
from nitpicker.domain.analysis.rules.markup import compile_selector
from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls.exclusions import keyword_pattern

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_CODE_ELEMENTS = ("script", "style", "noscript")
_NOT_PROSE = {"href", "src", "srcset", "id", "class", "style", "d"}


class Search(Analyzer):
    """The analyzer that gives each keyword and selector a column."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        refuse_unknown_keys(options, ("keywords", "selectors", "scope"), "the analyzer search")
        keywords, selectors = _headings(options, "keyword"), _headings(options, "selector")
        scope = options.get("scope")
        self._scope = compile_selector(scope, "--search-scope") if scope else None
        self._patterns = {f"keyword:{text}": keyword_pattern(text) for text in keywords}
        self._selectors = {
            f"selector:{text}": compile_selector(text, "--search-selector") for text in selectors
        }
        self.has_regex = any(text.startswith("/") for text in keywords)
        keys = [*self._patterns, *self._selectors]
        self.columns = dict(zip(keys, [*keywords.values(), *selectors.values()], strict=True))

    def analyze(self, url: str, document: "BeautifulSoup") -> PageResult:
        scope = self._scope.select_one(document) if self._scope else document
        texts = list(_prose(scope)) if scope and self._patterns else []
        note = None if scope else "no element matches the scope"
        cells = {
            key: Cell(sum(pattern.first_in(text) is not None for text in texts), note)
            for key, pattern in self._patterns.items()
        }
        for key, selector in self._selectors.items():
            if selector.select_one(document):
                cells[key] = Cell(True)
        return PageResult(cells=cells)


def _headings(options: Mapping[str, Any], kind: str) -> dict[str, str]:
    """Return the heading of each search's column.

    An item is the text to look for, or `{"search": text, "title": heading}`.
    """
    items = options.get(f"{kind}s", [])
    headings = {}
    for item in items if isinstance(items, list) else [items]:
        match item:
            case str() if item:
                headings[item] = f"Search {kind}: {item}"
            case {"search": str(text), "title": str(title)} if text:
                headings[text] = title
            case _:
                raise UsageError(f"search cannot look for the {kind} {item!r}")
    return headings


def _prose(scope: "Tag") -> Iterator[str]:
    """Yield the text that is neither code nor a comment, and the attributes that hold words."""
    from bs4.element import NavigableString, PreformattedString, Tag

    for node in (scope, *scope.descendants):
        if isinstance(node, Tag) and node.name not in _CODE_ELEMENTS:
            for name, value in node.attrs.items():
                if name not in _NOT_PROSE and not name.startswith("data-"):
                    yield " ".join(value) if isinstance(value, list) else value
        is_text = isinstance(node, NavigableString) and not isinstance(node, PreformattedString)
        if is_text and node.parent and node.parent.name not in _CODE_ELEMENTS:
            yield str(node)
