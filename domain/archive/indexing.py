"""Whether a page asks search engines to leave it out."""

import re

from nitpicker.domain.archive.page import Page

# `none` stands for "noindex, nofollow", but not as a value, as in "max-image-preview:none".
_NOINDEX = re.compile(r"\bnoindex\b|(?:^|,|bot:)\s*none\b", re.IGNORECASE)


def header_says_noindex(robots_tag: str | None) -> bool:
    return bool(_NOINDEX.search(robots_tag or ""))


def is_noindex(page: Page) -> bool:
    robots_tag = page.answer.headers.get("x-robots-tag") if page.answer else None
    return bool(page.meta.noindex) or header_says_noindex(robots_tag)
