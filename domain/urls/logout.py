"""Links that end a session when they are merely requested."""

import re
from urllib.parse import unquote

from nitpicker.domain.urls.identity import host_of, origin_of, path_of

LOGOUT_LINK = "logout link (--follow-logout)"
LOGIN_PAGE = "login page (--follow-logout)"

_PARTS = re.compile(r"[/?&=;]")
# One word may come first, as in `customer-logout` or `Special:UserLogout`. A slug has more.
_LOGOUT = re.compile(
    r"(?:\w+:)?(?:[a-z]+[-_.]?)?(?:(?:log|sign)[-_]?(?:out|off)|ログアウト)(?:\.\w+)?",
    re.IGNORECASE,
)


def is_logout(url: str) -> bool:
    parts = _PARTS.split(url[len(origin_of(url)) :])
    return any(len(part) < 64 and _LOGOUT.fullmatch(unquote(part)) for part in parts)


def is_same_page(url: str, login_url: str) -> bool:
    """A login page may be given more parameters, such as where to go afterwards."""
    ours, theirs = (set(filter(None, u.partition("?")[2].split("&"))) for u in (url, login_url))
    paths = {path_of(one).rstrip("/") for one in (url, login_url)}
    # At the root, only the query tells one page from another.
    has_its_query = theirs <= ours or path_of(login_url) not in ("/", "/index.php")
    return host_of(url) == host_of(login_url) and len(paths) == 1 and has_its_query
