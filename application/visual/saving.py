"""Writes the pictures of a run to a folder. It sends no request."""

import re
from pathlib import Path

from nitpicker.application.history.lookup import checked_run, run_numbers
from nitpicker.domain.archive.looks import digest_of
from nitpicker.domain.errors import NitpickerError
from nitpicker.domain.ports.storage import Archive
from nitpicker.domain.urls import origin_of, readable
from nitpicker.domain.visual.look_history import LookHistory

_LONGEST_NAME = 60


def save_pictures(archive: Archive, run: int | None, folder: Path) -> list[Path]:
    run = run_numbers(archive)[-1] if run is None else checked_run(archive, run)
    looks = [look for look in LookHistory(archive.looks.all()).latest(run) if look.run == run]
    if not looks:
        raise NitpickerError(f"{archive.path} has no visual check of run {run}")
    paths = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for look in looks:
            data = archive.looks.picture(look.picture.digest)
            if digest_of(data) != look.picture.digest:
                raise NitpickerError(f"the picture of {readable(look.url)} is damaged")
            paths.append(folder / f"{_name_of(look.url)}-{look.width}.webp")
            paths[-1].write_bytes(data)
    except OSError as error:
        raise NitpickerError(f"cannot write to {folder}: {str(error.strerror).lower()}") from None
    return paths


def _name_of(url: str) -> str:
    """Return a page's file name. It is the same in each run, and no other page's."""
    words = re.findall(r"\w+", readable(url).removeprefix(readable(origin_of(url))))
    return f"{'-'.join(words)[:_LONGEST_NAME] or 'home'}-{digest_of(url.encode())[:6]}"
