"""Keeps a site file's job from writing over the files of others."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nitpicker.application import inputs
from nitpicker.domain.archive.job_records import DeliveryMark
from nitpicker.domain.config.url_secrets import Masking
from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.ports.storage import Archive, Workspace
from nitpicker.domain.sites.site_file import SiteFile, outline_of

# How each HTML report of ours begins, in every release.
_OUR_REPORT = re.compile(
    rb'\s*<!DOCTYPE html>\s*<html lang="\w+" data-origin=[^>]*>\s*<head>\s*<meta charset="utf-8">'
    rb'\s*<meta http-equiv="Content-Security-Policy"'
)


def default_report(site_file: Path) -> Path:
    """Return where a site file's report goes.

    A page of the site itself may have the first name, as `index.html` does.
    """
    names = [site_file.with_suffix(suffix) for suffix in (".html", ".report.html")]
    for path in names:
        if not os.path.lexists(path) or _is_our_report(path):
            return path
    raise UsageError(f"{names[0]} and {names[1]} are not our reports; name another with report")


def claim(work: Workspace, site: SiteFile) -> None:
    """Mark an archive as this site file's, or refuse one that is another's.

    Two jobs on one archive would undo each other's runs, and take each other's news.
    """
    _refuse_stored_secret(work, site)
    deliveries, folder = work.properties.deliveries(), work.path.resolve().parent
    refuse_others_archive(work, site.path)
    try:
        name = Path(os.path.relpath(site.path.resolve(), folder)).as_posix()
    except ValueError:  # they are on different drives
        name = str(site.path.resolve())
    gate = deliveries.gate if work.log.runs() else DeliveryMark(0)
    work.properties.save_deliveries(deliveries._replace(gate=gate, site_file=name, lang=site.lang))


def refuse_others_archive(archive: Archive, site_file: Path) -> None:
    if name := archive.properties.deliveries().site_file:
        other = archive.path.resolve().parent / name
        if not is_same(other, site_file) and _names(other, archive.path):
            raise UsageError(shared_archive(archive.path, Path(os.path.normpath(other))))


def is_claimed_by(archive: Archive, site: SiteFile) -> bool:
    name = archive.properties.deliveries().site_file
    return bool(name) and is_same(archive.path.resolve().parent / str(name), site.path)


def shared_archive(archive: Path, other: Path) -> str:
    return f"{archive} is the archive of {other} too; give each site file an archive of its own"


def is_same(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return one.resolve() == other.resolve()


def distinct(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in paths:
        if not any(is_same(path, other) for other in kept):
            kept.append(path)
    return kept


def _refuse_stored_secret(archive: Archive, site: SiteFile) -> None:
    """Refuse an archive that has stored a secret of the start URL.

    Its history would show the secret in every report.
    """
    secrets, settings = site.options.credentials.url_secrets, archive.settings
    starts = " ".join((settings.base_url, *settings.roots))
    if secrets and Masking(secrets).masked(starts) != starts:
        raise UsageError(
            f"{archive.path} holds a variable of the start URL in plain text; change that secret "
            "or name a new archive. If it is no secret, write it in the site file"
        )


def _names(site_file: Path, archive: Path) -> bool:
    """Whether a site file still names this archive.

    A file that was renamed, or now names another archive, has given this one up.
    """
    with suppress(NitpickerError):
        text = inputs.read_text(site_file) if site_file.is_file() else None
        return text is not None and is_same(
            outline_of(text, site_file, os.environ).archive, archive
        )
    return False


def _is_our_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(_OUR_REPORT.match(file.read(2048)))
    return False
