"""The ImageProcessor port, on Pillow."""

from collections.abc import Sequence
from functools import reduce
from io import BytesIO

from PIL import Image, ImageChops

from nitpicker.domain.archive.looks import Box
from nitpicker.domain.visual.viewer import CompressedPicture, PictureDifference

_QUALITY = 55
_EFFORT = 2  # of 6. More takes twice the time, and saves a few percent.
# The mean colours of small squares are compared, which evens out what compression does.
_SQUARE = 4
_LEAST_STEP = 12  # of 255


class PillowImageProcessor:
    """Turns screenshots into WebP, and finds where two of them differ."""

    def compress(self, screenshot: bytes) -> CompressedPicture:
        image, output = _opened(screenshot), BytesIO()
        image.save(output, "WEBP", quality=_QUALITY, method=_EFFORT)
        return CompressedPicture(output.getvalue(), *image.size)

    def difference(
        self, old: bytes, new: bytes, ignored: Sequence[Box]
    ) -> PictureDifference | None:
        after = _opened(new).reduce(_SQUARE)
        try:
            before = _opened(old).reduce(_SQUARE)
        except OSError:  # a damaged picture is replaced
            return PictureDifference(Box(0, 0, after.width * _SQUARE, after.height * _SQUARE), 1)
        common = (0, 0, min(before.width, after.width), min(before.height, after.height))
        steps = ImageChops.difference(before.crop(common), after.crop(common))
        mask = reduce(ImageChops.lighter, steps.split()).point(lambda v: 255 * (v >= _LEAST_STEP))
        for x, y, width, height in ignored:
            corners = (x - _SQUARE, y - _SQUARE, x + width + 2 * _SQUARE, y + height + 2 * _SQUARE)
            left, top, right, bottom = (value // _SQUARE for value in corners)
            mask.paste(0, (left, top, right, bottom))
        width, height = map(max, before.size, after.size)
        apart = width * height - mask.width * mask.height
        strip = (0, mask.height) if height > mask.height else (mask.width, 0)
        if not (found := mask.getbbox() or (apart and (*strip, width, height))):
            return None
        left, top, right, bottom = (value * _SQUARE for value in found)
        share = (mask.histogram()[255] + apart) / (width * height)
        return PictureDifference(Box(left, top, right - left, bottom - top), share)


def _opened(data: bytes) -> Image.Image:
    return Image.open(BytesIO(data), formats=("PNG", "WEBP")).convert("RGB")
