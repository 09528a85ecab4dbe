"""The ResourceRepository port."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from nitpicker.adapters.sqlite.codec import ANSWER
from nitpicker.adapters.sqlite.database import EACH, Database, Row, each
from nitpicker.adapters.sqlite.page_rows import answer_from, answer_values
from nitpicker.domain.archive.page import Resource
from nitpicker.domain.fetching.headers import cdn_of, compression_of

_SELECT = f"SELECT url, isExternal, {', '.join(ANSWER.keys)} FROM resources"
_NONE = "0"  # how the original writes "not compressed" and "no CDN"


class SqliteResources:
    """Reads and writes the table `resources`, and finds the pages that load each."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def resources(self) -> Iterator[Resource]:
        return map(_resource, self._db.rows(f"{_SELECT} ORDER BY id"))

    def load(self, urls: Collection[str]) -> dict[str, Resource]:
        rows = self._db.rows(f"{_SELECT} WHERE url IN {EACH}", each(urls)) if urls else ()
        return {row[0]: _resource(row) for row in rows}

    def failing(self) -> list[Resource]:
        return list(map(_resource, self._db.rows(f"{_SELECT} WHERE status >= 400 OR status < 0")))

    def referrers(self, urls: Collection[str]) -> dict[str, list[str]]:
        sql = f"""
            SELECT r.url, p.url FROM resources r JOIN "resources-referrers" ON resourceId = r.id
            JOIN pages p ON p.id = pageId WHERE r.url IN {EACH}
        """
        found = defaultdict(list)
        for url, page in self._db.rows(sql, each(urls)):
            found[url].append(page)
        return dict(found)

    def save(self, resources: Sequence[Resource]) -> None:
        columns = " = ?, ".join(("isExternal", *ANSWER.keys, "compress", "cdn"))
        sql = f"UPDATE resources SET {columns} = ? WHERE url = ?"
        self._db.run_many(sql, [_values(resource) for resource in resources])


def _resource(row: Row) -> Resource:
    return Resource(row[0], bool(row[1]), answer_from(row[2:]))


def _values(resource: Resource) -> tuple[Any, ...]:
    answer = resource.answer
    headers = answer.headers if answer else {}
    return (
        resource.is_external,
        *answer_values(answer and answer._replace(content_length=answer.content_length or None)),
        compression_of(headers) or _NONE,
        cdn_of(headers) or _NONE,
        resource.url,
    )
