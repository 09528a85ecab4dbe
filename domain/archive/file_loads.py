"""Which files load which others, as a stylesheet loads its fonts and pictures."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nitpicker.domain import urls


class FileLoads:
    """It is made from `File.loads` by URL. Both answers reach through any number of files."""

    def __init__(self, loads: Mapping[str, Sequence[str]]) -> None:
        self._children = {
            url: [address.url for address in map(urls.parse, requests) if address]
            for url, requests in loads.items()
        }
        self._parents = defaultdict(list)
        for parent, children in self._children.items():
            for child in children:
                self._parents[child].append(parent)

    def loaded_by(self, files: Iterable[str]) -> dict[str, str]:
        """Return all that they load, each with the file that names it."""
        return _reached(files, self._children)

    def loaders_of(self, url: str) -> list[str]:
        return list(_reached([url], self._parents))


def _reached(starts: Iterable[str], edges: Mapping[str, Sequence[str]]) -> dict[str, str]:
    waiting = [url for url in starts if url in edges]
    found: dict[str, str] = {}
    for source in waiting:
        for url in edges.get(source, ()):
            if url not in found:
                found[url] = source
                waiting.append(url)
    return found
