"""JSON-LD as a flat list of paths and values."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

_MAY_NAME_A_PICTURE = re.compile(r'"(?:image|logo|thumbnailUrl)"')
NOT_JSON = "(not JSON)"
_PICTURE = re.compile(
    r"\b(?:image|logo|thumbnailUrl)(?:\[\d+\]|\.ImageObject)?(?:\.url|\.contentUrl)?$"
)


def json_paths(text: str) -> list[tuple[str, str]]:
    """Return each value with its path.

    An object in a list is named by its type where it can be, so that a new one shifts none.
    """
    try:
        data = json.loads(text, strict=False, parse_int=str, parse_float=str)
        return list(_flattened("", data if isinstance(data, list) else [data]))
    except (ValueError, RecursionError):
        return [(NOT_JSON, " ".join(text.split()))]


def _flattened(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(path if key == "@graph" else f"{path}.{key}", inner)
    elif isinstance(value, list):
        types = [str(item.get("@type", "")) if isinstance(item, dict) else "" for item in value]
        counts = Counter(types)
        for index, (name, item) in enumerate(zip(types, value, strict=True)):
            step = f".{name}" if name and counts[name] == 1 else f"[{index}]"
            yield from _flattened(path + step, item)
    else:
        yield path.removeprefix("."), value if isinstance(value, str) else json.dumps(value)


def image_urls(text: str) -> list[str]:
    """The pictures that a search engine would fetch."""
    if not _MAY_NAME_A_PICTURE.search(text):
        return []
    pairs = json_paths(text)
    return [url for path, url in pairs if _PICTURE.search(path) and url.startswith(("http", "/"))]
