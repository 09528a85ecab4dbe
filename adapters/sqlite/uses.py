"""Reads who names whom. SQLite joins each page's ids, which spares Python millions of rows."""

from collections import defaultdict
from collections.abc import Collection

from nitpicker.adapters.sqlite.codec import decode_reference
from nitpicker.adapters.sqlite.database import EACH, Database, each
from nitpicker.domain.archive.page import Link, Reference, make_link
from nitpicker.domain.archive.uses import Uses

_PAGES = f"SELECT id FROM pages WHERE url IN {EACH}"
_TABLES = (
    ("anchors", "hrefId", "pages"),
    ('"resources-referrers"', "resourceId", "resources"),
    ("page_references", "hrefId", "pages"),
)


def read_uses(db: Database, urls: Collection[str] | None) -> Uses:
    names = {
        table: {str(key): url for key, url in db.stream(f"SELECT id, url FROM {table}")}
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
                pages[str(page)]: list(filter(None, map(name_of, ids.split(","))))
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
