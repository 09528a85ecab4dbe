"""When a run's result is so unlikely to be true that it is not saved."""

from nitpicker.domain.credentials import HOW_TO_AUTHENTICATE
from nitpicker.domain.page import Page, State
from nitpicker.domain.urls import readable

_FEWEST_PAGES_TO_JUDGE = 20


def why_not_a_page(start: Page, end: Page) -> str | None:
    """Say what is wrong with a start URL whose redirects, if any, lead to `end`."""
    name = readable(start.url)
    if start.state is State.FAILED:
        end = start
    if end.url != start.url:
        name += f" redirects to {readable(end.url)}, which"
    if end.state is State.SKIPPED:
        return f"{name} is skipped ({end.skip_reason})"
    if end.trace.error:
        return f"{name} failed: {end.trace.error}"
    if end.answer and not end.answer.is_success:
        advice = f"; {HOW_TO_AUTHENTICATE}" if end.answer.status == 401 else ""
        return f"{name} answers {end.answer.status} {end.answer.status_text}".strip() + advice
    return None if end.is_target else f"{name} is outside the site"


def mass_loss(live_pages: int, lost_pages: int) -> str | None:
    if live_pages >= _FEWEST_PAGES_TO_JUDGE and lost_pages * 2 > live_pages:
        return (
            f"{lost_pages} of {live_pages} pages would become failed or unlinked, "
            "as happens behind a maintenance page or a login wall"
        )
    return None
