"""Names, orders and classifies URLs."""

from nitpicker.domain.urls.identity import (
    Address,
    LinkResolver,
    absolute,
    host_of,
    origin_of,
    parse,
    path_of,
    readable,
)

__all__ = [
    "Address",
    "LinkResolver",
    "absolute",
    "host_of",
    "origin_of",
    "parse",
    "path_of",
    "readable",
]
