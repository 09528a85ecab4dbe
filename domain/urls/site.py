"""What belongs to the site: its hosts, and the folders that a recursive crawl stays in."""

import re
from collections.abc import Iterable, Sequence

from nitpicker.domain.urls import host_of, origin_of, path_of

_FILE_NAME = re.compile(r"(?<=/)[^/]*\.[A-Za-z]\w{0,4}$")


def folder_of(url: str) -> str:
    """Return the URL that a start URL's scope begins with. A file stands for its folder."""
    return origin_of(url) + _FILE_NAME.sub("", path_of(url))


def are_twins(host: str, other: str) -> bool:
    return host.removeprefix("www.") == other.removeprefix("www.")


def nearest_root(url: str, roots: Sequence[str]) -> str:
    def nearness(root: str) -> tuple[bool, bool, int]:
        folder = path_of(folder_of(root))
        depth = len(folder) if _is_under(path_of(url), folder) else -1
        return are_twins(host_of(url), host_of(root)), origin_of(url) == origin_of(root), depth

    return max(roots, key=nearness)


class Site:
    """Says which URLs are the site's own, and which are in scope.

    Hosts and paths count. As in the original, scheme and port do not, save between starts.
    """

    def __init__(self, starts: Sequence[str], scope: Sequence[str] = ()) -> None:
        self._hosts = {host_of(url) for url in (*starts, *scope)}
        self._roots: dict[str, set[str]] = {}
        for url in scope:
            self._add_root(folder_of(url))
        for folder in {folder_of(url) for url in starts}:
            # A scope inside the start folder asks for less than that folder.
            if not any(_is_inside(url, folder) for url in scope):
                self._add_root(folder)
        self._foreign: dict[str, set[str]] = {}  # the roots that only other origins have
        origins = {origin_of(url) for url in starts}
        for origin in origins if len(origins) > len(self._hosts) else ():
            own = {path_of(folder_of(u)) for u in starts if origin_of(u) == origin}
            own.update(path_of(folder_of(url)) for url in scope)
            self._foreign[origin] = self._roots.get(host_of(origin), set()) - own

    def is_external(self, url: str) -> bool:
        return host_of(url) not in self._hosts

    def in_scope(self, url: str) -> bool:
        path = path_of(url)
        roots = self._roots.get(host_of(url), set())
        if self._foreign:
            roots = roots - self._foreign.get(origin_of(url), set())
        return any(_is_under(path, root) for root in roots)

    def covers(self, other: "Site") -> bool:
        return all(
            self.in_scope(f"http://{host}{root}")
            for host, roots in other._roots.items()
            for root in roots
        )

    def is_twin(self, url: str) -> bool:
        host = host_of(url)
        return any(are_twins(host, own) for own in self._hosts)

    def adopt_twins(self, hosts: Iterable[str]) -> None:
        """Crawl each host as its twin with or without `www.` is crawled."""
        for host in hosts:
            for own in [own for own in self._roots if are_twins(host, own)]:
                self._roots.setdefault(host, set()).update(self._roots[own])
            self._hosts.add(host)

    def adopt(self, url: str) -> None:
        """Take in the host and the folder of a URL."""
        self._hosts.add(host_of(url))
        self._add_root(folder_of(url))

    def _add_root(self, url: str) -> None:
        self._roots.setdefault(host_of(url), set()).add(path_of(url))


def _is_inside(url: str, folder: str) -> bool:
    return host_of(url) == host_of(folder) and _is_under(path_of(url), path_of(folder))


def _is_under(path: str, root: str) -> bool:
    return path == root or path.startswith(root if root.endswith("/") else root + "/")
