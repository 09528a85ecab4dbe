"""The ids of URLs in `pages` or `resources`. Rows are never deleted, so they can be cached."""

from collections.abc import Iterable
from sys import intern

from nitpicker.adapters.sqlite.database import EACH, Database, each
from nitpicker.domain.ports.site_content import IsExternal

_MOST_CACHED = 150_000
_NEW_ROW = {
    "pages": "INSERT INTO pages (url, isExternal, scraped, isTarget) VALUES (?, ?, 0, 0)",
    "resources": "INSERT INTO resources (url, isExternal, compress, cdn) VALUES (?, ?, '0', '0')",
}


class RowIds(dict[str, int]):
    """Looks up the id of a URL's row, and adds a row where there is none."""

    def __init__(self, db: Database, table: str) -> None:
        super().__init__()
        self._db = db
        self._table = table

    def of(self, urls: Iterable[str]) -> list[int]:
        """Return the ids of those that have a row."""
        wanted = list(urls)
        self._look_up(wanted)
        return [self[url] for url in wanted if url in self]

    def ensure(self, urls: Iterable[str], is_external: IsExternal) -> None:
        """Give a placeholder row to each URL that has none."""
        missing = [url for url in dict.fromkeys(urls) if url not in self]
        self._look_up(missing)
        new = [(url, is_external(url)) for url in missing if url not in self]
        self._db.run_many(_NEW_ROW[self._table], new)
        self._look_up(missing)

    def trim(self) -> None:
        """Empty the cache if it has grown large. Call this between two writes."""
        if len(self) > _MOST_CACHED:
            self.clear()

    def _look_up(self, urls: list[str]) -> None:
        if missing := [url for url in urls if url not in self]:
            sql = f"SELECT url, id FROM {self._table} WHERE url IN {EACH}"
            self.update((intern(url), key) for url, key in self._db.rows(sql, each(missing)))
