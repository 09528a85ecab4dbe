"""What an archive remembers of its settings: the `info` row, and the ArchiveProperties port."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nitpicker.adapters.sqlite import codec
from nitpicker.adapters.sqlite.codec import SETTINGS
from nitpicker.adapters.sqlite.database import Database, as_json
from nitpicker.domain import urls
from nitpicker.domain.archive.job_records import Deliveries, LatestChange, LatestChanges
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.config.settings import Settings
from nitpicker.domain.crawling.plan import RunState
from nitpicker.domain.errors import ArchiveError

_OPTIONS = "remembered"
_INVENTORY = "inventory"
_DELIVERIES = "deliveries"
_LATEST_CHANGES = "latestChanges"
_UNFINISHED = "unfinished"
# The release of the original whose format we write.
_ORIGINAL_VERSION = "0.4.4"


class SqliteProperties:
    """Keeps each property as JSON in the table `notes`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def options(self) -> SavedOptions:
        return codec.decode_options(self.get(_OPTIONS) or {})

    def save_options(self, options: SavedOptions) -> None:
        self.set(_OPTIONS, codec.encode_options(options))

    def inventory(self) -> dict[str, bool]:
        return self.get(_INVENTORY) or {}

    def save_inventory(self, inventory: Mapping[str, bool]) -> None:
        self.set(_INVENTORY, inventory or None)

    def deliveries(self) -> Deliveries:
        stored = self.get(_DELIVERIES)
        return codec.decode_deliveries(stored) if stored else Deliveries()

    def save_deliveries(self, deliveries: Deliveries) -> None:
        self.set(_DELIVERIES, codec.encode_deliveries(deliveries))

    def latest_changes(self) -> LatestChanges:
        period, stored = self.get(_LATEST_CHANGES) or ("", {})
        return LatestChanges(
            period, {lang: list(map(LatestChange._make, rows)) for lang, rows in stored.items()}
        )

    def save_latest_changes(self, changes: LatestChanges) -> None:
        self.set(_LATEST_CHANGES, changes if changes.period else None)

    def unfinished_run(self) -> RunState | None:
        stored = self.get(_UNFINISHED)
        return codec.decode_run_state(stored) if stored else None

    def save_unfinished_run(self, state: RunState | None) -> None:
        self.set(_UNFINISHED, state and codec.encode_run_state(state))

    def get(self, key: str) -> Any:
        with self._db.records("notes", "WHERE key = ?", key) as rows:
            return json.loads(rows[0]["value"]) if rows else None

    def set(self, key: str, value: Any) -> None:
        """Store a value under a key. None removes the key."""
        with self._db.table("notes") as notes:
            if value is None:
                notes.delete(key=key)
            else:
                notes.upsert({"key": key, "value": as_json(value)}, ["key"])


def read_settings(db: Database) -> Settings:
    """Read the `info` row. A column that an older archive lacks takes its default."""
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
