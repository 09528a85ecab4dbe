"""What a browser is asked to do, and what it brings back."""

from collections.abc import Awaitable, Callable, Mapping
from enum import StrEnum
from typing import NamedTuple, Protocol

from nitpicker.domain.archive.looks import UncaughtError
from nitpicker.domain.archive.page import Image
from nitpicker.domain.fetching.visits import Response


class Viewport(NamedTuple):
    """The size of a browser's window, in CSS pixels."""

    width: int
    height: int
    pixel_ratio: int


# The widths and pixel ratios are the original's.
DESKTOP = Viewport(1280, 800, 1)
PHONE = Viewport(320, 568, 2)


class Use(StrEnum):
    """What a page wants a URL for."""

    SCRIPT = "script"
    DATA = "data"  # fetch() and XMLHttpRequest
    FRAME = "frame"
    ASSET = "asset"  # an image, a style sheet, a font
    STREAM = "stream"  # audio, video, server-sent events
    EXTRA = "extra"  # a beacon, a report, a prefetch: nothing that the page shows


class PageRequest(NamedTuple):
    """One hop of a request that a page makes. Header names are in lower case."""

    url: str
    use: Use
    method: str = "GET"
    headers: Mapping[str, str] = {}
    body: bytes = b""


class RenderJob(NamedTuple):
    """One page for a browser to run.

    `load` is the page's only way to the network. It returns None for a request that fails.
    """

    url: str
    document: Response
    load: Callable[[PageRequest], Awaitable[Response | None]]
    measure_images: bool
    timeout: float


class Rendering(NamedTuple):
    """A page after its scripts have run.

    `mentioned` has URLs that a browser loads for itself, such as the page's icons.
    """

    html: str
    images: tuple[Image, ...] = ()
    mentioned: tuple[str, ...] = ()
    shadow_links: tuple[tuple[str, str], ...] = ()  # each `href` and text, which `html` lacks
    errors: tuple[UncaughtError, ...] = ()


class Departure(NamedTuple):
    """The page sent the browser to another URL."""

    url: str


class Browser(Protocol):
    """Runs a page's scripts, and returns the document that they leave."""

    async def render(self, job: RenderJob) -> Rendering | Departure:
        """Run a page until it is quiet. Raise FetchError if it hangs or crashes."""
