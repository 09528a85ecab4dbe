"""The two small stores: Notes and SitemapRepository."""

import json
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any

from nitpicker.adapters.sqlite.database import EACH, Database, as_json, each
from nitpicker.domain.storage import SitemapEntry


class SqliteNotes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str) -> Any:
        return json.loads(self._db.value("SELECT value FROM notes WHERE key = ?", key) or "null")

    def set(self, key: str, value: Any) -> None:
        if value is None:
            self._db.run("DELETE FROM notes WHERE key = ?", key)
        else:
            self._db.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, as_json(value))


class SqliteSitemap:
    def __init__(self, db: Database) -> None:
        self._db = db

    def entries(self) -> dict[str, SitemapEntry]:
        sql = """
            SELECT s.url, s.lastmod, v.at FROM sitemap_urls s
            LEFT JOIN pages p ON p.url = s.url LEFT JOIN page_visits v ON v.pageId = p.id
        """
        return {
            url: SitemapEntry(lastmod, None if at is None else datetime.fromtimestamp(at, UTC))
            for url, lastmod, at in self._db.rows(sql)
        }

    def update(self, lastmods: Mapping[str, str | None], left: Collection[str] = ()) -> None:
        self._db.run(f"DELETE FROM sitemap_urls WHERE url IN {EACH}", each(left))
        self._db.run_many("INSERT OR REPLACE INTO sitemap_urls VALUES (?, ?)", [*lastmods.items()])
