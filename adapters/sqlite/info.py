"""The `info` row."""

import json
from dataclasses import replace
from typing import Any

from nitpicker.adapters.sqlite.codec import SETTINGS
from nitpicker.adapters.sqlite.database import Database
from nitpicker.domain import urls
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.errors import ArchiveError

# The release of the original whose format we write.
_ORIGINAL_VERSION = "0.4.4"


def read_settings(db: Database) -> Settings:
    """A column that an older archive lacks takes its default."""
    with db.records("info", "LIMIT 1") as rows:
        row = rows[0] if rows else {}
        if urls.parse(str(row.get("baseUrl"))) is None:
            raise ArchiveError(f"{db.name} has a damaged info table: it has no baseUrl")
        defaults = Settings(base_url="")
        values = {
            name: _decoded(row[column], type(getattr(defaults, name)))
            for column, name in zip(SETTINGS.keys, SETTINGS.attributes, strict=True)
            if row.get(column) is not None
        }
        values["roots"] = tuple(map(str, _decoded(row.get("roots") or "[]", tuple)))
    return replace(defaults, **values)


def _decoded(value: Any, kind: type) -> Any:
    return tuple(json.loads(value) or ()) if kind is tuple else kind(value)


def write_settings(db: Database, settings: Settings, name: str) -> None:
    name = name.encode(errors="replace").decode()  # a file's name need not be text
    with db.table("info") as info:
        info.insert({"version": _ORIGINAL_VERSION, "name": name, **SETTINGS.to_object(settings)})
