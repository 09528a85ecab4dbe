"""Translates what `sight.js` says of a page. The page's own scripts may have tampered with it."""

from importlib.resources import files
from typing import Any

from nitpicker.domain.archive.looks import Box, PageFacts, PagePart
from nitpicker.domain.errors import FetchError
from nitpicker.domain.rendering.browser import Viewport

SCRIPT = files(__package__).joinpath("sight.js").read_text("utf-8")
_TALLEST = 3000  # pixels of a screenshot
_WIDEST = 1.5  # windows, which is enough to show that a page sticks out


def read(seen: Any, window: Viewport) -> tuple[PageFacts, list[Box], dict[str, Any]]:
    """Return the facts, the places that move, and the parameters of the screenshot."""
    try:
        parts = [*map(_part, seen["parts"])]
        overflow, widest = max(0, int(seen["overflow"])), seen["overflowing"]
        moving = [*map(_box, seen["moving"])]
        height = min(max(int(seen["height"]), window.height), _TALLEST)
        overflowing = _box(widest)._replace(x=window.width, width=overflow) if widest else None
    except (TypeError, KeyError, ValueError):
        raise FetchError("the page's scripts keep it from being read", retry=False) from None
    width = min(window.width + overflow, int(window.width * _WIDEST))
    screenshot = {
        "clip": {"x": 0, "y": 0, "width": width, "height": height, "scale": 1},
        "captureBeyondViewport": (width, height) != window[:2],
        "optimizeForSpeed": True,
    }
    return PageFacts(parts=parts, overflow=overflow, overflowing=overflowing), moving, screenshot


def _box(values: Any) -> Box:
    return Box(*map(int, values))


def _text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _part(seen: Any) -> PagePart:
    stand_ins = [[*map(_text, keys)] for keys in seen["standIns"]]
    said = _text(seen["key"]), _text(seen["name"])
    return PagePart(*said, bool(seen["seen"]), _box(seen["box"]), stand_ins)
