"""`main-contents`: how much text, and how many headings, images and tables, a page's body has."""

from collections.abc import Mapping
from typing import Any

from bs4 import BeautifulSoup, Tag

from nitpicker.domain.analysis.analyzer import Analyzer, Cell, PageResult
from nitpicker.domain.analysis.markup import (
    HEADINGS,
    attribute,
    compile_selector,
    elements,
    text_nodes,
)
from nitpicker.domain.analysis.stored import MAIN_CONTENTS_COLUMNS

_USUAL_NAMES = {"main", "content", "contents", "main-content", "main_content", "mainContent"}
_TABLE_LEGEND = "| r | c | h | f | m |"


class MainContents(Analyzer):
    columns = MAIN_CONTENTS_COLUMNS

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        given = options.get("mainContentSelector")
        self._selector = compile_selector(given, "--main-content-selector") if given else None

    def analyze(self, url: str, document: BeautifulSoup) -> PageResult:
        main = self._find_main(document)
        if main is None:
            return PageResult(cells={key: Cell(0, "no main content found") for key in self.columns})
        tags = elements(main)
        tables = [_describe(tag) for tag in tags if tag.name == "table"]
        return PageResult(
            cells={
                # Characters, not words: Japanese has no spaces to count by.
                "wordCount": Cell(sum(map(len, "".join(text_nodes(main)).split()))),
                "headings": Cell(sum(tag.name in HEADINGS for tag in tags)),
                "images": Cell(sum(map(_is_image, tags))),
                "table": Cell(len(tables), "\n".join([_TABLE_LEGEND, *tables])),
            }
        )

    def _find_main(self, document: BeautifulSoup) -> Tag | None:
        if self._selector and (chosen := self._selector.select_one(document)):
            return chosen
        tags = elements(document)
        return marked_main(tags) or next(filter(_has_usual_name, tags), None)


def marked_main(tags: list[Tag]) -> Tag | None:
    mains = (tag for tag in tags if tag.name == "main" or tag.attrs.get("role") == "main")
    return next((tag for tag in mains if "hidden" not in tag.attrs), None)


def _has_usual_name(tag: Tag) -> bool:
    return not _USUAL_NAMES.isdisjoint([attribute(tag, "id"), *attribute(tag, "class").split()])


def _is_image(tag: Tag) -> bool:
    return tag.name == "img" or (tag.name == "input" and attribute(tag, "type").lower() == "image")


def _describe(table: Tag) -> str:
    """Rows, columns, and whether it has a header, a footer and merged cells."""
    tags = elements(table)
    rows = [tag for tag in tags if tag.name == "tr"]
    columns = sum(tag.name in ("th", "td") for tag in elements(rows[0])) if rows else 0
    names = {tag.name for tag in tags}
    is_merged = any("colspan" in tag.attrs or "rowspan" in tag.attrs for tag in tags)
    marks = ("o" if has else "x" for has in ("thead" in names, "tfoot" in names, is_merged))
    return f"|{len(rows):3}| {columns:3} | {' | '.join(marks)} |"
