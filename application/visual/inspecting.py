"""Looks at one page at one width. What seems new is confirmed by a second load."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from anyio import to_thread

from nitpicker.application.visual.viewing import LivePages
from nitpicker.domain.archive.looks import FlawWeight, Look, PageFacts, Picture, digest_of
from nitpicker.domain.crawling.plan import Plan
from nitpicker.domain.errors import FetchError
from nitpicker.domain.ports.records import LookRepository
from nitpicker.domain.rendering.browser import Viewport
from nitpicker.domain.urls import readable
from nitpicker.domain.visual.judging import LookComparison, agreed, is_another_page
from nitpicker.domain.visual.viewer import CompressedPicture, ImageProcessor, Viewing

# Without a known edit, a smaller difference is taken for a date or a counter.
_SHARE_THAT_NEEDS_NO_EDIT = 0.05


class Inspection(NamedTuple):
    """One page's new look, with its facts. `data` is the look's picture, if that is new."""

    look: Look
    sight: PageFacts
    data: bytes | None


@dataclass(frozen=True, kw_only=True)
class PageInspector:
    """Opens a page, and compares it with its last look.

    `edited` are the pages that have changed since their last look. If the site `is_doubted`,
    something else may be answering in its place.
    """

    check: int
    run: int
    plan: Plan
    pages: LivePages
    image_processor: ImageProcessor
    stored: LookRepository
    latest: Mapping[tuple[str, int], Look]
    edited: Collection[str]
    is_doubted: bool

    async def look(self, url: str, request: str, window: Viewport) -> Inspection:
        """Raise FetchError if the page cannot be judged."""
        last = self.latest.get((url, window.width))
        before = self.stored.sight(last) if last else None
        view = partial(self._view, request, window, before)
        is_external, open_flaws = self.plan.site.is_external, last.flaws if last else ()
        compare = partial(LookComparison, window.width, before, open_flaws, is_external)

        viewing = await view()
        flaws = (comparison := compare(viewing.sight)).flaws(self.check, self.run)
        if any(flaw.check == self.check and flaw.weight != FlawWeight.BASELINE for flaw in flaws):
            first, viewing = viewing, await view()
            comparison = compare(agreed(first.sight, viewing.sight))
            flaws = comparison.flaws(self.check, self.run)

        look = Look(self.check, self.run, url, window.width, Picture("", 0, 0), flaws)
        if last and before and before.pixels == viewing.sight.pixels:
            return Inspection(look._replace(picture=last.picture), comparison.sight, None)
        new, changed = (
            await to_thread.run_sync(self.image_processor.compress, viewing.screenshot),
            None,
        )
        if last:
            old = self.stored.picture(last.picture.digest)
            found = await to_thread.run_sync(
                self.image_processor.difference, old, new.data, viewing.moving
            )
            has_reason = bool(comparison.files) or url in self.edited
            has_reason |= [flaw[:2] for flaw in flaws] != [flaw[:2] for flaw in last.flaws]
            if found and not has_reason and found.share >= _SHARE_THAT_NEEDS_NO_EDIT:
                has_reason = await self._is_steady(new, await view())
            if not (found and has_reason):
                # What differs now is compared again, since the next update may explain it.
                sight = comparison.sight._replace(pixels="") if found else comparison.sight
                return Inspection(look._replace(picture=last.picture), sight, None)
            changed = found.box
        picture = Picture(digest_of(new.data), new.width, new.height)
        look = look._replace(picture=picture, changed=changed, files=comparison.files)
        return Inspection(look, comparison.sight, new.data)

    async def _is_steady(self, picture: CompressedPicture, again: Viewing) -> bool:
        other = await to_thread.run_sync(self.image_processor.compress, again.screenshot)
        compare = partial(self.image_processor.difference, picture.data, other.data, again.moving)
        return await to_thread.run_sync(compare) is None

    async def _view(self, url: str, window: Viewport, before: PageFacts | None) -> Viewing:
        try:
            return await self._view_once(url, window, before)
        except FetchError as error:
            if not error.retry:
                raise
        return await self._view_once(url, window, before)

    async def _view_once(self, url: str, window: Viewport, before: PageFacts | None) -> Viewing:
        viewing = await self.pages.view(url, window)
        if before:
            # What the page shows without its own files is an outage, not an edit.
            for file in set(viewing.sight.failing).difference(before.failing):
                raise FetchError(f"it needs {readable(file)}, which fails")
            if self.is_doubted and is_another_page(before, viewing.sight):
                raise FetchError("another page answers in its place", retry=False)
        return viewing
