"""Words a message in the reader's language. The English text is the key of its translations."""

from collections.abc import Mapping
from gettext import NullTranslations
from typing import Literal

from nitpicker.domain.text.sentences import filled

Language = Literal["en", "ja"]


class Words:
    """`axe_help` has axe's own translation of each of its rules."""

    def __init__(
        self,
        catalogue: NullTranslations | None = None,
        language: str = "en",
        axe_help: Mapping[str, str] | None = None,
    ) -> None:
        self._catalogue = catalogue or NullTranslations()
        self.language = language
        self.axe_help = axe_help or {}

    def __call__(self, message: str, /, **values: object) -> str:
        return filled(self._catalogue.gettext(message), values)

    def plural(self, one: str, many: str, count: int, /, **values: object) -> str:
        """`{n}` is the count."""
        return filled(self._catalogue.ngettext(one, many, count), {"n": f"{count:,}", **values})

    def term(self, text: str) -> str:
        """Translate a text that is defined elsewhere, such as a column's name, if it is known."""
        return text and self._catalogue.gettext(text)


ENGLISH = Words()
