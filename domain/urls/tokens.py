"""Session ids and nonces in URLs. They change without the URL leading anywhere else."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from nitpicker.domain.urls.identity import host_of, origin_of

_NONCE = re.compile(
    r"(?:.*[_.-]|_?wp|x)?(?:csrf|xsrf|nonce)(?:[_.-].*|\w*token|key)?"
    r"|_token|authenticity_token|form_key|sesskey|phpsessid|jsessionid",
    re.IGNORECASE,
)
_SESSION = re.compile(r"(?:.*[_.-])?(?:sid|sess(?:ion)?(?:[_-]?id)?)", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?:.*[_.-])?(?i:u?u?id)|.*[a-z]I[dD]")
_RANDOM = re.compile(r"(?=.*\d)[\w%.-]{8,}|[\w%.-]{16,}", re.ASCII)
_IN_PATH = re.compile(r";jsessionid=[^/?#;]*", re.IGNORECASE)
_SHORTEST_SESSION_ID = 16

# A link's URL and text.
Links = Iterable[tuple[str, str]]


def without_tokens(url: str, learned: Collection[str] = ()) -> str:
    """`learned` holds the parameters that are tokens, each as "HOST NAME"."""
    if "=" not in url:
        return url
    address, mark, fragment = url.partition("#")
    path, _, query = _IN_PATH.sub("", address).partition("?")
    kept = [field for field in query.split("&") if field and not _is_token(path, field, learned)]
    if kept:
        return f"{path}?{'&'.join(kept)}{mark}{fragment}"
    return (path[:-1] if path == f"{origin_of(path)}/" else path) + mark + fragment


def looks_like_token(name: str, value: str) -> bool:
    """Whether a parameter is named and valued like a session id or a nonce. It is only a guess."""
    is_session = len(value) >= _SHORTEST_SESSION_ID and _SESSION.fullmatch(name)
    return bool(_NONCE.fullmatch(name) or (is_session and _RANDOM.fullmatch(value)))


def possible_tokens(links: Links) -> set[str]:
    """The parameters whose values look random."""
    return set(_values(links))


def named_tokens(links: Links) -> set[str]:
    fields = ((url, f.partition("=")) for url, _ in links for f in url.partition("?")[2].split("&"))
    return {f"{host_of(url)} {name}" for url, (name, _, _) in fields if _NONCE.fullmatch(name)}


def differing_at_once(first: Links, second: Links) -> set[str]:
    """The parameters that got new values in the same links, between two fetches of a page."""
    before, after = _values(first), _values(second)
    return {name for name in before.keys() & after.keys() if _is_renewed(before[name], after[name])}


def renewed_everywhere(old: Links, new: Collection[tuple[str, str]]) -> set[str]:
    """The parameters that most links of a page share, with one value that is new in them all."""
    before, after = _values(old), _values(new)
    found = set()
    for name in before.keys() & after.keys():
        targets = {rest for rest, _ in after[name]}
        on_host = {url for url, _ in new if host_of(url) == name.partition(" ")[0]}
        is_shared = len(set(after[name].values())) == 1 and 2 * len(targets) > len(on_host)
        if is_shared and _is_renewed(before[name], after[name]):
            found.add(name)
    return found


def _is_token(path: str, field: str, learned: Collection[str]) -> bool:
    name, _, value = field.partition("=")
    is_learned = f"{host_of(path)} {name}" in learned
    return is_learned and bool(_RANDOM.fullmatch(value) or _NONCE.fullmatch(name))


def _values(links: Links) -> dict[str, dict[tuple[str, str], str]]:
    """For each parameter, its value in each link. A link is the rest of its URL, and its text."""
    values: defaultdict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for url, text in links:
        for name, value, rest in _random_parameters(url) if "?" in url else ():
            values[name][rest, text] = value
    return values


def _random_parameters(url: str) -> Iterator[tuple[str, str, str]]:
    path, _, query = url.partition("?")
    fields = query.split("&")
    for field in fields:
        name, _, value = field.partition("=")
        if _RANDOM.fullmatch(value) and not _IDENTIFIER.fullmatch(name):
            rest = "&".join(other for other in fields if other != field)
            yield f"{host_of(path)} {name}", value, f"{path}?{rest}"


def _is_renewed(before: dict[tuple[str, str], str], after: dict[tuple[str, str], str]) -> bool:
    """If links differ by this value alone, it tells pages apart, and so is no token."""
    shared = before.keys() & after.keys()
    is_telling = len({(rest, value) for (rest, _), value in after.items()}) > len(
        {rest for rest, _ in after}
    )
    is_same_links = 2 * len(shared) > len(after)
    return is_same_links and not is_telling and all(before[key] != after[key] for key in shared)
