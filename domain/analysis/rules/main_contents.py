"""`main-contents`: how much text, and how many headings, images and tables, a page's body has."""

from collections.abc import Mapping
from typing import Any

from nitpicker.domain.analysis.analyzer import Cell, PageResult
from nitpicker.domain.analysis.built_in import TreeAnalyzer
from nitpicker.domain.analysis.rules.markup import (
    HEADINGS,
    compile_selector,
    marked_main,
    remove_code,
)
from nitpicker.domain.analysis.stored import MAIN_CONTENTS_COLUMNS
from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.extraction.dom import Element

_USUAL_NAMES = ("main", "content", "contents", "main-content", "main_content", "mainContent")
_USUALLY_NAMED = ",".join(f"[id={name}],[class~={name}]" for name in _USUAL_NAMES)
_TABLE_LEGEND = "| r | c | h | f | m |"


class MainContents(TreeAnalyzer):
    """The analyzer that counts what a page's main content holds."""

    columns = MAIN_CONTENTS_COLUMNS

    def __init__(self, options: Mapping[str, Any]) -> None:
        refuse_unknown_keys(options, ("mainContentSelector",), "the analyzer main-contents")
        if given := options.get("mainContentSelector"):
            compile_selector(given, "--main-content-selector")
            self.selectors = [given]

    def read(self, url: str, root: Element) -> PageResult:
        remove_code(root)
        chosen = (element for selector in self.selectors for element in root.css(selector))
        main = next(chosen, None) or marked_main(root) or next(iter(root.css(_USUALLY_NAMED)), None)
        if main is None:
            return PageResult(cells={key: Cell(0, "no main content found") for key in self.columns})
        tables = [_describe(table) for table in main.css("table")]
        return PageResult(
            cells={
                # Characters, not words: Japanese has no spaces to count by.
                "wordCount": Cell(len("".join(main.text().split()))),
                "headings": Cell(len(main.css(HEADINGS))),
                "images": Cell(len(main.css("img,input[type=image i]"))),
                "table": Cell(len(tables), "\n".join([_TABLE_LEGEND, *tables])),
            }
        )


def _describe(table: Element) -> str:
    """Rows, columns, and whether it has a header, a footer and merged cells."""
    rows = table.css("tr")
    columns = len(rows[0].css("th,td")) if rows else 0
    marks = ("o" if table.css(part) else "x" for part in ("thead", "tfoot", "[colspan],[rowspan]"))
    return f"|{len(rows):3}| {columns:3} | {' | '.join(marks)} |"
