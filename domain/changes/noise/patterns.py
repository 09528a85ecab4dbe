"""The noise that one change shows by itself."""

import re
from functools import lru_cache

from nitpicker.domain.archive.changes import URL_LISTS, Change, Noise
from nitpicker.domain.config.ignore_rules import IgnoreRules
from nitpicker.domain.text.code import without_secrets
from nitpicker.domain.text.dates import without_relative_dates
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.tokens import without_tokens

_CODE = ("scripts", "stylesheets")
_compiled = lru_cache(maxsize=256)(re.compile)


def steady_text(text: str, rules: IgnoreRules) -> str:
    return without_relative_dates(_without_ignored(text, rules))


def steady_pair(field: str, pair: tuple[str, str], rules: IgnoreRules) -> tuple[str, str]:
    key, text = pair
    if field in URL_LISTS:
        key = _without_ignored(without_tokens(key, rules.tokens), rules)
    return key, steady_text(without_secrets(text) if field in _CODE else text, rules)


def noise_in(change: Change, rules: IgnoreRules) -> str:
    """Return the reason to set a change aside, or nothing."""
    old, new = change.old, change.new
    if old == new:
        return ""
    if old is None or new is None:
        text = max(change.texts)
        is_ignored = rules.patterns and text and not _without_ignored(text, rules)
        return Noise.IGNORE_TEXT if is_ignored else ""
    if isinstance(old, str) and isinstance(new, str):
        field = "links" if any(change.urls) else "text"
        old, new = ((side, "") if field == "links" else ("", side) for side in (old, new))
    elif isinstance(old, tuple):
        field = change.field
    else:
        return ""
    if steady_pair(field, old, rules) != steady_pair(field, new, rules):
        return ""
    built_in = rules._replace(patterns=())
    if rules.patterns and steady_pair(field, old, built_in) != steady_pair(field, new, built_in):
        return Noise.IGNORE_TEXT
    return Noise.TOKEN if old[1] == new[1] or field in _CODE else Noise.RELATIVE_DATE


def _without_ignored(text: str, rules: IgnoreRules) -> str:
    for pattern in rules.patterns:
        text = one_line(_compiled(pattern).sub("", text))
    return text
