"""The interface that every analyzer is written against."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bs4 import BeautifulSoup


class Severity(StrEnum):
    """How grave a finding is.

    Ours are the first three. The others are axe's, which the original stores as they are.
    """

    INFO = "info"
    WARNING = "warning"
    ERROR = "error"
    MINOR = "minor"
    MODERATE = "moderate"
    SERIOUS = "serious"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_LEVELS = (("info", "minor"), ("warning", "moderate"), ("error", "serious"), ("critical",))
_RANKS = {name: rank for rank, names in enumerate(_LEVELS) for name in names}


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One thing to fix on a page. `code` is the HTML concerned, if there is any.

    Pages that have the same rule and `subject` share one finding. The default subject is `code`.
    """

    rule: str
    severity: Severity
    message: str
    code: str = ""
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Cell:
    """A page's value in one of the analyzer's columns."""

    value: str | int | float | bool | None
    note: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PageResult:
    """What an analyzer returns for one page.

    The keys of `cells` are those of the analyzer's `columns`.
    """

    findings: Sequence[Finding] = ()
    cells: Mapping[str, Cell] = field(default_factory=dict)


class Analyzer(ABC):
    """Judges one page at a time. Each worker process makes its own instance.

    Results are cached, so they must follow from the URL, the document, `options` and `version`.
    `columns` maps the key of each column to its heading.
    """

    version: str = "1"
    columns: Mapping[str, str] = {}

    def __init__(self, options: Mapping[str, Any]) -> None:
        """Raise UsageError to refuse the options."""
        self.options = options

    @abstractmethod
    def analyze(self, url: str, document: "BeautifulSoup") -> PageResult: ...
