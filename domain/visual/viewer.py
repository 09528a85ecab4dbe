"""What the visual check asks of a browser, and of a library for images."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from nitpicker.domain.archive.looks import Box, PageFacts
from nitpicker.domain.rendering.browser import Browser, Departure, RenderJob, Viewport

WINDOWS = (Viewport(1280, 800, 1), Viewport(390, 844, 1))


class Viewing(NamedTuple):
    """What a Viewer brings back of a page.

    `screenshot` is a PNG. `moving` are the places that change by themselves, as a video does.
    """

    sight: PageFacts
    screenshot: bytes
    moving: Sequence[Box] = ()


class Viewer(Protocol):
    """Opens a page at one window size, and takes its facts and its picture."""

    async def view(self, job: RenderJob, window: Viewport) -> Viewing | Departure:
        """Load a page afresh, and bring it to rest. Raise FetchError if it hangs or crashes."""


class ViewingBrowser(Browser, Viewer, Protocol):
    """A Browser that is a Viewer too, as Chromium is."""


class CompressedPicture(NamedTuple):
    """A screenshot as WebP, with its size in pixels."""

    data: bytes
    width: int
    height: int


class PictureDifference(NamedTuple):
    """Where two pictures differ. `share` is the part of the picture that differs, from 0 to 1."""

    box: Box
    share: float


class ImageProcessor(Protocol):
    """Compresses screenshots, and compares them."""

    def compress(self, screenshot: bytes) -> CompressedPicture: ...

    def difference(
        self, old: bytes, new: bytes, ignored: Sequence[Box]
    ) -> PictureDifference | None:
        """Compare two compressed pictures. Return None if they look the same."""
