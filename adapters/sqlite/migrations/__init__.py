"""Brings a database to today's format, one numbered step at a time.

Step N is the file `N_*.sql`. It leads from format N - 1 to format N, and format 0 is the
original's. The steps run on the unpacked copy, so the archive changes only when it is saved.
"""

import logging
import re
from importlib.resources import files

from nitpicker.adapters.sqlite.database import Database
from nitpicker.domain.errors import ArchiveError

_log = logging.getLogger(__name__)

_STEPS = {
    int(file.name.partition("_")[0]): file
    for file in files(__package__).iterdir()
    if file.name.endswith(".sql")
}
FORMAT_VERSION = max(_STEPS)


def migrate(db: Database, is_new: bool) -> None:
    version = db.value("PRAGMA user_version")
    if version > FORMAT_VERSION:
        raise ArchiveError(
            f"{db.name} has format version {version}, and this Nitpicker reads up to "
            f"{FORMAT_VERSION}; upgrade Nitpicker"
        )
    _refuse_newer_original(db)
    if not is_new and not (db.has_table("info") and db.has_table("pages")):
        raise ArchiveError(f"{db.name} is damaged: its database has no info or pages table")
    _log.info("opened %s in format %d", db.name, FORMAT_VERSION if is_new else version)
    # Step 0 makes a new database, and any table that an early release of the original lacked.
    for number in range(version + 1 if version > 0 else 0, FORMAT_VERSION + 1):
        db.run_script(_STEPS[number].read_text("utf-8"))
    db.run(f"PRAGMA user_version = {FORMAT_VERSION}")


def _refuse_newer_original(db: Database) -> None:
    """Refuse an archive of a later original.

    From 0.10 on, the original keeps pages and their HTML in other tables.
    """
    info = db.column("SELECT name FROM pragma_table_info('info')")
    stated = str(db.value("SELECT version FROM info") or "") if "version" in info else ""
    number = re.match(r"(\d{1,9})\.(\d{1,9})[\w.-]{0,20}", stated)
    pages = db.column("SELECT name FROM pragma_table_info('pages')")
    if number and (int(number[1]), int(number[2])) >= (0, 10):
        version = number[0]
    elif db.has_table("content_items"):
        version = "0.13 or later"
    elif db.has_table("page_html_blobs") or "meta_extras" in pages or "robots_noindex" in pages:
        version = "0.10 or later"
    else:
        return
    raise ArchiveError(
        f"{db.name} is in the format of the TypeScript Nitpicker {version}, and we read its "
        "archives only up to 0.9. Keep it for that program, and crawl the site into a new archive"
    )
