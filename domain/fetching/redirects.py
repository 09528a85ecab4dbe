"""Redirect chains: how they end, and how stored ones follow a change further along."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nitpicker.domain.archive.page import Redirect
from nitpicker.domain.urls import readable


class Hop(NamedTuple):
    """One redirect on a request's way: the URL that gave it, and its status."""

    url: str
    status: int
    fragment: str | None = None


def is_loop(hops: Sequence[Hop], url: str) -> bool:
    # A URL may come twice: some sites send a visitor away for a cookie and then back.
    return sum(hop.url == url for hop in hops) >= 3


def describe(hops: Sequence[Hop], url: str) -> str:
    return " -> ".join(readable(step) for step in (*(hop.url for hop in hops), url))


def straightened(hops: Sequence[Hop], end: str) -> tuple[Hop, ...]:
    """Cut out every detour that comes back to a URL, `end` included."""
    path: list[Hop] = []
    for hop in (*hops, Hop(end, 0)):
        seen = [step.url for step in path]
        if hop.url in seen:
            del path[seen.index(hop.url) :]
        path.append(hop)
    return tuple(path[:-1])


def split_loop(hops: Sequence[Hop], url: str) -> tuple[tuple[Hop, ...], list[str]]:
    """Return the hops that lead into a loop, and the URLs that make it up."""
    visited = [hop.url for hop in hops]
    start = visited.index(url)
    return straightened(hops[:start], url), list(dict.fromkeys(visited[start:]))


def rows_of_chain(
    hops: Sequence[Hop], end: str, destination: str
) -> Iterator[tuple[str, Redirect]]:
    """Yield the redirect to store for each hop.

    Every hop points at the final row, and remembers its own code and next step.
    """
    following = [*(hop.url for hop in hops[1:]), end]
    for hop, next_url in zip(hops, following, strict=False):
        yield hop.url, Redirect(destination, next_url, hop.status, hop.fragment)


def repointed(redirects: Mapping[str, Redirect]) -> dict[str, Redirect]:
    """Return the redirects whose chain now ends somewhere else: A -> B once B -> C."""
    changed = {}
    for url, redirect in redirects.items():
        seen, end = {url}, redirect.next_url
        while end in redirects and end not in seen:
            seen.add(end)
            end = redirects[end].next_url
        if end not in seen and end != redirect.destination:
            changed[url] = redirect._replace(destination=end)
    return changed
