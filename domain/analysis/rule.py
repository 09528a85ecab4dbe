"""A built-in rule: its name, its messages, why it matters and how to fix it."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from nitpicker.domain.analysis.analyzer import Finding, Severity


class Grouping(Enum):
    """What makes the faults of several pages one finding."""

    SUBJECT = auto()  # they name one thing, such as a dead URL
    TEMPLATE = auto()  # they arose together, so that a template is to blame
    PAGES = auto()  # the pages are copies of one another, whatever they now have in common


class Rule(NamedTuple):
    """One check of a built-in analyzer.

    `messages` are format strings. One that `reads_pages` cannot judge a page that fails.
    """

    name: str
    severity: Severity
    messages: Sequence[str]
    why: str
    fix: str
    grouping: Grouping = Grouping.SUBJECT
    reads_pages: bool = True

    def found(self, subject: str = "", code: str = "", form: int = 0, **values: object) -> Finding:
        """Return a finding of this rule. `form` chooses among the messages."""
        message = self.messages[form].format(**values)
        return Finding(
            rule=self.name, severity=self.severity, message=message, code=code, subject=subject
        )
