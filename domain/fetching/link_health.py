"""What an answer says of a link. A server that turns a crawler away has not lost the page."""

from enum import Enum, auto
from typing import NamedTuple

from nitpicker.domain.archive import failure_codes
from nitpicker.domain.archive.page import NO_ANSWER, Answer, Page
from nitpicker.domain.fetching.challenges import announces_challenge
from nitpicker.domain.fetching.soft_404s import is_page_for_a_file
from nitpicker.domain.urls import readable

TURNED_AWAY = "blocked or rate-limited ({cause})"
MAY_PASS = "the other host fails for now ({cause})"
RUNS_OF_AN_OUTAGE = 3
# 406 is how some firewalls refuse a robot, and 999 is LinkedIn's way.
_REFUSALS = (401, 403, 406, 407, 429, 451, 999)
_NOT_THE_PAGES_FAULT = (
    failure_codes.TOO_LARGE,
    failure_codes.CHALLENGE,
    failure_codes.ASKED_TO_WAIT,
    failure_codes.NOT_IN_THE_BUILD,
)
# Many sites leave a robot waiting. A visitor reads no robots.txt, and fetches a missing issuer.
_NO_TROUBLE_FOR_A_VISITOR = (
    failure_codes.TIMED_OUT,
    failure_codes.HOST_IS_SILENT,
    failure_codes.MISSING_ISSUER,
    f"{failure_codes.NO_ROBOTS_TXT}: HTTP",
)
_LOOPS = (failure_codes.REDIRECT_LOOP, failure_codes.TOO_MANY_REDIRECTS)


class Health(Enum):
    """Whether a link works, as far as its answer can tell."""

    FINE = auto()
    NOT_REQUESTED = auto()
    UNVERIFIED = auto()
    BROKEN = auto()
    LOOPING = auto()


class Diagnosis(NamedTuple):
    """A link's health, with its cause in words."""

    health: Health
    cause: str = ""

    @property
    def hurts(self) -> bool:
        return self.health in (Health.BROKEN, Health.LOOPING)


def diagnose_page(page: Page | None, has_lasted: bool = False) -> Diagnosis:
    if page is None or not page.is_reached:
        return Diagnosis(Health.NOT_REQUESTED)
    return diagnose(page.answer, page.is_external, page.trace.error, has_lasted)


def is_refused(page: Page) -> bool:
    """Whether the server has kept a page from us, which says nothing of the page."""
    return diagnose_page(page).health is Health.UNVERIFIED


def is_inside_a_loop(url: str, error: str | None) -> bool:
    """Whether a URL is on a redirect loop, and does not only lead into it.

    Each URL of a loop fails with the same words, which name first the one that led into it.
    """
    start = f"{failure_codes.REDIRECT_LOOP}: "
    return bool(error and error.startswith(start) and error.split(" ")[2] != readable(url))


def is_refusal(status: int) -> bool:
    return status in _REFUSALS


def diagnose(
    answer: Answer | None, is_external: bool, error: str | None = None, has_lasted: bool = False
) -> Diagnosis:
    """Judge a link by its answer or its error.

    Another host's 5xx may be a hiccup, or its way to refuse robots, until it `has_lasted`.
    """
    if answer is None:
        return Diagnosis(Health.NOT_REQUESTED)
    if answer.status == NO_ANSWER and is_page_for_a_file(answer.status_text):
        return Diagnosis(Health.BROKEN, answer.status_text)
    if answer.status == NO_ANSWER:
        return _diagnose_silence(error or "no answer", is_external)
    if answer.status < 400:
        return Diagnosis(Health.FINE)
    cause = f"{answer.status} {answer.status_text}".strip()
    # Social networks answer 400 to all but browsers. It does not say that the page is lost.
    if _is_turned_away(answer) or (is_external and answer.status == 400):
        return Diagnosis(Health.UNVERIFIED, TURNED_AWAY.format(cause=cause))
    if is_external and answer.status >= 500 and not has_lasted:
        return Diagnosis(Health.UNVERIFIED, MAY_PASS.format(cause=cause))
    return Diagnosis(Health.BROKEN, cause)


def _diagnose_silence(error: str, is_external: bool) -> Diagnosis:
    if error.startswith(_LOOPS):
        return Diagnosis(Health.LOOPING, error)
    excuses = _NOT_THE_PAGES_FAULT + (_NO_TROUBLE_FOR_A_VISITOR if is_external else ())
    is_unverified = any(words in error for words in excuses)
    return Diagnosis(Health.UNVERIFIED if is_unverified else Health.BROKEN, error)


def _is_turned_away(answer: Answer) -> bool:
    is_resting = answer.status == 503 and "retry-after" in answer.headers
    is_challenge = announces_challenge(answer.status, answer.headers)
    return is_resting or is_challenge or is_refusal(answer.status)
