"""The rules of the visual check. The second message of each names the files that changed."""

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.rule import Rule
from nitpicker.domain.archive.looks import FlawKind

SCRIPT_ERROR = Rule(
    FlawKind.SCRIPT_ERROR.value,
    Severity.ERROR,
    ("{script} throws {error}", "{script} throws {error}, since a change to {files}"),
    "The rest of the script does not run, so menus, forms or the whole page may not work.",
    "Open the page with the browser's console, and mend the script or undo its update.",
)
HIDDEN_CONTENT = Rule(
    FlawKind.HIDDEN.value,
    Severity.ERROR,
    (
        "Visitors can no longer see {what} at a width of {widths} px",
        "Visitors can no longer see {what} at a width of {widths} px, since a change to {files}",
    ),
    "It is still in the page's HTML, but nobody can read it or click it.",
    "Correct the style that hides it. If it was hidden on purpose, accept the finding.",
)
HORIZONTAL_OVERFLOW = Rule(
    FlawKind.OVERFLOW.value,
    Severity.ERROR,
    (
        "The page is {wide} px wide in a window of {widths} px",
        "The page is {wide} px wide in a window of {widths} px, since a change to {files}",
    ),
    "Visitors must scroll sideways, and miss what lies beyond the edge.",
    "Give the element that sticks out a width that fits, such as max-width: 100%.",
)
