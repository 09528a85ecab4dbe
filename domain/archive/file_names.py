"""What archive files are called."""

import re
from datetime import datetime
from pathlib import Path

from nitpicker.domain.errors import UsageError

SUFFIX = ".nitpicker"


def archive_path(path: Path) -> Path:
    """Add the extension if it is missing."""
    if path.name in ("", ".."):
        raise UsageError(f"--output must name a file, not {str(path)!r}")
    return path if path.suffix == SUFFIX else path.with_name(path.name + SUFFIX)


def is_site_file(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def default_archive_name(host: str, now: datetime) -> Path:
    stamp = f"{now.astimezone():%Y%m%d%H%M%S}{now.microsecond // 1000:03}"
    return Path(f"{re.sub(r'[^A-Za-z0-9.-]', '_', host)}-{stamp}{SUFFIX}")
