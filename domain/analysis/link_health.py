"""What an answer says of a link. A server that turns a crawler away has not lost the page."""

from enum import Enum, auto
from typing import NamedTuple

from nitpicker.domain import causes
from nitpicker.domain.analysis.crawled import is_reached
from nitpicker.domain.page import NO_ANSWER, Answer, Page

# 406 is how some firewalls refuse a robot, and 999 is LinkedIn's way.
_TURNED_AWAY = (401, 403, 406, 407, 429, 451, 999)
_BOT_WALL_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-datadome")
_SILENCES = (causes.TIMED_OUT, causes.HOST_IS_SILENT)
_LOOPS = (causes.REDIRECT_LOOP, causes.TOO_MANY_REDIRECTS)


class Health(Enum):
    FINE = auto()
    NOT_REQUESTED = auto()
    UNVERIFIED = auto()
    BROKEN = auto()
    LOOPING = auto()


class Diagnosis(NamedTuple):
    health: Health
    cause: str = ""


def diagnose_page(page: Page | None) -> Diagnosis:
    if page is None or not is_reached(page):
        return Diagnosis(Health.NOT_REQUESTED)
    return diagnose(page.answer, page.is_external, page.trace.error)


def diagnose(answer: Answer | None, is_external: bool, error: str | None = None) -> Diagnosis:
    if answer is None:
        return Diagnosis(Health.NOT_REQUESTED)
    if answer.status == NO_ANSWER:
        return _diagnose_silence(error or "no answer", is_external)
    if answer.status < 400:
        return Diagnosis(Health.FINE)
    cause = f"{answer.status} {answer.status_text}".strip()
    if _is_turned_away(answer):
        return Diagnosis(Health.UNVERIFIED, f"blocked or rate-limited ({cause})")
    return Diagnosis(Health.BROKEN, cause)


def _diagnose_silence(error: str, is_external: bool) -> Diagnosis:
    if error.startswith(_LOOPS):
        return Diagnosis(Health.LOOPING, error)
    # Many sites leave a robot waiting instead of refusing it.
    is_stalled = is_external and any(words in error for words in _SILENCES)
    is_unverified = is_stalled or error.startswith(causes.TOO_LARGE)
    return Diagnosis(Health.UNVERIFIED if is_unverified else Health.BROKEN, error)


def _is_turned_away(answer: Answer) -> bool:
    if answer.status == 503:
        return any(name in answer.headers for name in ("retry-after", *_BOT_WALL_HEADERS))
    is_challenge = answer.status == 405 and "x-amzn-waf-action" in answer.headers
    return is_challenge or answer.status in _TURNED_AWAY
