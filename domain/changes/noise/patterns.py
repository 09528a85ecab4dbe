"""The noise that has been named: by the user, or by the proof that a parameter is a session id."""

from collections.abc import Hashable
from typing import Any

from nitpicker.domain.archive.changes import URL_FIELDS, URL_LISTS, Change, Noise
from nitpicker.domain.config.ignore_rules import IgnoreRules, ignored_pattern
from nitpicker.domain.text.ages import without_ages
from nitpicker.domain.text.code import form_of
from nitpicker.domain.text.excerpts import one_line
from nitpicker.domain.urls.tokens import without_tokens

_CODE = ("scripts", "stylesheets")


def without_ignored(change: Change, rules: IgnoreRules) -> Change:
    """The change without the text that the user has named, and without proved session ids."""
    old, new = (_steady(change.field, side, rules) for side in (change.old, change.new))
    return change._replace(old=old, new=new)


def pairing_key(field: str, value: Any, rules: IgnoreRules) -> Hashable:
    """Return a key that is equal for two versions of one thing, wherever they are.

    It proves nothing.
    """
    value = _steady(field, value, rules)
    if isinstance(value, str):
        return without_ages(value)
    return value[0], form_of(value[1]) if field in _CODE else without_ages(value[1])


def noise_in(change: Change, rules: IgnoreRules) -> str:
    """Return the reason to set a change aside, or nothing."""
    field, old, new = change[:3]
    if old == new or not (rules.patterns or any(change.urls)):
        return ""
    if old is None or new is None:
        text = max(change.texts)
        is_ignored = rules.patterns and text and not _without_ignored(text, rules)
        return Noise.IGNORE_TEXT if is_ignored else ""
    for reason, applied in ((Noise.TOKEN, rules._replace(patterns=())), (Noise.IGNORE_TEXT, rules)):
        if _steady(field, old, applied) == _steady(field, new, applied):
            return reason
    return ""


def _steady(field: str, value: Any, rules: IgnoreRules) -> Any:
    if isinstance(value, str):
        return _without_ignored(
            without_tokens(value, rules.tokens) if field in URL_FIELDS else value, rules
        )
    if not isinstance(value, tuple):
        return value
    key, text = value
    if field in URL_LISTS:
        key = _without_ignored(without_tokens(key, rules.tokens), rules)
    return key, _without_ignored(text, rules)


def _without_ignored(text: str, rules: IgnoreRules) -> str:
    for pattern in rules.patterns:
        text = one_line(ignored_pattern(pattern).remove_from(text))
    return text
