"""The rules of the analyzer `expect`."""

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.rule import Rule

# The messages are in the order of the conditions.
UNMET_EXPECTATION = Rule(
    "unmet-expectation",
    Severity.ERROR,
    (
        "The page should have an element that matches {value}",
        'The page should say "{value}"',
        "The page should have no element that matches {value}",
        'The page should not say "{value}"',
    ),
    "The site file says that this must hold.",
    "Mend the page, or change its [[expect]] in the site file.",
)
MISSING_EXPECTED_PAGE = Rule(
    "missing-expected-page",
    Severity.ERROR,
    ("No page that could be read matches {glob}",),
    "The site file says what must hold there, so a page is gone or goes unchecked.",
    "Restore the page and a link to it, or correct the url of its [[expect]].",
    reads_pages=False,
)
