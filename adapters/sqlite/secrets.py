"""Takes out of a copy the passwords and secret headers that earlier programs have stored."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from nitpicker.adapters.sqlite.contents import ContentStore
from nitpicker.adapters.sqlite.database import Database
from nitpicker.domain.fetching.headers import storable
from nitpicker.domain.reporting.text import plain
from nitpicker.domain.text.passwords import masked

_TEXT_COLUMNS = """
    SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND (c.type LIKE '%char%' OR lower(c.type) IN ('text', 'json'))
"""
_MAY_HOLD_A_SECRET = """? GLOB '*//*:*@*' OR ? LIKE '%"content-type"%' OR ? LIKE '%"date"%'"""


def remove_secrets(db: Database) -> None:
    changed = False
    for table, column in db.rows(_TEXT_COLUMNS):
        # A start URL loses its user too, or an update would log in with the mask.
        changed |= _rewrite(db, table, column, plain if table == "info" else _cleaned_text)
    contents = ContentStore(db)
    for digest in db.column("SELECT DISTINCT record FROM page_versions"):
        record = contents.load(digest).data().decode()
        if (cleaned := _cleaned_text(record)) != record:
            [new] = contents.store_texts([cleaned])
            db.run("UPDATE page_versions SET record = ? WHERE record = ?", new, digest)
            changed = True
    if changed:
        contents.drop_unused()
        db.vacuum()


def _rewrite(db: Database, table: str, column: str, clean: Callable[[str], str]) -> bool:
    table, column = ('"' + name.replace('"', '""') + '"' for name in (table, column))
    suspect = _MAY_HOLD_A_SECRET.replace("?", column)
    found = db.column(
        f"SELECT DISTINCT {column} FROM {table} WHERE typeof({column}) = 'text' AND ({suspect})"
    )
    cleaned = {text: new for text in found if (new := clean(text)) != text}
    if cleaned:
        db.define("cleaned", lambda text: cleaned.get(text, text))
        differs = f"cleaned({column}) IS NOT {column}"
        update = f"UPDATE OR IGNORE {table} SET {column} = cleaned({column}) WHERE {differs}"
        db.run(update)
        # URLs that differed only by their passwords must stay unique, so their masks grow.
        while db.value(f"SELECT 1 FROM {table} WHERE {differs}"):
            longer = {old: new.replace("*@", "**@") for old, new in cleaned.items()}
            if longer == cleaned:
                break
            cleaned.update(longer)
            db.run(update)
    return bool(cleaned)


def _cleaned_text(text: str) -> str:
    if text.startswith(("{", "[")):
        with suppress(ValueError):
            value = json.loads(text)
            cleaned = _cleaned(value)
            return text if cleaned == value else json.dumps(cleaned)
    return masked(text)


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return _cleaned_text(value)
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if not isinstance(value, dict):
        return value
    if "content-type" in value or "date" in value:
        return storable(value)
    if "href" in value and value.get("password"):  # as the original writes a URL into a skipReason
        value = value | {"password": None}
    return {key: _cleaned(inner) for key, inner in value.items()}
