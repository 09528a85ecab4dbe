"""The EventLog port: `runs` and `events`."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import lru_cache

from nitpicker.adapters.sqlite.database import EACH, Database, as_json, each
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.events import Counts, Event, EventKind, Run, RunMode

_time = lru_cache(maxsize=64)(datetime.fromisoformat)


class SqliteEventLog:
    def __init__(self, db: Database, page_ids: RowIds) -> None:
        self._db = db
        self._page_ids = page_ids

    def append(self, events: Sequence[Event]) -> None:
        ids = self._page_ids.of(event.url for event in events)
        self._db.run_many(
            "INSERT INTO events (run, pageId, at, kind, changes) VALUES (?, ?, ?, ?, ?)",
            [
                (event.run, key, event.at.isoformat(), event.kind.value, as_json(event.changes))
                for key, event in zip(ids, events, strict=True)
            ],
        )

    def events(
        self,
        first_run: int = 1,
        last_run: int | None = None,
        url: str | None = None,
        kinds: Collection[EventKind] = (),
    ) -> list[Event]:
        filters = {
            "run >= ?": first_run,
            "run <= ?": last_run,
            "url = ?": url,
            f"kind IN {EACH}": each(kinds) if kinds else None,
        }
        given = {condition: value for condition, value in filters.items() if value is not None}
        sql = f"""
            SELECT run, at, url, kind, changes FROM events e JOIN pages p ON p.id = e.pageId
            WHERE {" AND ".join(given)} ORDER BY run, e.id
        """
        return [
            Event(run, _time(at), page, EventKind(kind), json.loads(changes))
            for run, at, page, kind, changes in self._db.rows(sql, *given.values())
        ]

    def count(self, run: int) -> dict[EventKind, int]:
        sql = "SELECT kind, count(*) FROM events WHERE run = ? GROUP BY kind"
        return {EventKind(kind): count for kind, count in self._db.rows(sql, run)}

    def add_run(self, run: Run) -> None:
        # Ids only grow, so the highest ones tell which rows existed after this run.
        self._db.run(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?,"
            " (SELECT coalesce(max(id), 0) FROM pages),"
            " (SELECT coalesce(max(id), 0) FROM resources))",
            run.number,
            run.mode.value,
            run.started.isoformat(),
            run.finished.isoformat(),
            run.complete,
            as_json(run.overrides),
            as_json(asdict(run.counts)),
        )

    def runs(self) -> list[Run]:
        sql = (
            "SELECT id, mode, started, finished, complete, overrides, counts FROM runs ORDER BY id"
        )
        return [
            Run(
                number=number,
                mode=RunMode(mode),
                started=_time(started),
                finished=_time(finished),
                complete=bool(complete),
                overrides=json.loads(overrides),
                counts=Counts(**json.loads(counts)),
            )
            for number, mode, started, finished, complete, overrides, counts in self._db.rows(sql)
        ]
