"""Links that change something when they are merely requested, such as "add to cart".

A logout link is one, since it ends the session.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote

from nitpicker.domain.urls.identity import host_of, origin_of, path_of
from nitpicker.domain.urls.patterns import (
    local_part,
    parameters_of,
    pattern_of,
    without_script_ending,
)

_LISTS = "(?:cart|basket|bag|wishlist|watchlist|compare|favou?rites?)"
_CHANGES = "(?:add|remove|delete|empty|clear|update)"
_SHOPPING = (
    f"{_CHANGES}(?:item|product)?(?:to|from)?{_LISTS}|{_LISTS}{_CHANGES}|(?:remove|undo)item"
)
_THINGS = "(?:post|comment|item|product|user|account|file|entry|id)?"
# These are seldom the name of a page that also has an id. The weaker verbs often are.
_STRONG = f"{_SHOPPING}|(?:delete|remove){_THINGS}|destroy|unsubscribe|(?:up|down|un)vote|buynow"
_WEAK = (
    "add|del|trash|vote(?:up|down)?|(?:un|dis)?like|unwatch|(?:un)?(?:follow|publish|flag)"
    "|subscribe|favou?rite|bookmark|wishlist|approve|reject|cancel|toggle|reorder|markread"
    "|edit"  # a wiki locks the page for whoever opens its form
)
_IS_SHOPPING = re.compile(_SHOPPING).fullmatch
_IS_STRONG = re.compile(_STRONG).fullmatch
_IS_VERB = re.compile(f"{_STRONG}|(?:{_WEAK}){_THINGS}").fullmatch
_IS_NONCE = re.compile(r".*nonce|[cx]srf.*|sesskey|formkey|authenticitytoken").fullmatch
_IS_ID = re.compile(r"(?!(?:19|20)\d\d$)\d+|(?=.*\d)[0-9a-f-]{12,}").fullmatch
_MAY_ACT = re.compile(rf"\?|{_CHANGES}|undo|destroy|unsubscribe|vote|buy").search
_COMMANDS = ("action", "act", "do", "op", "cmd", "task", "mode", "route", "wcajax")
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method")
_SENDERS = ("hx-post", "hx-put", "hx-patch", "hx-delete")
_TELLING_ATTRIBUTES = frozenset(("rel", *_METHODS, *_SENDERS))
_SEPARATORS = re.compile(r"%2F|[-_.]")
LOGOUT_LINK = "logout link (--follow-logout)"
LOGIN_PAGE = "login page (--follow-logout)"

_PARTS = re.compile(r"[/?&=;]")
# One word may come first, as in `customer-logout` or `Special:UserLogout`. A slug has more.
_LOGOUT = re.compile(
    r"(?:\w+:)?(?:[a-z]+[-_.]?)?(?:(?:log|sign)[-_]?(?:out|off)|ログアウト)(?:\.\w+)?",
    re.IGNORECASE,
)


def is_surely_an_action(url: str) -> bool:
    """Whether its query orders a change, so that it is not requested however it is reached."""
    if "?" not in url:
        return False
    names, commands = _names_and_commands(url)
    if any(map(_IS_SHOPPING, names + commands)):
        return True
    return any(map(_IS_NONCE, names)) and any(map(_IS_VERB, names + commands + _segments(url)))


def is_action_link(url: str, attributes: Mapping[str, str | None]) -> bool:
    """Whether this link is a button. Another link to the same URL may lead to a page."""
    if _TELLING_ATTRIBUTES.isdisjoint(attributes):
        return _names_an_action(url, False)
    methods = ((attributes.get(name) or "get").lower() for name in _METHODS)
    if any(method != "get" for method in methods) or any(n in attributes for n in _SENDERS):
        return True
    return _names_an_action(url, "nofollow" in (attributes.get("rel") or "").lower())


def action_pattern(url: str) -> str:
    return pattern_of(url, keeps_last_segment=any(map(_IS_VERB, _segments(url)[-2:])))


@lru_cache(maxsize=32_768)
def _names_an_action(url: str, is_nofollow: bool) -> bool:
    """Whether a URL's words ask for an action.

    It takes a verb and something to apply it to: `/vote` alone is a page.
    """
    if not (is_nofollow or _MAY_ACT(local_part(url).lower())):
        return False
    names, commands = _names_and_commands(url)
    is_verb = _IS_VERB if is_nofollow else _IS_STRONG
    if any(map(_IS_NONCE, names)) and (is_nofollow or commands):
        return True
    if any(map(is_verb, commands)) or (is_nofollow and any(map(is_verb, names))):
        return True
    segments = _segments(url)
    pairs = [first + second for first, second in zip(segments, segments[1:], strict=False)]
    is_shopping = any(map(_IS_SHOPPING, segments + pairs))
    parts = [*path_of(url).split("/"), *(value for _, value in parameters_of(url))]
    has_object = any(map(_IS_ID, parts))
    if is_shopping:
        return has_object or bool(names)
    return has_object and any(map(is_verb, [*segments[-3:], *names]))


def _names_and_commands(url: str) -> tuple[list[str], list[str]]:
    pairs = [(_plain(name), value) for name, value in parameters_of(url)]
    commands = [
        _plain("".join(value.split("%2F")[-last:]))  # as in `route=checkout/cart/add`
        for name, value in pairs
        if name in _COMMANDS
        for last in (1, 2)
    ]
    return [name for name, _ in pairs], commands


def _segments(url: str) -> list[str]:
    """Return the segments of a URL's path.

    A file's ending stays, so that `delete.png` is no verb.
    """
    names = (without_script_ending(part) for part in path_of(url).split("/") if part)
    return [name if "." in name else _plain(name) for name in names]


def _plain(name: str) -> str:
    return _SEPARATORS.sub("", name).lower()


def is_logout(url: str) -> bool:
    parts = _PARTS.split(url[len(origin_of(url)) :])
    return any(len(part) < 64 and _LOGOUT.fullmatch(unquote(part)) for part in parts)


def is_same_page(url: str, login_url: str) -> bool:
    """Whether a URL is that of the login page.

    A login page may be given more parameters, such as where to go afterwards.
    """
    ours, theirs = (set(filter(None, u.partition("?")[2].split("&"))) for u in (url, login_url))
    paths = {path_of(one).rstrip("/") for one in (url, login_url)}
    # At the root, only the query tells one page from another.
    has_its_query = theirs <= ours or path_of(login_url) not in ("/", "/index.php")
    return host_of(url) == host_of(login_url) and len(paths) == 1 and has_its_query
