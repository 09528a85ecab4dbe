"""Draws the pictures of the visual check. Each is embedded once, and shown in parts."""

from base64 import b64encode
from typing import Any

from markupsafe import Markup

from nitpicker.domain.changes.causes.cause import Cause
from nitpicker.domain.reporting.gallery import Gallery, cut_of
from nitpicker.domain.reporting.report import Report


class Pictures:
    """Renders the gallery's pictures as HTML. `macros` are those of `pictures.jinja`."""

    def __init__(self, report: Report, macros: Any) -> None:
        self._gallery, self._macros = Gallery(report), macros

    def of_finding(self, key: str, most: int | None = None) -> Markup:
        pairs = self._gallery.of_finding(key)[:most]
        return Markup(self._macros.pairs(pairs, cut_of) if pairs else "")

    def of_cause(self, cause: Cause, most: int | None = None) -> Markup:
        pairs = self._gallery.of_cause(cause)[:most]
        return Markup(self._macros.pairs(pairs, cut_of) if pairs else "")

    def store(self) -> Markup:
        """The images themselves, and what each page's view shows of them."""
        gallery = self._gallery
        images = {key: b64encode(data).decode() for key, data in gallery.pictures.items()}
        return Markup(self._macros.store(images, gallery.sizes, gallery.pasts(), cut_of))
