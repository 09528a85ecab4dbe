"""Which new file is an old document: one with its bytes, or the only one with its name."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from nitpicker.domain.relaunch.sites import Stop, Stops
from nitpicker.domain.urls import path_of


class Documents:
    def __init__(self, old: Stops, new: Stops) -> None:
        self._old, self._new = old, new
        self._old_files, self._new_files = _indexed(old), _indexed(new)

    def best(self, url: str) -> str | None:
        name = _name_of(url)
        if same := self._new_files.get(self._old[url].digest or ""):
            return min(same, key=lambda new: (_name_of(new) != name, len(new), new))
        named = [new for new in self._new_files.get(name, ()) if self.holds(url, new)]
        return named[0] if len(named) == 1 == len(self._old_files[name]) else None

    def holds(self, url: str, new: str) -> bool:
        """A new edition keeps its name, and is no other old document."""
        digest = self._new[new].digest
        if self._new[new].is_html:
            return False
        if digest and digest == self._old[url].digest:
            return True
        return _name_of(url) == _name_of(new) and digest not in self._old_files


def _indexed(stops: Stops) -> dict[str, list[str]]:
    files = defaultdict(list)
    for url, stop in stops.items():
        for key in _keys_of(url, stop):
            files[key].append(url)
    return dict(files)


def _keys_of(url: str, stop: Stop) -> Iterator[str]:
    if stop.is_served and not stop.is_html:
        yield from filter(None, (stop.digest, _name_of(url)))


def _name_of(url: str) -> str:
    """Its slash keeps it apart from any digest."""
    return "/" + unquote(path_of(url).rpartition("/")[2]).casefold()
