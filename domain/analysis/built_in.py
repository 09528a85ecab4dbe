"""What only the built-in analyzers may do: look across pages, or use a browser."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nitpicker.domain.analysis.analyzer import Analyzer, Finding, PageResult, Severity
from nitpicker.domain.analysis.crawled import CrawledSite

PageFinding = tuple[str, Finding]


class Rule(NamedTuple):
    name: str
    severity: Severity

    def found(self, message: str, code: str = "") -> Finding:
        return Finding(rule=self.name, severity=self.severity, message=message, code=code)


ANALYSIS_FAILED = Rule("analysis-failed", Severity.ERROR)


@dataclass(frozen=True, slots=True, kw_only=True)
class NotedResult(PageResult):
    """`facts` is JSON. It is cached with the page's result and is not written to the archive."""

    facts: Any = None


class SiteAnalyzer(Analyzer):
    """Notes facts of each page, then judges them together. Only the first step is cached."""

    @abstractmethod
    def review(self, site: CrawledSite, facts: Mapping[str, Any]) -> Iterator[PageFinding]: ...

    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        """After `review`, say what it could not judge."""
        return []


class BrowserAnalyzer(ABC):
    version: str
    columns: Mapping[str, str]

    @abstractmethod
    def audit(self, url: str, html: str, stylesheets: Mapping[str, bytes]) -> NotedResult: ...

    @abstractmethod
    def remarks(self, facts: Mapping[str, Any]) -> list[str]:
        """Say what it ran against."""

    @abstractmethod
    def close(self) -> None: ...
