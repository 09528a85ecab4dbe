"""Which links may carry a token, and how much it takes to prove it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from nitpicker.domain.crawling.likeness import AnswerKind, PageCopy
from nitpicker.domain.urls import path_of
from nitpicker.domain.urls.asset_names import is_asset
from nitpicker.domain.urls.tokens import (
    Parameter,
    Parameters,
    is_nonce_name,
    looks_like_token,
    possible_tokens,
    stem_of,
)

# A value that changes nothing on this many different pages is the session of the run.
_PAGES_OF_A_SESSION = 3
_REFUTATIONS_OF_A_PATH = 3
_MOST_FIRST_LOOKS = 20

# A link's URL and text.
Links = Collection[tuple[str, str]]


class Renewal(NamedTuple):
    """The values that a link has only in this copy of its page.

    `other` is the URL that the same link has in another copy of the page.
    """

    tokens: Parameters
    other: str


class Suspect(NamedTuple):
    """A link that may carry tokens.

    `other` is another spelling of its link. Its `fresh` values changed between two fetches. The
    `issued` ones are handed out as tokens are, and are not merely new or named like one.
    """

    url: str
    tokens: Parameters
    other: str | None
    fresh: Parameters
    issued: Parameters

    @property
    def is_fresh(self) -> bool:
        return set(self.tokens) <= set(self.fresh)

    @property
    def is_issued(self) -> bool:
        return set(self.tokens) <= set(self.issued)


def renewals(links: Links, others: Links) -> dict[str, Renewal]:
    """The links whose values another copy of the page has nowhere, though it has the links."""
    spelled = {_link_key(url, text): url for url, text in others}
    kept = {token for url, _ in others for token in possible_tokens(url)}
    found = {}
    for url, text in links:
        tokens = tuple(token for token in possible_tokens(url) if token not in kept)
        if tokens and (other := spelled.get(_link_key(url, text))):
            found[url] = Renewal(tokens, other)
    return found


class PageLinks:
    """What the links of one page say of their parameters. `fresh` and `new` are its renewals."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self.fresh: Mapping[str, Renewal] = {}
        self.new: Mapping[str, Renewal] = {}
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        self._carriers: defaultdict[Parameter, set[str]] = defaultdict(set)
        for url, _ in links:
            for token in possible_tokens(url):
                self._spellings[stem_of(url)].add(url)
                self._carriers[token].add(stem_of(url))
        self._pages = {stem_of(url) for url, _ in links if not is_asset(stem_of(url))}

    def tells_apart(self, url: str, token: Parameter) -> bool:
        """Whether the page also links to this place with another value."""
        others = (one for link in self._spellings[stem_of(url)] for one in possible_tokens(link))
        return any(other.name == token.name and other != token for other in others)

    def is_shared(self, token: Parameter) -> bool:
        carriers = len(self._carriers[token] & self._pages)
        return carriers > 1 and 2 * carriers > len(self._pages)


class Suspicions:
    """What one run has seen of parameters so far. It chooses what to try, and proves nothing."""

    def __init__(self) -> None:
        self._harmless_on: defaultdict[Parameter | str, set[str]] = defaultdict(set)
        self._confirmed: set[Parameter | str] = set()  # values, and the names of fresh ones
        self._fresh: dict[str, str] = {}  # a name, and one of the values that it has had
        self._refuted: Counter[tuple[str, str]] = Counter()
        self._places: set[tuple[str, str]] = set()
        self._first_looks = 0
        self._met: Counter[str] = Counter()

    def wants_second_copy(self, url: str, is_proved: bool) -> bool:
        """Take note of a new link, and say whether to see if its page gives it another value."""
        is_due = False
        for token in possible_tokens(url):
            place = (path_of(stem_of(url)), token.name)
            is_due |= place not in self._places and self._first_looks < _MOST_FIRST_LOOKS
            self._places.add(place)
            # An endless supply of values is found out when their number has doubled.
            self._met[token.name] += 1
            is_due |= self._met[token.name].bit_count() == 1
            is_due |= self._is_like_fresh(token) and (is_proved or not self._is_refuted(url, token))
        return is_due

    def took_second_copy(self) -> None:
        self._first_looks += 1

    def suspect(self, url: str, page: PageLinks) -> Suspect | None:
        fresh, new = page.fresh.get(url), page.new.get(url)
        issued, doubtful = [], []
        for token in possible_tokens(url):
            is_new = new is not None and token in new.tokens
            is_odd = looks_like_token(*token) or (is_new and not is_asset(url))
            if self._is_refuted(url, token):
                continue
            if (fresh and token in fresh.tokens) or self._is_vouched_for(token):
                issued.append(token)
            elif is_odd and not page.tells_apart(url, token):
                if page.is_shared(token):
                    issued.append(token)
                elif not (new and _is_serial(token, new.other)):
                    doubtful.append(token)
        tokens = tuple(token for token in possible_tokens(url) if token in (*issued, *doubtful))
        renewal = fresh or new
        other = renewal.other if renewal else None
        suspect = Suspect(url, tokens, other, fresh.tokens if fresh else (), tuple(issued))
        return suspect if tokens else None

    def is_trusted(self, url: str, tokens: Parameters, page: PageLinks, is_first: bool) -> bool:
        """Whether new values in a proved pattern need no test. `is_first` says none came before."""
        fresh = page.fresh.get(url)

        def is_trusted(token: Parameter) -> bool:
            if self._is_like_fresh(token):
                is_fresh = fresh is not None and token in fresh.tokens
                return is_fresh or not (page.fresh or page.tells_apart(url, token))
            return is_first and len(self._harmless_on.get(token, ())) >= _PAGES_OF_A_SESSION

        return all(map(is_trusted, tokens))

    def note_alike(self, url: str, tokens: Parameters, fresh: Parameters, copy: PageCopy) -> None:
        if copy.shown not in (AnswerKind.PAGE, AnswerKind.NOTICE):
            return
        for token in tokens:
            is_fresh = token in fresh
            for key in (token, token.name) if is_fresh else (token,):
                pages = self._harmless_on[key]
                if len(pages) < _PAGES_OF_A_SESSION:
                    pages.add(stem_of(url) if copy.shown is AnswerKind.PAGE else copy.title)
                if copy.shown is AnswerKind.PAGE or len(pages) >= _PAGES_OF_A_SESSION:
                    self._confirmed.add(key)
            if is_fresh and token.name in self._confirmed:
                self._fresh[token.name] = token.value

    def note_different(self, url: str, tokens: Iterable[Parameter]) -> None:
        self._refuted.update(_kind_of(url, token) for token in tokens)

    def is_enough(self, suspect: Suspect, shown: AnswerKind) -> bool:
        """Whether it is proof that two spellings both show this. Two error pages alone are none."""
        if shown is AnswerKind.PAGE:
            return True
        unnamed = tuple(token for token in suspect.tokens if not is_nonce_name(token.name))
        if self.are_confirmed(suspect._replace(tokens=unnamed)):
            return True
        return suspect.is_issued and shown in (AnswerKind.REDIRECT, AnswerKind.NOT_REQUESTED)

    def are_confirmed(self, suspect: Suspect) -> bool:
        """Whether its tokens have proved to change nothing on other pages."""
        return all(
            token in self._confirmed or (token in suspect.fresh and token.name in self._confirmed)
            for token in suspect.tokens
        )

    def _is_vouched_for(self, token: Parameter) -> bool:
        return token in self._confirmed or is_nonce_name(token.name)

    def _is_like_fresh(self, token: Parameter) -> bool:
        known = self._fresh.get(token.name)
        return known is not None and abs(len(known) - len(token.value)) * 4 <= len(known)

    def _is_refuted(self, url: str, token: Parameter) -> bool:
        """Whether a parameter has often enough proved to be no token.

        A thousand stories under one `sid` are not all tried.
        """
        return self._refuted[_kind_of(url, token)] >= _REFUTATIONS_OF_A_PATH


def _kind_of(url: str, token: Parameter) -> tuple[str, str]:
    return stem_of(url), token.name


def _is_serial(token: Parameter, other: str) -> bool:
    """Whether one value counts on from the other.

    `TEA-2026-001` after `TEA-2026-000` is the next of a series. A time stamp may be a nonce.
    """
    return not token.value.isdigit() and any(
        name == token.name and token.value.startswith(value[: len(value) // 2 + 1])
        for name, value in possible_tokens(other)
    )


def _link_key(url: str, text: str) -> tuple[str, str]:
    """Return what finds a link again in another copy. A link may show its own URL."""
    return stem_of(url), "" if any(value in text for _, value in possible_tokens(url)) else text
