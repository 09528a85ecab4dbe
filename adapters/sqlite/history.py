"""The History port: replaced versions, with their content stored once, by digest."""

import json
from collections.abc import Collection, Sequence
from itertools import repeat

from nitpicker.adapters.sqlite import codec
from nitpicker.adapters.sqlite.contents import ContentStore
from nitpicker.adapters.sqlite.database import EACH, Database, as_json, each
from nitpicker.adapters.sqlite.page_children import CHILD_TABLES
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.archive.page import (
    Version,
)

_LAST_PAGE_ID = "(SELECT lastPageId FROM runs WHERE id = ?)"
_LAST_RESOURCE_ID = "(SELECT lastResourceId FROM runs WHERE id = ?)"


class SqliteHistory:
    """Keeps the rows and snapshots that each run replaced."""

    def __init__(self, db: Database, page_ids: RowIds) -> None:
        self._db = db
        self._page_ids = page_ids
        self._contents = ContentStore(db)

    def keep(self, run: int, versions: Sequence[Version]) -> None:
        # A placeholder made in this very run has no past.
        kept = [
            v for v in versions if v.page.trace.fetched or self.existed_after(v.page.url, run - 1)
        ]
        ids = self._page_ids.of(page.url for page, _ in kept)
        records = self._contents.store_texts([as_json(codec.encode_page(p)) for p, _ in kept])
        snapshots = self._contents.store([snapshot for _, snapshot in kept])
        rows = zip(ids, repeat(run), records, snapshots)
        self._db.run_many("INSERT OR IGNORE INTO page_versions VALUES (?, ?, ?, ?)", list(rows))

    def forget(self, run: int, urls: Collection[str]) -> None:
        sql = f"DELETE FROM page_versions WHERE replacedIn = ? AND pageId IN {EACH}"
        if self._db.run(sql, run, each(self._page_ids.of(urls))).rowcount:
            self._contents.drop_unused()

    def version_after(self, url: str, run: int) -> Version | None:
        sql = """
            SELECT record, snapshot FROM page_versions JOIN pages ON id = pageId
            WHERE url = ? AND replacedIn > ? ORDER BY replacedIn LIMIT 1
        """
        for record, html in self._db.rows(sql, url, run):
            page = codec.decode_page(url, json.loads(self._contents.load(record).data()))
            return Version(page, self._contents.load(html) if html else None)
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
        db.run(f"DELETE FROM resources WHERE id > {_LAST_RESOURCE_ID}", run)
        # A page that has since differed only by noise may name later rows.
        for table in ("anchors", "page_references"):
            db.run(f"DELETE FROM {table} WHERE hrefId > {_LAST_PAGE_ID}", run)
        db.run(f'DELETE FROM "resources-referrers" WHERE resourceId > {_LAST_RESOURCE_ID}', run)
        db.run("DELETE FROM file_versions WHERE run > ?", run)
        db.run("DELETE FROM runs WHERE id > ?", run)
        self._page_ids.clear()
        self._contents.drop_unused()

    def drop_before(self, run: int) -> None:
        db = self._db
        db.run("DELETE FROM events WHERE run < ?", run)
        db.run("DELETE FROM runs WHERE id < ?", run)
        db.run(
            "DELETE FROM file_versions AS v"
            " WHERE run < (SELECT max(run) FROM file_versions WHERE url = v.url AND run <= ?)",
            run,
        )
        db.run(
            "DELETE FROM page_versions WHERE replacedIn <= ? AND replacedIn IS NOT"
            " (SELECT lastGoodUntil FROM page_traces WHERE pageId = page_versions.pageId)",
            run,
        )
        self._contents.drop_unused()
