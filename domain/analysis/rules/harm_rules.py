"""The rules under which a harmful change is a finding, where no other rule finds its fault."""

from nitpicker.domain.analysis.analyzer import Severity
from nitpicker.domain.analysis.rule import Rule
from nitpicker.domain.archive.harms import HarmKind
from nitpicker.domain.changes.wording import HARM_MESSAGES

_OR_ACCEPT = "Put it back. If it was removed on purpose, accept the finding."


def _rule(kind: HarmKind, why: str, fix: str) -> Rule:
    return Rule(kind.value, Severity.ERROR, (HARM_MESSAGES[kind],), why, fix)


BROKEN_URL = Rule(
    HarmKind.BROKEN.value,
    Severity.ERROR,
    ("{url} is broken: {quote}",),
    "Visitors get an error in place of a page or a file that the site uses.",
    "Restore it, or correct or remove what leads to it.",
)
ERROR_MESSAGE = _rule(
    HarmKind.ERROR_MESSAGE,
    "The site's software has failed, and the message may give away how the server is set up.",
    "Find the fault in the server's log, and turn off the display of errors.",
)
LOST_TEXT = _rule(
    HarmKind.LOST_TEXT,
    "The page still answers, but visitors and search engines find next to nothing on it.",
    "Check the template and the content. If the page was emptied on purpose, accept the finding.",
)
CUT_OFF = _rule(
    HarmKind.CUT_OFF,
    "Visitors and search engines find no way to these pages.",
    "Restore the start page and its links.",
)
LOST_FORM = _rule(
    HarmKind.LOST_FORM,
    "Enquiries and orders stop, and nobody is told. Often a plugin has been turned off.",
    _OR_ACCEPT,
)
LOST_SUBMIT = _rule(
    HarmKind.LOST_SUBMIT,
    "Visitors can fill in the form, but it has no button that sends it.",
    "Restore or enable its submit button.",
)
FORM_TURNED_AWAY = _rule(
    HarmKind.FORM_TURNED,
    "What visitors enter may be lost, or go to a stranger.",
    "Correct the form's action. If the new host is yours, accept the finding.",
)
CANONICAL_TURNED_AWAY = _rule(
    HarmKind.CANONICAL_TURNED,
    "Search engines may drop the page in favour of the one that it names.",
    "Let the canonical URL name the page itself. If the page is a copy, accept the finding.",
)
LOST_ANALYTICS = _rule(
    HarmKind.LOST_ANALYTICS,
    "Visits are no longer counted, and the gap cannot be filled later.",
    _OR_ACCEPT,
)
NEWLY_NOINDEX = _rule(
    HarmKind.NOINDEX,
    "Search engines drop a page that is noindex.",
    "Remove noindex. If the page is to be hidden, accept the finding.",
)
MOVED_WITHOUT_REDIRECT = _rule(
    HarmKind.NO_REDIRECT,
    "Bookmarks, links from other sites and search results still lead to the old URL.",
    "Add a 301 redirect from the old URL to the new one. `nitpicker relaunch` can write it.",
)
LOST_TITLE = _rule(
    HarmKind.LOST_TITLE,
    "The title names the page in search results, tabs and screen readers.",
    "Add a <title> that says what the page is about.",
)
BLOCKED_FROM_SEARCH = _rule(
    HarmKind.BLOCKED,
    "Search engines can no longer read these pages, which then fade from their results.",
    "Remove the rule from robots.txt. If it is meant, accept the finding.",
)
