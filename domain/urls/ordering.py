"""The natural order of URLs, for the `order` column."""

from collections.abc import Callable
from functools import cache, lru_cache
from urllib.parse import unquote

from nitpicker.domain.urls import host_of, path_of

# They sort before any text, so what ends sooner comes first.
_END_OF_PART, _END_OF_SEGMENT, _NUMBER = "\1", "\2", "\3"


def natural_key(url: str) -> str:
    """Sort by host, then folder by folder with its index page first, then by query.

    The key is one string, which is small, is quick to compare, and which a database can sort.
    """
    segments = "".join(map(_segment_key, path_of(url).split("/")[1:]))
    return _END_OF_PART.join((host_of(url), segments, _natural(url.partition("?")[2]), url))


@lru_cache(maxsize=4096)
def _segment_key(segment: str) -> str:
    name = unquote(segment)
    is_index = name.partition(".")[0].lower() in ("", "index")
    return f"{not is_index:d}{_natural(name)}{_END_OF_SEGMENT}"


def _natural(text: str) -> str:
    """Return a text that sorts its numbers by value. A number is preceded by its length."""
    return text and "".join(
        part if isinstance(part, str) else f"{_NUMBER}{len(str(part)):04}{part}"
        for part in _splitter()(text)
    )


@cache
def _splitter() -> Callable[[str], tuple[object, ...]]:
    from natsort import natsort_keygen, ns  # slow to import, and `history` sorts nothing

    return natsort_keygen(alg=ns.INT | ns.IGNORECASE)
