"""The EventLog port: `runs` and `events`."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any

from nitpicker.adapters.sqlite.codec import COUNTS, REACH, RUN, decode_change, encode_change
from nitpicker.adapters.sqlite.contents import ContentStore
from nitpicker.adapters.sqlite.database import EACH, Database, Row, as_json, each, from_json
from nitpicker.adapters.sqlite.event_rows import (
    Details,
    EventColumns,
    decode_event,
    encode_event,
    is_long,
    repacked,
    seems_harmful,
)
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.archive.events import Event, EventKind, Ignored, Run, RunMode, Subject
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.errors import DamagedContentError

_EDITS_SHARED = 64
_time = lru_cache(maxsize=64)(datetime.fromisoformat)
_IS_ABOUT = """e.id IN (
    SELECT id FROM events WHERE pageId = (SELECT id FROM pages WHERE url = ?)
    UNION ALL SELECT id FROM events WHERE fileUrl = ? AND fileUrl NOT NULL
)"""
_STORED = "base, successor, changes, details, rest"
# The long events whose new side a run has moved into `contents`.
_TO_REPACK = """
    SELECT e.id, v.snapshot FROM events now
    JOIN page_versions v ON v.pageId = now.pageId AND v.replacedIn = now.run
    JOIN events e ON e.pageId = v.pageId AND e.run = (
        SELECT max(run) FROM events WHERE pageId = v.pageId AND run < now.run AND rest NOT NULL
    )
    WHERE now.run = ? AND e.rest NOT NULL AND e.successor IS NULL AND v.snapshot NOT NULL
"""


class SqliteEventLog:
    """Appends and reads events, runs and the noise that was set aside."""

    def __init__(self, db: Database, page_ids: RowIds) -> None:
        self._db = db
        self._page_ids = page_ids
        self._contents = ContentStore(db)

    def append(self, events: Sequence[Event]) -> None:
        self._page_ids.of(event.url for event in events)
        self._db.run_many(
            "INSERT INTO events (run, pageId, fileUrl, at, kind, subject, harmful, minor,"
            " base, changes, details, rest) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            list(map(self._row, events)),
        )

    def remove(self, run: int, urls: Collection[str]) -> None:
        if urls:
            sql = f"DELETE FROM events WHERE run = ? AND (pageId IN {EACH} OR fileUrl IN {EACH})"
            self._db.run(sql, run, each(self._page_ids.of(urls)), each(urls))

    def ignore(self, ignored: Sequence[Ignored]) -> None:
        rows = [(found.url, as_json(encode_change(found.change))) for found in ignored]
        self._db.run_many("INSERT INTO ignored (url, change) VALUES (?, ?)", rows)

    def ignored(self) -> list[Ignored]:
        rows = self._db.rows("SELECT url, change FROM ignored ORDER BY id")
        return [Ignored(url, decode_change(from_json(change))) for url, change in rows]

    def forget_ignored(self) -> None:
        self._db.run("DELETE FROM ignored")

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
            f"kind IN {EACH}": each(kinds) if kinds else None,
        }
        given = {condition: value for condition, value in filters.items() if value is not None}
        values = [*given.values(), *([] if url is None else [url, url])]
        conditions = [*given, *([] if url is None else [_IS_ABOUT])]
        sql = f"""
            SELECT run, at, coalesce(url, fileUrl) AS subjectUrl,
                kind, subject, harmful, minor, {_STORED}
            FROM events e LEFT JOIN pages p ON p.id = e.pageId
            WHERE {" AND ".join(conditions)} ORDER BY run, e.id
        """
        details = partial(_details, cache(self._contents.load))  # a successor is the next base
        decoded = lru_cache(maxsize=_EDITS_SHARED)(details)  # many pages take the same edit
        return [_event(row, decoded(*row[7:])) for row in self._db.stream(sql, *values)]

    def problems(self) -> Iterator[str]:
        sql = f"SELECT {_STORED} FROM events WHERE details NOT NULL"
        count = 0
        for row in self._db.stream(sql):
            try:
                len(_details(self._contents.load, *row).items)
            except DamagedContentError:
                count += 1
        if count:
            yield f"{count} row(s) of events have details that cannot be read"

    def add_run(self, run: Run) -> None:
        row = RUN.to_object(run) | {
            "mode": run.mode.value,
            "started": run.started.isoformat(),
            "finished": run.finished.isoformat(),
            "overrides": as_json(run.overrides),
            "counts": as_json(COUNTS.to_object(run.counts)),
            "reach": run.reach and as_json(REACH.to_object(run.reach)),
            # Ids only grow, so the highest ones tell which rows existed after this run.
            "lastPageId": self._db.value("SELECT max(id) FROM pages") or 0,
            "lastResourceId": self._db.value("SELECT max(id) FROM resources") or 0,
        }
        with self._db.table("runs") as runs:
            runs.insert(row)
        self._repack(run.number)

    def runs(self) -> list[Run]:
        with self._db.records("runs", "ORDER BY id") as rows:
            return [
                RUN.from_object(
                    row,
                    mode=RunMode(row["mode"]),
                    started=_time(row["started"]),
                    finished=_time(row["finished"]),
                    complete=bool(row["complete"]),
                    overrides=json.loads(row["overrides"]),
                    counts=COUNTS.from_object(json.loads(row["counts"])),
                    reach=REACH.from_object(json.loads(row["reach"])) if row["reach"] else None,
                )
                for row in rows
            ]

    def _row(self, event: Event) -> tuple[object, ...]:
        page_id, base = self._page_ids.get(event.url), None
        if is_long(event):
            sql = "SELECT snapshot FROM page_versions WHERE pageId = ? AND replacedIn = ?"
            base = self._db.value(sql, page_id, event.run)
        columns = encode_event(event, (self._contents.load(base),) if base else ())
        return (
            *(event.run, page_id, None if page_id else event.url, event.at.isoformat()),
            *(event.kind.value, event.subject.value, event.harmful, event.minor),
            *(base if columns.rest else None, *columns),
        )

    def _repack(self, run: int) -> None:
        """Store a run's long events in their smallest form.

        An event never relies on a current snapshot, which noise or another program may replace. So
        it keeps its new text until a run has made that snapshot a past version.
        """
        load = self._contents.load
        for key, successor in self._db.rows(_TO_REPACK, run):
            [row] = self._db.rows(f"SELECT {_STORED} FROM events WHERE id = ?", key)
            with suppress(DamagedContentError):  # which `verify` tells, and no update need stop for
                snapshots = tuple(map(load, filter(None, (row[0], successor))))
                _, details, rest = repacked(_details(load, *row), snapshots)
                sql = "UPDATE events SET successor = ?, details = ?, rest = ? WHERE id = ?"
                self._db.run(sql, successor, details, rest, key)


def _details(load: Callable[[str], Snapshot], *stored: Any) -> Details:
    """Read an event's details. `stored` are the columns of `_STORED`."""
    return decode_event(EventColumns(*stored[2:]), tuple(map(load, filter(None, stored[:2]))))


def _event(row: Row, details: Details) -> Event:
    run, at, url, kind, subject, harmful, minor = row[:7]
    event = Event(
        *(run, _time(at), url, EventKind(kind), details.items, Subject(subject), bool(harmful)),
        minor=bool(minor),
        title=details.title,
        used_by=details.used_by,
        lists=details.lists,
        harms=details.harms,
    )
    return replace(event, harmful=True) if harmful is None and seems_harmful(event) else event
