"""Past records, snapshots and texts, each stored once, by digest."""

from collections.abc import Iterator
from hashlib import sha256

from nitpicker.adapters.sqlite.database import Database
from nitpicker.domain.archive.page import Snapshot
from nitpicker.domain.errors import DamagedContentError


class ContentStore:
    """Saves and loads compressed contents, and drops those that nothing names."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def store(self, contents: list[Snapshot | None]) -> list[str | None]:
        return self._insert(contents, [c and _digest(c.data()) for c in contents])

    def store_texts(self, texts: list[str]) -> list[str | None]:
        digests = [_digest(text.encode(errors="replace")) for text in texts]
        return self._insert([*map(Snapshot.of, texts)], [*digests])

    def _insert(
        self, contents: list[Snapshot | None], digests: list[str | None]
    ) -> list[str | None]:
        self._db.run_many(
            "INSERT OR IGNORE INTO contents VALUES (?, ?, ?, ?)",
            [
                (digest, content.crc, content.size, content.deflated)
                for digest, content in zip(digests, contents, strict=True)
                if content
            ],
        )
        return digests

    def load(self, digest: str) -> Snapshot:
        rows = self._db.rows("SELECT deflated, crc, size FROM contents WHERE digest = ?", digest)
        # One that is missing reads as damaged.
        return Snapshot(*rows[0]) if rows else Snapshot(b"", 0, 1)

    def drop_unused(self) -> None:
        self._db.run(
            "DELETE FROM contents WHERE digest NOT IN (SELECT record FROM page_versions"
            " UNION SELECT snapshot FROM page_versions WHERE snapshot NOT NULL"
            " UNION SELECT text FROM file_versions WHERE text NOT NULL"
            " UNION SELECT sight FROM looks"
            " UNION SELECT base FROM events WHERE base NOT NULL"
            " UNION SELECT successor FROM events WHERE successor NOT NULL)"
        )

    def problems(self) -> Iterator[str]:
        for digest in self._db.column("SELECT digest FROM contents"):
            try:
                if _digest(self.load(digest).data()) != digest:
                    raise DamagedContentError("wrong digest")
            except DamagedContentError as error:
                yield f"the past content {digest} is damaged: {error.cause}"


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]
