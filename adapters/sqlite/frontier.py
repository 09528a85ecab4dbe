"""The Frontier port: two tables that exist only while a run is unfinished."""

from collections.abc import Collection, Mapping
from datetime import datetime
from sys import intern

from nitpicker.adapters.sqlite.codec import ANSWER
from nitpicker.adapters.sqlite.database import EACH, Database, each
from nitpicker.adapters.sqlite.page_rows import (
    SUMMARY_COLUMNS,
    SUMMARY_JOINS,
    answer_from,
    summary_from,
)
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.crawling.frontier import Reached, RowSummary, TurnResult, resource_summary
from nitpicker.domain.fetching.visits import Purpose
from nitpicker.domain.ports.site_content import IsExternal

_SELECT_PAGES = f"""
    SELECT {SUMMARY_COLUMNS}, f.depth, f.purpose
    FROM frontier_pages f JOIN pages p ON p.id = f.pageId {SUMMARY_JOINS} WHERE f.verdict IS NULL
"""
_SELECT_RESOURCES = f"""
    SELECT r.url, s.request,
        (SELECT digest FROM file_versions WHERE url = r.url ORDER BY run DESC LIMIT 1),
        {", ".join(ANSWER.keys)}
    FROM frontier_resources f JOIN resources r ON r.id = f.resourceId
    LEFT JOIN spellings s ON s.url = r.url WHERE NOT f.done
"""


class SqliteFrontier:
    """Finds the URLs that a run has newly reached, by joins on the stored links."""

    def __init__(self, db: Database, page_ids: RowIds, resource_ids: RowIds) -> None:
        self._db = db
        self._page_ids = page_ids
        self._resource_ids = resource_ids

    def open(self) -> None:
        # Sorting a first crawl's links once is quicker than keeping them sorted all along.
        if not self._db.value("SELECT 1 FROM anchors LIMIT 1"):
            self._db.run("DROP INDEX IF EXISTS anchors_hrefid_index")
        self._db.run(
            "CREATE TABLE frontier_pages"
            " (pageId integer PRIMARY KEY, depth integer NOT NULL, purpose text, verdict text)"
        )
        self._db.run(
            "CREATE TABLE frontier_resources"
            " (resourceId integer PRIMARY KEY, done boolean NOT NULL DEFAULT 0)"
        )

    def choose(self, purposes: Mapping[str, Purpose], depth: int) -> list[Reached]:
        ids = self._page_ids.of(purposes)
        self._db.run_many(
            "INSERT INTO frontier_pages (pageId, depth, purpose) VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET purpose = excluded.purpose",
            [
                (key, depth, purpose.value)
                for key, purpose in zip(ids, purposes.values(), strict=True)
            ],
        )
        return self._pages(f"AND f.pageId IN {EACH}", each(ids))

    def follow_links(self, urls: Collection[str], depth: int) -> list[Reached]:
        new = self._db.column(
            "INSERT OR IGNORE INTO frontier_pages (pageId, depth)"
            f" SELECT hrefId, ? FROM anchors WHERE pageId IN {EACH}"
            f" UNION ALL SELECT hrefId, ? FROM page_references WHERE pageId IN {EACH}"
            " RETURNING pageId",
            *(depth, each(self._page_ids.of(urls))) * 2,
        )
        return self._pages(f"AND f.pageId IN {EACH}", each(new)) if new else []

    def follow_resources(self, urls: Collection[str]) -> list[RowSummary]:
        new = self._db.column(
            "INSERT OR IGNORE INTO frontier_resources (resourceId) SELECT resourceId"
            f' FROM "resources-referrers" WHERE pageId IN {EACH} RETURNING resourceId',
            each(self._page_ids.of(urls)),
        )
        return self._resources(f"AND f.resourceId IN {EACH}", each(new)) if new else []

    def add_resources(self, urls: Collection[str], is_external: IsExternal) -> list[RowSummary]:
        self._resource_ids.ensure(urls, is_external)
        new = self._db.column(
            "INSERT OR IGNORE INTO frontier_resources (resourceId)"
            " SELECT value FROM json_each(?) RETURNING resourceId",
            each(self._resource_ids.of(urls)),
        )
        return self._resources(f"AND f.resourceId IN {EACH}", each(new)) if new else []

    def finish(self, results: Mapping[str, TurnResult], at: datetime) -> None:
        for result in set(results.values()):
            ids = each(self._page_ids.of(url for url in results if results[url] is result))
            self._db.run(
                "INSERT OR REPLACE INTO frontier_pages (pageId, depth, verdict)"
                " SELECT value, 0, ? FROM json_each(?)",
                result.value,
                ids,
            )
            # A visit that failed has seen nothing of the page.
            seen = None if result is TurnResult.FAILED else int(at.timestamp())
            self._db.run(
                "INSERT OR REPLACE INTO page_visits SELECT value, ? FROM json_each(?)", seen, ids
            )

    def finish_resources(self, urls: Collection[str]) -> None:
        if urls:
            sql = f"UPDATE frontier_resources SET done = 1 WHERE resourceId IN {EACH}"
            self._db.run(sql, each(self._resource_ids.of(urls)))

    def waiting(self) -> tuple[list[Reached], list[RowSummary]]:
        return self._pages("ORDER BY f.depth, f.pageId"), self._resources("")

    def results(self) -> dict[str, TurnResult]:
        sql = "SELECT url, verdict FROM frontier_pages JOIN pages ON id = pageId WHERE verdict > ''"
        return {intern(url): TurnResult(result) for url, result in self._db.stream(sql)}

    def unreached(self) -> list[str]:
        return self._db.column(
            "SELECT url FROM pages LEFT JOIN frontier_pages ON pageId = id"
            " WHERE scraped = 1 AND verdict IS NULL"
        )

    def close(self) -> None:
        self._db.run("DROP TABLE frontier_pages")
        self._db.run("DROP TABLE frontier_resources")
        self.index_links()

    def index_links(self) -> None:
        self._db.run("CREATE INDEX IF NOT EXISTS anchors_hrefid_index ON anchors (hrefId)")

    def _pages(self, condition: str, *parameters: str) -> list[Reached]:
        return [
            Reached(summary_from(row), row[-2], row[-1] and Purpose(row[-1]))
            for row in self._db.rows(f"{_SELECT_PAGES} {condition}", *parameters)
        ]

    def _resources(self, condition: str, *parameters: str) -> list[RowSummary]:
        rows = self._db.rows(f"{_SELECT_RESOURCES} {condition}", *parameters)
        found = (resource_summary(row[0], row[1], answer_from(row[3:]), row[2]) for row in rows)
        return [summary for summary in found if summary]
