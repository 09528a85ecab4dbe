"""The SitemapRepository port."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime

from nitpicker.adapters.sqlite.database import EACH, Database, each
from nitpicker.domain.crawling.sitemaps import SitemapEntry


class SqliteSitemap:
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
        self._db.run_many("INSERT OR REPLACE INTO sitemap_urls VALUES (?, ?)", lastmods.items())
