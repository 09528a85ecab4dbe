"""What only the built-in analyzers may do: read the fast tree, look across pages, use a browser."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nitpicker.domain.analysis.analyzer import Finding, PageResult
from nitpicker.domain.analysis.crawled import CrawledSite
from nitpicker.domain.extraction.dom import Element

if TYPE_CHECKING:
    from nitpicker.domain.analysis.rules.axe import Audit

PageFinding = tuple[str, Finding]


@dataclass(frozen=True, slots=True, kw_only=True)
class NotedResult(PageResult):
    """A page's result, with the facts that a later review needs.

    `facts` is JSON. It is cached with the page's result and is not written to the archive. `parts`
    take the place of `findings` in the ledger, where one row stands for several faults.
    """

    facts: Any = None
    parts: Sequence[Finding] = ()


class TreeAnalyzer(ABC):
    """Reads the parser's own tree, which is many times quicker to build than a soup.

    The tree is its own to change. `selectors` are the user's, which the parser must understand.
    """

    version = "1"
    columns: Mapping[str, str] = {}
    selectors: Sequence[str] = ()

    @abstractmethod
    def read(self, url: str, root: Element) -> PageResult: ...


class SiteAnalyzer(TreeAnalyzer):
    """Notes facts of each page, then judges them together. Only the first step is cached.

    After `review`, `idle_rules` names those that had nothing to go by, and `passed_over` has
    each rule and page for which a fault was not looked for.
    """

    idle_rules: Collection[str] = ()
    passed_over: Collection[tuple[str, str]] = ()

    @abstractmethod
    def review(self, site: CrawledSite, facts: Mapping[str, Any]) -> Iterator[PageFinding]: ...

    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        """After `review`, say what it could not judge."""
        return []


class BrowserAnalyzer(ABC):
    """An analyzer that runs pages in a browser, which it must close."""

    version: str
    columns: Mapping[str, str]

    @abstractmethod
    def audit(self, url: str, html: str, stylesheets: Mapping[str, bytes]) -> "Audit": ...

    @abstractmethod
    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        """Say what it ran against."""

    @abstractmethod
    def close(self) -> None: ...
