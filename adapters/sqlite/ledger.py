"""The LedgerRepository port: `findings`, `analyses`, `acceptances`, `harms` and `absences`."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Any

from nitpicker.adapters.sqlite.codec import ANALYSED, ENTRY, HARM, decode_harm
from nitpicker.adapters.sqlite.database import Database, as_json
from nitpicker.domain.archive.harms import FollowedHarm
from nitpicker.domain.archive.ledger import Absence, Acceptance, Ledger, LedgerEntry, Outcome


class SqliteLedger:
    """Loads and saves the whole ledger at once."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def load(self) -> Ledger:
        with self._db.records("findings") as rows:
            entries = [_entry(row) for row in rows]
        with self._db.records("analyses") as rows:
            analyses = [ANALYSED.from_object(row, is_current=bool(row["current"])) for row in rows]
        with self._db.records("acceptances") as rows:
            acceptances = {
                row["id"]: Acceptance(
                    row["reason"], row["until"] and date.fromisoformat(row["until"])
                )
                for row in rows
            }
        with self._db.records("harms") as rows:
            harms = [_followed(row) for row in rows]
        with self._db.records("absences") as rows:
            absences = {row["analyzer"]: Absence(row["why"]) for row in rows}
        return Ledger(entries, analyses, acceptances, harms, absences)

    def save(self, ledger: Ledger) -> None:
        rows = {
            "findings": [_row(entry) for entry in ledger.entries],
            "analyses": [ANALYSED.to_object(done) for done in ledger.analyses],
            "acceptances": [
                {"id": key, "reason": _storable(reason), "until": until and until.isoformat()}
                for key, (reason, until) in ledger.acceptances.items()
            ],
            "harms": [
                {"harm": as_json(HARM.to_row(harm)), "run": run, "enteredIn": at, "mendedIn": end}
                for harm, run, at, end in ledger.harms
            ],
            "absences": [
                {"analyzer": name, "why": why.value} for name, why in ledger.absences.items()
            ],
        }
        for name in rows:
            with self._db.table(name) as table:
                table.delete()
                table.insert_many(rows[name])


def _row(entry: LedgerEntry) -> dict[str, Any]:
    row = ENTRY.to_object(entry) | {
        "urls": as_json(entry.urls),
        "unchecked": as_json(entry.unchecked),
    }
    return {
        key: _storable(value) if isinstance(value, str) else value for key, value in row.items()
    }


def _entry(row: Mapping[str, Any]) -> LedgerEntry:
    return ENTRY.from_object(
        row,
        outcome=Outcome(row["outcome"]),
        is_baseline=bool(row["baseline"]),
        urls=json.loads(row["urls"]),
        unchecked=json.loads(row["unchecked"]),
    )


def _followed(row: Mapping[str, Any]) -> FollowedHarm:
    harm = decode_harm(json.loads(row["harm"]))
    return FollowedHarm(harm, row["run"], row["enteredIn"], row["mendedIn"])


def _storable(text: str) -> str:
    """Return a text that is valid UTF-8.

    An analyzer or a shell may hand over half a surrogate pair, which SQLite refuses.
    """
    return text.encode(errors="replace").decode()
