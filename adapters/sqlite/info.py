"""The `info` row."""

import json
from typing import Any

from nitpicker.adapters.sqlite.database import Database, as_json
from nitpicker.domain import urls
from nitpicker.domain.settings import Settings

# The release of the original whose format we write.
_ORIGINAL_VERSION = "0.4.4"
_COLUMNS: dict[str, tuple[str, type]] = {
    "baseUrl": ("base_url", str),
    "recursive": ("recursive", bool),
    "interval": ("interval", int),
    "image": ("image", bool),
    "fetchExternal": ("fetch_external", bool),
    "parallels": ("parallels", int),
    "scope": ("scope", tuple),
    "excludes": ("excludes", tuple),
    "excludeKeywords": ("exclude_keywords", tuple),
    "excludeUrls": ("exclude_urls", tuple),
    "maxExcludedDepth": ("max_excluded_depth", int),
    "retry": ("retry", int),
    "fromList": ("from_list", bool),
    "disableQueries": ("disable_queries", bool),
    "userAgent": ("user_agent", str),
    "ignoreRobots": ("ignore_robots", bool),
}


def read_settings(db: Database) -> Settings:
    """A column that an older archive lacks takes its default. Raise ValueError on nonsense."""
    row = db.record("SELECT * FROM info")
    if row is None or urls.parse(str(row.get("baseUrl"))) is None:
        raise ValueError("it has no baseUrl")
    values: dict[str, Any] = {
        field: tuple(json.loads(row[column]) or ()) if kind is tuple else kind(row[column])
        for column, (field, kind) in _COLUMNS.items()
        if row.get(column) is not None
    }
    return Settings(**values)


def write_settings(db: Database, settings: Settings, name: str) -> None:
    values = [
        as_json(getattr(settings, field)) if kind is tuple else getattr(settings, field)
        for field, kind in _COLUMNS.values()
    ]
    marks = ", ".join("?" * len(values))
    sql = f"INSERT INTO info (version, name, {', '.join(_COLUMNS)}) VALUES (?, ?, {marks})"
    db.run(sql, _ORIGINAL_VERSION, name, *values)
