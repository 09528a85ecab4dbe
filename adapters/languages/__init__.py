"""The message catalogues.

`axe-ja.json` is the locale file of axe-core 4.12.1, by Deque Systems, under `axe-LICENSE.txt`.
"""

import json
from functools import cache
from gettext import GNUTranslations
from importlib.resources import files
from io import BytesIO
from typing import Any

from nitpicker.domain.errors import UsageError
from nitpicker.domain.text.words import ENGLISH, Words

_FILES = files(__package__)


@cache
def words_in(language: str) -> Words:
    if language == "en":
        return ENGLISH
    if language not in _translated():
        raise UsageError(f"--lang takes en or {', '.join(_translated())}, not {language!r}")
    import polib

    entries = polib.pofile((_FILES / f"{language}.po").read_text("utf-8"))
    rules = (axe_locale(language) or {}).get("rules", {})
    catalogue = GNUTranslations(BytesIO(entries.to_binary()))
    return Words(catalogue, language, {name: rule["help"] for name, rule in rules.items()})


def axe_locale(language: str) -> Any:
    """Return None if we do not carry it."""
    file = _FILES / f"axe-{language}.json"
    return json.loads(file.read_bytes()) if language in _translated() else None


def _translated() -> list[str]:
    return sorted(file.name[:-3] for file in _FILES.iterdir() if file.name.endswith(".po"))
