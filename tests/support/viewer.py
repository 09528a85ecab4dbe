"""A stand-in for the visual check's browser. A test says what each page looks like."""

from io import BytesIO

from PIL import Image

from nitpicker import Box, PageFacts, PagePart, PageRequest, UncaughtError, Use, Viewing
from tests.support.memory import SITE, short

BOX = Box(8, 40, 100, 30)


def sight(seen=("Order now", "Tea"), hidden=(), errors=(), script="/s.js", **facts):
    parts = [PagePart(name, name, name in seen, BOX) for name in (*seen, *hidden)]
    script = script if "://" in script else SITE + script
    return PageFacts([UncaughtError(error, script) for error in errors], parts, **facts)


class FakeViewer:
    """`pages` has PageFacts, or a function for them, by path. `rest` holds for the others."""

    def __init__(self):
        self.pages, self.rest, self.colour, self.dots, self.opened = {}, sight(), "white", 0, []

    async def view(self, job, window):
        await job.load(PageRequest(f"{SITE}/s.css", Use.ASSET, headers={"accept": "text/css"}))
        await job.load(PageRequest(f"{SITE}/s.js", Use.SCRIPT))
        self.opened.append(path := short(job.url))
        seen = self.pages.get(path, self.rest)
        colour = self.colour() if callable(self.colour) else self.colour
        image, output = Image.new("RGB", (window.width // 4, 100), colour), BytesIO()
        image.paste("black", (0, 0, self.dots, 8))
        image.save(output, "PNG")
        return Viewing(seen() if callable(seen) else seen, output.getvalue())
