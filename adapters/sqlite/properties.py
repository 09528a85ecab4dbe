"""The ArchiveProperties port, on the key-value table `notes`."""

import json
from collections.abc import Mapping
from typing import Any

from nitpicker.adapters.sqlite import codec
from nitpicker.adapters.sqlite.database import Database, as_json
from nitpicker.domain.archive.deliveries import Deliveries
from nitpicker.domain.archive.latest_changes import LatestChange, LatestChanges
from nitpicker.domain.config.saved_options import SavedOptions
from nitpicker.domain.crawling.plan import RunState

_OPTIONS = "remembered"
_INVENTORY = "inventory"
_DELIVERIES = "deliveries"
_LATEST_CHANGES = "latestChanges"
_UNFINISHED = "unfinished"


class SqliteProperties:
    def __init__(self, db: Database) -> None:
        self._db = db

    def options(self) -> SavedOptions:
        return codec.SAVED_OPTIONS.from_object(self.get(_OPTIONS) or {})

    def save_options(self, options: SavedOptions) -> None:
        self.set(_OPTIONS, codec.SAVED_OPTIONS.to_object(options))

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
        """None removes the key."""
        with self._db.table("notes") as notes:
            if value is None:
                notes.delete(key=key)
            else:
                notes.upsert({"key": key, "value": as_json(value)}, ["key"])
