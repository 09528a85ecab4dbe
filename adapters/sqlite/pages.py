"""The PageRepository port: `pages`, what hangs on them, and their snapshots."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from sys import intern
from typing import Protocol

from nitpicker.adapters.sqlite import page_rows
from nitpicker.adapters.sqlite.codec import VALIDATORS, decode_reference
from nitpicker.adapters.sqlite.database import EACH, Database, Row, as_json, each
from nitpicker.adapters.sqlite.page_children import PageChildren
from nitpicker.adapters.sqlite.page_rows import SELECT_PAGES, SUMMARY_COLUMNS, SUMMARY_JOINS
from nitpicker.adapters.sqlite.row_ids import RowIds
from nitpicker.domain.archive.page import (
    Link,
    Page,
    Redirect,
    Reference,
    Snapshot,
    State,
    Version,
    make_link,
)
from nitpicker.domain.archive.uses import ListedPage, Referrer, Uses
from nitpicker.domain.crawling.frontier import RowSummary
from nitpicker.domain.fetching.visits import NotModified
from nitpicker.domain.ports.site_content import IsExternal
from nitpicker.domain.urls import origin_of
from nitpicker.domain.urls.ordering import natural_key

_PAGES_AT_A_TIME = 500
_VALIDATORS_SET = " = ?, ".join(VALIDATORS.keys) + " = ?"
_PAGES = f"SELECT id FROM pages WHERE url IN {EACH}"
_TABLES = (
    ("anchors", "hrefId", "pages"),
    ('"resources-referrers"', "resourceId", "resources"),
    ("page_references", "hrefId", "pages"),
)


class SnapshotFiles(Protocol):
    """Where the pages' HTML is kept, outside the database."""

    def get(self, name: str) -> Snapshot | None: ...

    def put(self, name: str, snapshot: Snapshot) -> None: ...


class SqlitePages:
    """Reads and writes pages in the original's tables, with our own columns beside them."""

    def __init__(
        self, db: Database, ids: RowIds, resource_ids: RowIds, snapshots: SnapshotFiles
    ) -> None:
        self._db = db
        self._ids = ids
        self._snapshots = snapshots
        self._children = PageChildren(db, ids, resource_ids)

    def load(self, urls: Collection[str], children: bool = True) -> dict[str, Page]:
        if not urls:
            return {}
        rows = self._db.rows(f"{SELECT_PAGES} WHERE p.id IN {EACH}", each(self._ids.of(urls)))
        return {page.url: page for page in self._pages(rows, children)}

    def scan(self, children: bool = True) -> Iterator[Page]:
        sql, last = f"{SELECT_PAGES} WHERE p.id > ? ORDER BY p.id LIMIT {_PAGES_AT_A_TIME}", 0
        while rows := self._db.rows(sql, last):
            last = rows[-1][0]
            yield from (page for page in self._pages(rows, children) if _is_public(page.url))

    def index(self) -> list[ListedPage]:
        sql = (
            f'SELECT url, status, title, {page_rows.IS_DOCUMENT} IS 1 FROM pages p ORDER BY "order"'
        )
        return [row for row in map(ListedPage._make, self._db.rows(sql)) if _is_public(row.url)]

    def uses(self, urls: Collection[str] | None = None) -> Uses:
        return read_uses(self._db, urls)

    def links_to(self, urls: Collection[str]) -> dict[str, list[Link]]:
        return read_links_to(self._db, urls)

    def references(self) -> dict[str, list[Reference]]:
        return read_references(self._db)

    def summaries(self, urls: Collection[str]) -> dict[str, RowSummary]:
        sql = f"SELECT {SUMMARY_COLUMNS} FROM pages p {SUMMARY_JOINS} WHERE p.url IN {EACH}"
        return {row[0]: page_rows.summary_from(row) for row in self._db.rows(sql, each(urls))}

    def scan_summaries(self) -> Iterator[RowSummary]:
        rows = self._db.stream(f"SELECT {SUMMARY_COLUMNS} FROM pages p {SUMMARY_JOINS}")
        return (page_rows.summary_from(row) for row in rows if _is_public(row[0]))

    def urls(self, prefix: str = "") -> list[str]:
        sql = "SELECT url FROM pages WHERE url >= ? AND url < ?"
        return list(filter(_is_public, self._db.column(sql, prefix, prefix + "\U0010ffff")))

    def routes(self) -> list[str]:
        return self._db.column(
            "SELECT DISTINCT p.url || a.hash FROM anchors a JOIN pages p ON p.id = a.hrefId"
            " WHERE a.hash NOT NULL AND a.hash GLOB '#[/!]*[^/]*'"
        )

    def failing(self) -> list[str]:
        return self._db.column(
            "SELECT url FROM pages WHERE scraped AND isSkipped IS NOT 1"
            " AND (status >= 400 OR status < 0)"
        )

    def skipped(self) -> dict[str, str]:
        sql = "SELECT url, skipReason FROM pages WHERE scraped AND isSkipped AND NOT isExternal"
        return {url: reason or "" for url, reason in self._db.rows(sql)}

    def fine_pages(self) -> list[str]:
        sql = f"SELECT url FROM pages p WHERE {page_rows.IS_FINE} ORDER BY id"
        return [intern(url) for (url,) in self._db.stream(sql)]

    def templates(self) -> dict[str, str | None]:
        sql = f"""
            SELECT p.url, t.template FROM pages p LEFT JOIN page_traces t ON t.pageId = p.id
            WHERE {page_rows.IS_FINE} ORDER BY p.id
        """
        return {intern(url): key and intern(key) for url, key in self._db.stream(sql)}

    def redirects(self) -> dict[str, Redirect]:
        rows = self._db.rows(f"{SELECT_PAGES} WHERE p.redirectDestId > 0")
        return {page.url: page.redirect for page in self._pages(rows, False) if page.redirect}

    def referrers(self, urls: Collection[str]) -> dict[str, list[Referrer]]:
        sql = f"""
            SELECT target.url, source.url, {{text}}, linked.url
            FROM pages target
            JOIN pages linked ON linked.id = target.id OR linked.redirectDestId = target.id
            JOIN {{table}} a ON a.hrefId = linked.id
            JOIN pages source ON source.id = a.pageId
            WHERE target.url IN {EACH} ORDER BY a.rowid
        """
        found = defaultdict(list)
        for table, column in (("anchors", "a.textContent"), ("page_references", "''")):
            for url, source, text, named in self._db.rows(
                sql.format(table=table, text=column), each(urls)
            ):
                found[url].append(Referrer(source, text or "", named))
        return dict(found)

    def snapshot(self, url: str) -> Snapshot | None:
        path = self._db.value("SELECT html FROM pages WHERE url = ?", url)
        return self._snapshots.get(_file_name(path)) if path else None

    def snapshots(self, urls: Collection[str]) -> dict[str, Snapshot]:
        sql = f"SELECT url, html FROM pages WHERE url IN {EACH} AND html > ''"
        rows = self._db.rows(sql, each(urls)) if urls else ()
        found = ((url, self._snapshots.get(_file_name(path))) for url, path in rows)
        return {url: snapshot for url, snapshot in found if snapshot}

    def snapshot_names(self) -> list[str]:
        return list(map(_file_name, self._db.column("SELECT html FROM pages WHERE html NOT NULL")))

    def save(
        self,
        versions: Sequence[Version],
        is_external: IsExternal,
        spellings: Mapping[str, str] | None = None,
        stored: Mapping[str, Page] | None = None,
    ) -> None:
        db, ids = self._db, self._ids
        pages = [version.page for version in versions]
        ids.ensure((page.url for page in pages), is_external)
        hops = [page.redirect for page in pages if page.redirect]
        ids.ensure((url for hop in hops for url in (hop.destination, hop.next_url)), is_external)
        self._children.replace(pages, stored or {}, is_external)
        db.run_many(page_rows.UPDATE_PAGE, [page_rows.page_values(page, ids) for page in pages])
        db.run_many(page_rows.REPLACE_TRACE, [page_rows.trace_values(page, ids) for page in pages])
        db.run_many("INSERT OR REPLACE INTO spellings VALUES (?, ?)", [*(spellings or {}).items()])
        for page, snapshot in versions:
            if snapshot:
                self._snapshots.put(page_rows.snapshot_name(ids[page.url]), snapshot)

    def refresh(self, confirmations: Mapping[str, NotModified]) -> None:
        headers, validators = [], []
        for page_id, (answer, confirmed, _) in zip(
            self._ids.of(confirmations), confirmations.values(), strict=True
        ):
            headers.append((answer.status == 304, as_json(answer.headers), page_id))
            validators.append((*page_rows.validator_values(confirmed), page_id))
        self._db.run_many(
            "UPDATE pages SET responseHeaders = json_patch(iif(?, responseHeaders, '{}'), ?)"
            " WHERE id = ?",
            headers,
        )
        self._db.run_many(f"UPDATE page_traces SET {_VALIDATORS_SET} WHERE pageId = ?", validators)

    def forget_validators(self) -> None:
        self._db.run(f"UPDATE page_traces SET {_VALIDATORS_SET.replace('?', 'NULL')}")

    def number_in_order(self) -> None:
        db = self._db
        lacking = db.value('SELECT 1 FROM pages WHERE "order" IS NULL AND +isExternal = 0 LIMIT 1')
        left = db.run('UPDATE pages SET "order" = NULL WHERE isExternal = 1 AND "order" NOT NULL')
        if not (lacking or left.rowcount or self._has_gaps()):
            return
        db.define("natural_key", natural_key)
        db.run(
            'UPDATE pages SET "order" = place FROM'
            " (SELECT id AS key, row_number() OVER (ORDER BY natural_key(url)) AS place"
            '  FROM pages WHERE isExternal = 0) WHERE id = key AND "order" IS NOT place'
        )

    def _has_gaps(self) -> bool:
        return bool(self._db.value('SELECT max("order") != count("order") FROM pages'))

    def _pages(self, rows: Sequence[Row], children: bool) -> list[Page]:
        pages = {row[0]: page_rows.page_from(row) for row in rows}
        # A placeholder has no children, and a first crawl loads little else.
        has_children = children and any(page.state is not State.NEW for page in pages.values())
        return self._children.attach(pages) if has_children else list(pages.values())


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_public(url: str) -> bool:
    """Whether a row may be shown.

    The original leaves a stray row with the start URL's password in it.
    """
    return "@" not in url or "@" not in origin_of(url)


def read_uses(db: Database, urls: Collection[str] | None) -> Uses:
    names = {
        table: {str(key): intern(url) for key, url in db.stream(f"SELECT id, url FROM {table}")}
        for table in ("pages", "resources")
    }
    found = []
    for table, column, targets in _TABLES:
        # The index on pageId yields each page's rows in the order in which they were written.
        sql = f"SELECT pageId, group_concat({column}) FROM {table} {{}} GROUP BY pageId"
        named = f"SELECT id FROM {targets} WHERE url IN {EACH}"
        if targets == "pages":
            named = f"{_PAGES} UNION SELECT id FROM pages WHERE redirectDestId IN ({_PAGES})"
        if urls is None:
            rows = db.stream(sql.format(""))
        else:
            where = f"WHERE rowid IN (SELECT rowid FROM {table} WHERE pageId IN ({_PAGES})"
            where += f" UNION SELECT rowid FROM {table} WHERE {column} IN ({named}))"
            rows = db.stream(sql.format(where), *[each(urls)] * where.count(EACH))
        pages, name_of = names["pages"], names[targets].get
        found.append(
            {
                pages[str(page)]: tuple(filter(None, map(name_of, ids.split(","))))
                for page, ids in rows
                if str(page) in pages
            }
        )
    return Uses(*found)


def read_links_to(db: Database, urls: Collection[str]) -> dict[str, list[Link]]:
    sql = f"""
        SELECT source.url, target.url, hash, coalesce(textContent, '') FROM anchors a
        CROSS JOIN pages source ON source.id = pageId CROSS JOIN pages target ON target.id = hrefId
        WHERE hash > '' OR +hrefId IN ({_PAGES}) ORDER BY a.id
    """
    links = defaultdict(list)
    for row in db.stream(sql, each(urls)):
        links[row[0]].append(make_link(row[1:]))
    return dict(links)


def read_references(db: Database) -> dict[str, list[Reference]]:
    sql = """
        SELECT source.url, target.url, relation FROM page_references r
        JOIN pages source ON source.id = pageId JOIN pages target ON target.id = hrefId
        ORDER BY r.rowid
    """
    references = defaultdict(list)
    for row in db.stream(sql):
        references[row[0]].append(decode_reference(row[1:]))
    return dict(references)
