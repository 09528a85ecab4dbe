"""The site under another address, where it stands before it goes live."""

from nitpicker.domain import urls
from nitpicker.domain.urls.site import folder_of


class Staging:
    """Maps URLs between the live site and its staging address.

    `start` is the live site's start URL, and `to` stands for it or for its host.
    """

    def __init__(self, start: str, to: str) -> None:
        folder = urls.path_of(folder_of(start)).rstrip("/")
        path = urls.path_of(folder_of(to)).rstrip("/")
        self._folder = "" if not path or path.endswith(folder) else folder
        self._base = urls.origin_of(to) + (path if self._folder else path.removesuffix(folder))
        self._origin = urls.origin_of(start)
        bare = self._origin.partition("://")[2].removeprefix("www.")
        spellings = {f"{s}://{www}{bare}" for s in ("http", "https") for www in ("", "www.")}
        self._origins = spellings - {urls.origin_of(to)}
        if self._base != self._origin:  # else it is the live site itself
            self._origins.add(self._origin)
        self._is_inside = urls.origin_of(to) == self._origin

    def staged(self, url: str) -> str:
        """Return a URL of the live site as the staging site has it. Any other stays as it is."""
        origin = urls.origin_of(url)
        if origin not in self._origins or (self._is_inside and _is_under(url, self._base)):
            return url
        if not _is_under(url, origin + self._folder):
            return url
        rest = url[len(origin + self._folder) :]
        return self._base + (rest or ("/" if self._base != urls.origin_of(self._base) else ""))

    def live(self, url: str) -> str:
        if not _is_under(url, self._base):
            return url
        return self._origin + self._folder + url[len(self._base) :]


def _is_under(url: str, base: str) -> bool:
    return url.startswith(base) and url[len(base) : len(base) + 1] in ("", "/", "?")
