"""Session ids and nonces in URLs. They change without the URL leading anywhere else.

A proof covers one pattern, which is a URL with `*` for the values of its tokens. It is stored as

    PATTERN                  the page is the same without them
    PATTERN needed           the page needs them, but is the same with other values
    PATTERN except FIELDS    these values lead to a page of their own
"""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from nitpicker.domain.urls.identity import origin_of

_NONCE = re.compile(
    r"(?:.*[_.-]|_?wp|x)?(?:csrf|xsrf|nonce)(?:[_.-].*|\w*token|key)?"
    r"|_token|authenticity_token|form_key|sesskey|phpsessid|jsessionid",
    re.IGNORECASE,
)
_SESSION = re.compile(r"(?:.*[_.-])?(?:sid|sess(?:ion)?(?:[_-]?id)?)", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*(?:\d|[a-z][A-Z]))[\w%.!-]{8,}|[\w%.!-]{16,}", re.ASCII)
_IN_PATH = re.compile(r";([^=/;]+)=([^/;]*)")
_STARRED = re.compile(r"[?&;]([^?&;=]+)=\*(?![^&;/?])")
_SHORTEST_SESSION_ID = 16
_MOST_IN_A_URL = 4
_ANY = "*"


class Parameter(NamedTuple):
    """A parameter of a URL's query, or of its path, as in `/cart;jsessionid=1A2B`."""

    name: str
    value: str

    def __str__(self) -> str:
        return f"{self.name}={self.value}"


Parameters = tuple[Parameter, ...]


class Proof(NamedTuple):
    """The tokens that a proof finds in one URL.

    `bare` stands for every URL that differs from the proved one only by these tokens.
    """

    tokens: Parameters
    pattern: str
    bare: str


def without_tokens(url: str, proofs: Collection[str] = ()) -> str:
    """Take out what is proved to be a token. One that the page needs leaves `*` as its value."""
    if not proofs or "=" not in url:
        return url
    address, mark, fragment = url.partition("#")
    proof = proof_for(address, proofs)
    return proof.bare + mark + fragment if proof else url


def looks_like_token(name: str, value: str) -> bool:
    """Whether a parameter is named and valued like a session id or a nonce. It is only a guess."""
    is_session = len(value) >= _SHORTEST_SESSION_ID and _SESSION.fullmatch(name)
    return is_nonce_name(name) or bool(is_session and _RANDOM.fullmatch(value))


def is_nonce_name(name: str) -> bool:
    """Whether a parameter is named as a nonce is.

    Unlike `sid` or `session`, such a name has no other common meaning.
    """
    return _NONCE.fullmatch(name) is not None


@lru_cache(maxsize=2**14)
def possible_tokens(url: str) -> Parameters:
    """The parameters whose names or values make them worth a look."""
    if "=" not in url:
        return ()
    path, _, query = url.partition("?")
    fields = [*_IN_PATH.findall(path), *(field.partition("=")[::2] for field in query.split("&"))]
    found = (
        Parameter(name, value)
        for name, value in fields
        if _RANDOM.fullmatch(value) or (value not in ("", _ANY) and is_nonce_name(name))
    )
    return tuple(sorted(found, key=lambda one: not looks_like_token(*one))[:_MOST_IN_A_URL])


def subsets(parameters: Sequence[Parameter]) -> Iterator[Parameters]:
    """Yield the subsets of some parameters. The largest come first."""
    for size in range(len(parameters), 0, -1):
        yield from combinations(parameters, size)


def proof_for(url: str, proofs: Container[str]) -> Proof | None:
    """Return the proof that covers a URL. The narrowest proof counts, since it merges the least."""
    for tokens in reversed(list(subsets(possible_tokens(url)))):
        pattern = pattern_of(url, tokens)
        if exception(url, tokens) in proofs:
            continue
        if pattern in proofs:
            return Proof(tokens, pattern, without(url, tokens))
        if as_needed(pattern) in proofs:
            return Proof(tokens, pattern, pattern)
    return None


def as_needed(pattern: str) -> str:
    return f"{pattern} needed"


def exception(url: str, tokens: Parameters) -> str:
    return f"{pattern_of(url, tokens)} except {'&'.join(map(str, tokens))}"


def is_proof(entry: str) -> bool:
    """Whether a stored entry is a proof.

    Format 2 stored "HOST NAME" for a parameter that it had only guessed to be a token.
    """
    return "://" in entry.partition(" ")[0]


def pattern_of(url: str, tokens: Parameters) -> str:
    return _rewritten(url, {str(token): f"{token.name}={_ANY}" for token in tokens})


def without(url: str, tokens: Parameters) -> str:
    return _rewritten(url, dict.fromkeys(map(str, tokens), ""))


@lru_cache(maxsize=2**14)
def stem_of(url: str) -> str:
    """What URLs share if they differ only by possible tokens. It says what to try, and no more."""
    starred = (Parameter(name, _ANY) for name in _STARRED.findall(url))
    tokens = (*possible_tokens(url), *starred)
    return without(url, tokens) if tokens else url


def _rewritten(url: str, fields: dict[str, str]) -> str:
    def in_path(found: re.Match[str]) -> str:
        field = fields.get(found[0][1:], found[0][1:])
        return field and f";{field}"

    path, _, query = url.partition("?")
    path = _IN_PATH.sub(in_path, path)
    if query := "&".join(filter(None, (fields.get(field, field) for field in query.split("&")))):
        return f"{path}?{query}"
    return path[:-1] if path == f"{origin_of(path)}/" else path
