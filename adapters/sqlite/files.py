"""The FileHistory port."""

from collections.abc import Collection, Sequence

from nitpicker.adapters.sqlite.codec import ANSWER, FILE
from nitpicker.adapters.sqlite.contents import ContentStore
from nitpicker.adapters.sqlite.database import EACH, Database, as_json, each, from_json
from nitpicker.domain.archive.file import File, FileContent


class SqliteFiles:
    """Stores each state of a file under the run that first saw it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._contents = ContentStore(db)

    def load(self, urls: Collection[str], run: int | None = None) -> dict[str, File]:
        # With max(), SQLite takes the other columns from the same row.
        sql = f"""
            SELECT url, digest, text, record, max(run) FROM file_versions
            WHERE url IN {EACH} AND run <= coalesce(?, run) GROUP BY url
        """
        files = {}
        for url, digest, text, record, _ in self._db.rows(sql, each(urls), run) if urls else ():
            stored = from_json(record)
            content = FileContent(digest, stored["size"], text and self._contents.load(text))
            answer = ANSWER.from_row(stored["answer"])
            files[url] = FILE.from_object(
                stored,
                url=url,
                answer=answer,
                content=None if digest is None else content,
                loads=tuple(stored.get("loads", ())),
            )
        return files

    def save(self, run: int, files: Sequence[File]) -> None:
        texts = self._contents.store([file.content and file.content.text for file in files])
        self._db.run_many(
            "INSERT OR REPLACE INTO file_versions VALUES (?, ?, ?, ?, ?)",
            [
                (f.url, run, f.digest, text, _record(f))
                for f, text in zip(files, texts, strict=True)
            ],
        )

    def loads(self) -> dict[str, Sequence[str]]:
        sql = (
            "SELECT url, json_extract(record, '$.loads'), max(run) FROM file_versions GROUP BY url"
        )
        rows = self._db.rows(sql)
        return {url: from_json(loads) for url, loads, _ in rows if loads and loads != "[]"}

    def changed_since(self, run: int) -> list[str]:
        return self._db.column("SELECT DISTINCT url FROM file_versions WHERE run > ?", run)

    def forget(self, run: int, urls: Collection[str]) -> None:
        sql = f"DELETE FROM file_versions WHERE run = ? AND url IN {EACH}"
        if self._db.run(sql, run, each(urls)).rowcount:
            self._contents.drop_unused()


def _record(file: File) -> str:
    size = file.content and file.content.size
    return as_json(FILE.to_object(file) | {"answer": ANSWER.to_row(file.answer), "size": size})
