"""The ResourceRepository port."""

from collections.abc import Iterator, Sequence
from typing import Any

from nitpicker.adapters.sqlite.database import Database
from nitpicker.adapters.sqlite.page_rows import ANSWER_COLUMNS, answer_from, answer_values
from nitpicker.domain.headers import cdn_of, compression_of
from nitpicker.domain.page import Resource

_NONE = "0"  # how the original writes "not compressed" and "no CDN"


class SqliteResources:
    def __init__(self, db: Database) -> None:
        self._db = db

    def resources(self) -> Iterator[Resource]:
        sql = f"SELECT url, isExternal, {', '.join(ANSWER_COLUMNS)} FROM resources ORDER BY id"
        return (Resource(row[0], bool(row[1]), answer_from(row[2:])) for row in self._db.rows(sql))

    def save(self, resources: Sequence[Resource]) -> None:
        columns = " = ?, ".join(("isExternal", *ANSWER_COLUMNS, "compress", "cdn"))
        sql = f"UPDATE resources SET {columns} = ? WHERE url = ?"
        self._db.run_many(sql, [_values(resource) for resource in resources])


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
