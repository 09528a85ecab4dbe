"""Notices when another program, such as the original Nitpicker, rewrites our rows.

A saved archive carries triggers that leave a note on any such write. They are taken out while
we work, so they cost us nothing, and no scan is needed to find out.
"""

from nitpicker.adapters.sqlite.database import Database
from nitpicker.adapters.sqlite.page_children import CHILD_TABLES
from nitpicker.adapters.sqlite.page_rows import PAGE_COLUMNS

_NOTE = "rewritten"
# The original renumbers `order` whenever it reports, which is harmless.
_WRITES = (
    f"UPDATE OF url, {', '.join(PAGE_COLUMNS)} ON pages",
    "DELETE ON pages",
    *(f"{write} ON {table}" for table in CHILD_TABLES for write in ("INSERT", "UPDATE", "DELETE")),
)


def watch(db: Database) -> None:
    for number, write in enumerate(_WRITES):
        db.run(
            f"CREATE TRIGGER IF NOT EXISTS tripwire_{number} AFTER {write} BEGIN"
            f" INSERT INTO notes SELECT '{_NOTE}', 'true'"
            f" WHERE NOT EXISTS (SELECT 1 FROM notes WHERE key = '{_NOTE}'); END"
        )


def stop_watching(db: Database) -> bool:
    """Return whether another program has written."""
    for number in range(len(_WRITES)):
        db.run(f"DROP TRIGGER IF EXISTS tripwire_{number}")
    return bool(db.run("DELETE FROM notes WHERE key = ?", _NOTE).rowcount)
