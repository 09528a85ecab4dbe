"""Why a URL failed or was not requested: the forms that an archive stores, and their wording."""

import json
from functools import lru_cache

from nitpicker.domain.archive import failure_codes as codes
from nitpicker.domain.text.words import Words, reworded

_OF_CONNECTIONS = (
    "no answer",
    "the connection was dropped",
    "connection refused",
    "connection reset by peer",
    "broken pipe",
    "the host name does not resolve",
    "bad certificate: {detail}; see --ca-bundle and --insecure",
    "TLS failed: {detail}",
    "the URL cannot be requested: {detail}",
    "a header cannot be sent as it is",
    codes.TIMED_OUT,
    codes.TIMED_OUT + " after {seconds} s (--timeout)",
    "{host} " + codes.HOST_IS_SILENT,
    "each worker that took this URL died",
)
_OF_ANSWERS = (
    codes.REDIRECT_LOOP + ": {hops}",
    codes.TOO_MANY_REDIRECTS + " --max-redirects: {hops}",
    "redirect to a malformed URL",
    codes.NO_ROBOTS_TXT + ": {cause}",
    "{host} " + codes.ASKED_TO_WAIT + " {seconds} s, which is past --max-wait",
    codes.CHALLENGE + " (HTTP {status})",
    codes.PAGE_FOR_A_FILE + " (HTTP {status})",
    codes.TOO_LARGE + ": over {limit} bytes ({flag})",
    codes.NOT_IN_THE_BUILD,
    "304 Not Modified, though we hold no copy",
    "the body is cut off",
    "the body is not valid {coding} data",
    "the page cannot be read ({detail})",
)
_OF_BROWSERS = (
    "the page needs {url}, which fails",
    "the browser does not show the page: {detail}",
    "the page's scripts keep it from being read",
    "the page crashes the browser",
    "a script was still running after {seconds} s (--timeout)",
)
_OF_SKIPS = (
    "not requested",
    "excluded",
    "excluded by a keyword",
    "excluded by the keyword {text}",
    "blocked by robots.txt",
    "private address (--allow-private)",
    "deeper than --max-depth {limit}",
    "past --max-pages {limit}",
    "URL longer than {limit} characters (--max-url-length)",
    "logout link (--follow-logout)",
    "login page (--follow-logout)",
    "crawler trap: the path repeats {text} (--max-path-repeats)",
    "link that acts (--include {glob})",
    "crawler trap: another view that the site keeps out of search (--include {glob})",
    "crawler trap: empty pages without end (--include {glob})",
)
CAUSES = (*_OF_CONNECTIONS, *_OF_ANSWERS, *_OF_BROWSERS, *_OF_SKIPS)


@lru_cache(maxsize=1024)
def cause_in(_: Words, cause: str) -> str:
    """Word a stored cause in the reader's language.

    One that a library or the system has worded stays as it is.
    """
    return reworded(skip_cause(cause), CAUSES, CAUSES, _)


def skip_cause(reason: str) -> str:
    """Return a skip reason that is fit to show.

    For a keyword the original stores a JSON object, with the URL's password in it.
    """
    if not reason.startswith("{"):
        return reason
    try:
        return f"excluded by the keyword {json.loads(reason)['matchedText']}"
    except (ValueError, KeyError):
        return "excluded by a keyword"
