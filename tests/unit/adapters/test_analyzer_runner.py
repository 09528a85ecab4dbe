import copy
from itertools import permutations

import pytest

from nitpicker import Analyzer, Cell, PageResult
from nitpicker.adapters.analysis.analyzer_runner import AnalyzerRunner
from nitpicker.adapters.analysis.document import Document
from nitpicker.adapters.readers.lexbor import LexborReader
from nitpicker.domain.analysis.rules.expect import Expect
from nitpicker.domain.analysis.rules.links import Links
from nitpicker.domain.analysis.rules.main_contents import MainContents
from nitpicker.domain.analysis.rules.seo import Seo
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.ports.analysis import AnalysisTask, AnalyzerRecipe

# Without a doctype, so that `.story` matches "Story".
PAGE = Snapshot.of(
    "<title>Tea</title><script id=code src=htp://x/a.js></script><main class=Story><h1>Tea</h1>"
    "<p hidden id=late>Soon<img src=a.png></p><my-card><img src=b.png></my-card>"
    "<svg viewBox='0 0 1 1'><title>Cup</title><foreignObject><h3></h3></foreignObject></svg>"
    "<template><h1>Unused</h1></template><noscript><img src=c.png></noscript></main>"
)
EXPECTED = [("/**", "selector", ".story #code, #LATE"), ("/**", "text", "Coffee")]


class Clearing(Analyzer):
    columns = {"html": "HTML"}

    def analyze(self, url, document):
        html = str(document)
        document.clear(decompose=True)
        return PageResult(cells={"html": Cell(html)})


RECIPES = {
    "links": AnalyzerRecipe(Links, {}),
    "seo": AnalyzerRecipe(Seo, {}),
    "main-contents": AnalyzerRecipe(MainContents, {}),
    "clearing": AnalyzerRecipe(Clearing, {}),
    "expect": AnalyzerRecipe(Expect, {"expect": EXPECTED}),
    "story": AnalyzerRecipe(MainContents, {"mainContentSelector": ".story"}),
}


def records(*names):
    results = list(AnalyzerRunner(RECIPES).run(AnalysisTask("https://example.com/a", PAGE, names)))
    assert [result.error for result in results if result.record is None] == []
    return {result.analyzer: result.record for result in results}


@pytest.mark.parametrize(("first", "second"), list(permutations(RECIPES, 2)))
def test_an_analyzer_finds_the_same_alone_and_in_company(first, second):
    assert records(first, second) == records(first) | records(second)


def test_a_page_is_parsed_once_for_all_analyzers(monkeypatch):
    parsed, parse = [], LexborReader.parse
    monkeypatch.setattr(LexborReader, "parse", lambda *given: parsed.append(1) or parse(*given))
    records("links", "seo", "main-contents", "clearing", "expect")
    assert len(parsed) == 1


def test_the_copy_of_a_soup_equals_it():
    soup = Document(PAGE).soup()
    assert str(copy.copy(soup)) == str(soup)
