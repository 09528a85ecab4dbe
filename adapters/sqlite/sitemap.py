"""The SitemapRepository port."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime

from nitpicker.adapters.sqlite.database import EACH, Database, as_json, each, from_json
from nitpicker.domain.archive.indexing import Alternate
from nitpicker.domain.crawling.sitemaps import SitemapEntry


class SqliteSitemap:
    """Keeps each member of the sitemap with its date and its language versions."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def urls(self) -> Iterator[str]:
        return (row[0] for row in self._db.stream("SELECT url FROM sitemap_urls"))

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
        sql = """
            INSERT INTO sitemap_urls (url, lastmod) VALUES (?, ?)
            ON CONFLICT (url) DO UPDATE SET lastmod = excluded.lastmod
        """
        self._db.run_many(sql, lastmods.items())

    def alternates(self) -> dict[str, tuple[Alternate, ...]]:
        rows = self._db.rows("SELECT url, alternates FROM sitemap_urls WHERE alternates NOT NULL")
        return {url: tuple(map(Alternate._make, from_json(named))) for url, named in rows}

    def save_alternates(self, alternates: Mapping[str, tuple[Alternate, ...]]) -> None:
        rows = [(as_json(named) if named else None, url) for url, named in alternates.items()]
        self._db.run_many("UPDATE sitemap_urls SET alternates = ? WHERE url = ?", rows)
