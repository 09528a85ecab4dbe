"""The natural order of URLs, for the `order` column."""

from functools import lru_cache
from urllib.parse import unquote

from natsort import natsort_keygen, ns

from nitpicker.domain.urls import host_of, path_of

_natural = lru_cache(maxsize=4096)(natsort_keygen(alg=ns.INT | ns.IGNORECASE))


def natural_key(url: str) -> tuple[object, ...]:
    """Sort by host, then folder by folder with its index page first, then by query."""
    segments = tuple(map(_segment_key, path_of(url).split("/")[1:]))
    return host_of(url), segments, _natural(url.partition("?")[2]), url


@lru_cache(maxsize=4096)
def _segment_key(segment: str) -> tuple[object, ...]:
    name = unquote(segment)
    is_index = name.partition(".")[0].lower() in ("", "index")
    return not is_index, _natural(name)
