"""What the start page says of a run. All other pages are reached through it."""

import re

from nitpicker.domain.archive.page import Page, State, Version
from nitpicker.domain.config.credentials import HOW_TO_AUTHENTICATE
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls import readable

_PASSWORD_FIELD = re.compile(r"<input\b[^<>]*\btype\s*=\s*[\"']?password", re.IGNORECASE)
_PAGES_BESIDE_A_LOGIN = 10  # signing up, a lost password, the terms
_OLD_PAGES_FOR_A_NEW_ONE = 4
_FEWEST_CUT_OFF = 3
# A smaller site may well lose most of its pages with one link.
_FEWEST_PAGES_OF_A_LARGE_SITE = 20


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


def cut_off_pages(
    before: Version, now: Version, unreached: list[str], new_pages: int, all_pages: int
) -> list[str]:
    """Return the unreached pages if a wall has cut them off, and the start page if it is the wall.

    They were not requested, so they have no answers to be judged by. They count unless the site
    has moved to new URLs, or is small and its start page is still itself.
    """
    is_replaced = one_line(before.page.meta.title) != one_line(now.page.meta.title)
    is_login = is_replaced and _asks_for_password(now) and not _asks_for_password(before)
    own_pages = new_pages - (_PAGES_BESIDE_A_LOGIN if is_login else 0)
    has_moved = own_pages * _OLD_PAGES_FOR_A_NEW_ONE >= len(unreached)
    if has_moved or not (is_login or len(unreached) >= _FEWEST_CUT_OFF):
        return []
    if is_replaced:
        return [*unreached, before.page.url]
    return unreached if all_pages >= _FEWEST_PAGES_OF_A_LARGE_SITE else []


def _asks_for_password(version: Version) -> bool:
    return bool(version.snapshot and _PASSWORD_FIELD.search(version.snapshot.html()))
