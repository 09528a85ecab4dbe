"""The History port: replaced versions, with their content stored once, by digest."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from nitpicker.adapters.sqlite.database import Database, as_json
from nitpicker.adapters.sqlite.page_children import CHILD_TABLES
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.errors import DamagedContentError
from nitpicker.domain.page import (
    Answer,
    Image,
    Link,
    Metadata,
    Page,
    Redirect,
    Snapshot,
    Trace,
    Validators,
    Version,
)

_LAST_PAGE_ID = "(SELECT lastPageId FROM runs WHERE id = ?)"


class SqliteHistory:
    def __init__(self, db: Database, page_ids: RowIds) -> None:
        self._db = db
        self._page_ids = page_ids

    def keep(self, run: int, versions: Sequence[Version]) -> None:
        db = self._db
        for page, snapshot in versions:
            [page_id] = self._page_ids.of([page.url])
            is_kept = "SELECT 1 FROM page_versions WHERE pageId = ? AND replacedIn = ?"
            # A placeholder made in this very run has no past.
            had_past = page.trace.fetched or self.existed_after(page.url, run - 1)
            if had_past and not db.value(is_kept, page_id, run):
                record = self._store(Snapshot.of(as_json(_record_of(page))))
                html = snapshot and self._store(snapshot)
                db.run("INSERT INTO page_versions VALUES (?, ?, ?, ?)", page_id, run, record, html)

    def version_after(self, url: str, run: int) -> Version | None:
        sql = """
            SELECT record, snapshot FROM page_versions JOIN pages ON id = pageId
            WHERE url = ? AND replacedIn > ? ORDER BY replacedIn LIMIT 1
        """
        for record, html in self._db.rows(sql, url, run):
            page = _page_of(url, json.loads(self._content(record).data()))
            return Version(page, self._content(html) if html else None)
        return None

    def replaced_since(self, run: int) -> list[str]:
        sql = f"""
            SELECT DISTINCT url FROM page_versions JOIN pages ON id = pageId
            WHERE replacedIn > ? AND id <= {_LAST_PAGE_ID}
        """
        return self._db.column(sql, run, run)

    def existed_after(self, url: str, run: int) -> bool:
        sql = f"SELECT 1 FROM pages WHERE url = ? AND id <= coalesce({_LAST_PAGE_ID}, id)"
        return bool(self._db.value(sql, url, run))

    def drop_after(self, run: int) -> None:
        db = self._db
        db.run("DELETE FROM events WHERE run > ?", run)
        db.run("DELETE FROM page_versions WHERE replacedIn > ?", run)
        for table in (*CHILD_TABLES, "page_traces", "page_visits"):
            db.run(f"DELETE FROM {table} WHERE pageId > {_LAST_PAGE_ID}", run)
        db.run(f"DELETE FROM pages WHERE id > {_LAST_PAGE_ID}", run)
        db.run(
            "DELETE FROM resources WHERE id > (SELECT lastResourceId FROM runs WHERE id = ?)", run
        )
        db.run("DELETE FROM runs WHERE id > ?", run)
        self._page_ids.clear()
        self._drop_unused_contents()

    def drop_before(self, run: int) -> None:
        db = self._db
        db.run("DELETE FROM events WHERE run < ?", run)
        db.run("DELETE FROM runs WHERE id < ?", run)
        db.run(
            "DELETE FROM page_versions WHERE replacedIn <= ? AND replacedIn IS NOT"
            " (SELECT lastGoodUntil FROM page_traces WHERE pageId = page_versions.pageId)",
            run,
        )
        self._drop_unused_contents()

    def problems(self) -> Iterator[str]:
        for digest in self._db.column("SELECT digest FROM contents"):
            try:
                if _digest(self._content(digest)) != digest:
                    raise DamagedContentError("wrong digest")
            except DamagedContentError as error:
                yield f"the past content {digest} is damaged: {error.cause}"

    def _store(self, content: Snapshot) -> str:
        digest = _digest(content)
        sql = "INSERT OR IGNORE INTO contents VALUES (?, ?, ?, ?)"
        self._db.run(sql, digest, content.crc, content.size, content.deflated)
        return digest

    def _content(self, digest: str) -> Snapshot:
        rows = self._db.rows("SELECT deflated, crc, size FROM contents WHERE digest = ?", digest)
        # One that is missing reads as damaged.
        return Snapshot(*rows[0]) if rows else Snapshot(b"", 0, 1)

    def _drop_unused_contents(self) -> None:
        self._db.run(
            "DELETE FROM contents WHERE digest NOT IN (SELECT record FROM page_versions"
            " UNION SELECT snapshot FROM page_versions WHERE snapshot NOT NULL)"
        )


def _digest(content: Snapshot) -> str:
    return sha256(content.data()).hexdigest()[:32]


def _record_of(page: Page) -> dict[str, Any]:
    """Part of the archive format: add fields at the end of a list, and rename none."""
    record = page._asdict() | {"validators": Validators(digest=page.validators.digest)}
    del record["url"]
    return record


def _page_of(url: str, record: dict[str, Any]) -> Page:
    rebuilt: dict[str, Any] = {
        "answer": record["answer"] and Answer(*record["answer"]),
        "meta": Metadata(*record["meta"]),
        "redirect": record["redirect"] and Redirect(*record["redirect"]),
        "links": tuple(Link(*link) for link in record["links"]),
        "images": tuple(Image(*image) for image in record["images"]),
        "resources": tuple(record["resources"]),
        "validators": Validators(digest=Validators(*record["validators"]).digest),
        "trace": Trace(*record["trace"]),
    }
    return Page(url, **record | rebuilt)
