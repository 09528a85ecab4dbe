"""URLs that are versions of one thing: in another language, on a later page, in another size."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from nitpicker.domain.urls import origin_of
from nitpicker.domain.urls.asset_names import without_cache_busters

_LANGUAGE = re.compile(r"/[a-z]{2}(?:[-_][a-zA-Z]{2,4}){0,2}(?=/|$)")
_PAGE_NUMBER = re.compile(r"/page/\d+(?=/?$)|[?&](?:page|paged|offset|start)=\d+$")
_PICTURE = re.compile(r"\.(?:avif|gif|jpe?g|png|webp)(?=[?&]|$)", re.IGNORECASE)
_SIZE = re.compile(
    r"[-_.](?:(?:fill|max|min)-)?\d+x\d+(?=[-.@])|[-_]\d+w(?=\.)|\.(?:width|height)-\d+(?=\.)"
    r"|@\dx(?=\.)|-scaled(?=\.)|[?&](?:w|h|width|height|q|quality|dpr|size|resize|fit)=[^&]*"
)


class LanguageFolders:
    """The folders that hold a site's translations.

    A folder counts if it is named like a language and most of its pages exist beside it too.
    """

    def __init__(self, pages: Collection[str]) -> None:
        folders = defaultdict(list)
        for url in pages:
            for folder, rest in _candidates(url):
                folders[folder].append(rest)
        copies = Counter(rest for rests in folders.values() for rest in rests)
        copies.update(url.rstrip("/") for url in pages)
        self._folders = {
            folder
            for folder, rests in folders.items()
            if 2 * sum(copies[rest] > 1 for rest in rests) > len(rests)
        }

    def without_language(self, url: str) -> str:
        """Drop a URL's language folder. `/ja/tea`, `/en/tea` and `/tea` give the same."""
        address, mark, fragment = url.partition("#")
        rests = (rest for folder, rest in _candidates(address) if folder in self._folders)
        return next(rests, address.rstrip("/")) + mark + fragment


def first_page(url: str) -> str:
    """Return the first page of a paged list.

    `/news/page/2/` and `/news/?page=2` continue `/news`.
    """
    return _PAGE_NUMBER.sub("", url).rstrip("/")


def picture_of(url: str) -> str | None:
    """What all sizes and formats of a picture have in common. Any other file gives None."""
    if not _PICTURE.search(url):
        return None
    return _PICTURE.sub("", _SIZE.sub("", without_cache_busters(url)))


def _candidates(url: str) -> Iterator[tuple[str, str]]:
    """Yield each folder that may be a language's, with the URL that is left without it."""
    for found in _LANGUAGE.finditer(url, len(origin_of(url)), len(url.partition("?")[0])):
        yield url[: found.end()], (url[: found.start()] + url[found.end() :]).rstrip("/")
