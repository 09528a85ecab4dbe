"""The parts of a file's URL that only say which version or size of it is meant."""

import re

_CACHE_BUSTER = re.compile(
    r"(?:_+|v|ver|version|rev|build|hash|t|ts|time|timestamp|date|cb|cache\w*|bust\w*|nocache"
    r"|r|rand|random|expires|signature|x-amz-[\w-]+)=.*|[\d._a-f-]{4,}=?",
    re.IGNORECASE,
)
_EXTENSION = re.compile(
    r"\.(?:avif|css|gif|ico|jpe?g|m?js|mp[34]|pdf|png|svg|web[mp]|woff2?|zip|docx?|xlsx?|pptx?)$",
    re.IGNORECASE,
)
_HASH = re.compile(
    r"(?<=[-._/])(?:v\d+|[\da-f]{6,}|(?=[a-z_-]{0,7}[A-Z\d])[\w-]{8}|(?=[a-z]*[A-Z\d])[^\W_]{8,})"
    r"(?=[./_])",
    re.ASCII,
)
_SIZE = re.compile(r"(?:[-_]\d+(?:x\d+|w)|@\dx|-scaled)*\.\w+$")


def is_asset(url: str) -> bool:
    return _EXTENSION.search(url.partition("?")[0]) is not None


def without_cache_busters(url: str) -> str:
    path, _, query = url.partition("?")
    kept = [field for field in query.split("&") if field and not _CACHE_BUSTER.fullmatch(field)]
    return f"{path}?{'&'.join(kept)}" if kept else path


def without_version(url: str) -> str:
    """Drop the cache busters, and the hash that a build has put into the name."""
    return _HASH.sub("", url.partition("?")[0] if is_asset(url) else without_cache_busters(url))


def without_size(url: str) -> str:
    """Drop an image's size and format. `teapot-300x200.webp` and `teapot.png` are one picture."""
    return _SIZE.sub("", without_version(url))
