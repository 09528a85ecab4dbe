"""Checks a database: its structure, its references, and the JSON in it."""

from collections import Counter

from nitpicker.adapters.sqlite.database import Database

_JSON_COLUMNS = (
    ("pages", "responseHeaders"),
    ("resources", "responseHeaders"),
    ("page_traces", "loaded"),
    ("runs", "overrides"),
    ("runs", "counts"),
    ("events", "changes"),
    ("file_versions", "record"),
    ("ignored", "change"),
    ("findings", "urls"),
    ("findings", "unchecked"),
    ("looks", "record"),
    ("notes", "value"),
)


def database_problems(db: Database) -> list[str]:
    structure = db.column("PRAGMA integrity_check(20)")
    if structure != ["ok"]:
        return [f"the database is damaged: {message}" for message in structure]
    dangling = Counter((row[0], row[2]) for row in db.rows("PRAGMA foreign_key_check"))
    problems = [
        f"{count} row(s) of {table} point to a missing row of {parent}"
        for (table, parent), count in dangling.items()
    ]
    for table, column in _JSON_COLUMNS:
        sql = f"SELECT count(*) FROM {table} WHERE {column} NOT NULL AND NOT json_valid({column})"
        if count := db.value(sql):
            problems.append(f"{count} row(s) of {table} have a {column} that is not JSON")
    if db.value("SELECT max(id) - min(id) + 1 != count(*) FROM runs"):
        problems.append("a run is missing from the history")
    return problems
