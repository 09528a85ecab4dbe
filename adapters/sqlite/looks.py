"""The LookRepository port: `looks` and `pictures`."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from nitpicker.adapters.sqlite.contents import ContentStore
from nitpicker.adapters.sqlite.database import EACH, Database, as_json, each
from nitpicker.domain.archive.looks import (
    Box,
    Flaw,
    Look,
    PageFacts,
    PagePart,
    Picture,
    UncaughtError,
    digest_of,
)
from nitpicker.domain.errors import DamagedContentError

_KEY = "checkId = ? AND url = ? AND width = ?"


class SqliteLooks:
    """Stores what each visual check saw, and each picture once."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._contents = ContentStore(db)

    def all(self) -> list[Look]:
        with self._db.records("looks", "ORDER BY checkId, rowid") as rows:
            return [_look(row) for row in rows]

    def sight(self, look: Look) -> PageFacts | None:
        digest = self._db.value(f"SELECT sight FROM looks WHERE {_KEY}", look.check, *look.view)
        try:
            return _sight(json.loads(self._contents.load(digest).data()))
        except (DamagedContentError, ValueError, TypeError, KeyError):
            return None

    def picture(self, digest: str) -> bytes:
        return bytes(self._db.value("SELECT webp FROM pictures WHERE digest = ?", digest) or b"")

    def add(self, looks: Sequence[tuple[Look, PageFacts]], pictures: Mapping[str, bytes]) -> None:
        self._db.run_many("INSERT OR REPLACE INTO pictures VALUES (?, ?)", list(pictures.items()))
        sights = self._contents.store_texts([as_json(sight._asdict()) for _, sight in looks])
        rows = [
            (*look[:4], look.picture.digest, sight, _record(look))
            for (look, _), sight in zip(looks, sights, strict=True)
        ]
        self._db.run_many("INSERT INTO looks VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def keep_only(self, looks: Collection[Look]) -> None:
        keys = each(f"{look.check} {look.width} {look.url}" for look in looks)
        sql = f"DELETE FROM looks WHERE checkId || ' ' || width || ' ' || url NOT IN {EACH}"
        if self._db.run(sql, keys).rowcount:
            self._db.run("DELETE FROM pictures WHERE digest NOT IN (SELECT picture FROM looks)")
            self._contents.drop_unused()

    def problems(self) -> Iterator[str]:
        for digest in self._db.column("SELECT digest FROM pictures"):
            if digest_of(self.picture(digest)) != digest:
                yield f"the picture {digest} is damaged"


def _record(look: Look) -> str:
    flaws = [flaw._asdict() for flaw in look.flaws]
    return as_json(
        {"size": look.picture[1:], "flaws": flaws, "changed": look.changed, "files": look.files}
    )


def _look(row: Mapping[str, Any]) -> Look:
    record = json.loads(row["record"])
    return Look(
        *(row["checkId"], row["run"], row["url"], row["width"]),
        picture=Picture(row["picture"], *map(int, record["size"])),
        flaws=[Flaw(**flaw | {"box": _box(flaw["box"])}) for flaw in record["flaws"]],
        changed=_box(record["changed"]),
        files=record["files"],
    )


def _sight(stored: dict[str, Any]) -> PageFacts:
    return PageFacts(**stored)._replace(
        errors=[UncaughtError(*one) for one in stored["errors"]],
        parts=[PagePart(*part)._replace(box=Box(*part[3])) for part in stored["parts"]],
        overflowing=_box(stored["overflowing"]),
    )


def _box(stored: Sequence[int] | None) -> Box | None:
    return Box(*map(int, stored)) if stored else None
