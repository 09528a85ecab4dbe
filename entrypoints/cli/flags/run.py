"""The flags of a crawl or an update."""

from typing import TYPE_CHECKING

from nitpicker.domain.config import flags
from nitpicker.domain.config.settings import Options
from nitpicker.entrypoints.cli.flags.groups import parameters

_STORED = "(a crawl stores them; an update overrides them for one run)"
ACCESS_TITLE = "Protected and staging sites"

if TYPE_CHECKING:
    SettingFlags = flags.SettingFlags
    ReadingFlags = flags.ReadingFlags
    AccessFlags = flags.AccessFlags
    LimitFlags = flags.LimitFlags
else:
    SettingFlags = parameters(flags.SettingFlags, f"Settings {_STORED}", 2)
    ReadingFlags = parameters(flags.ReadingFlags, "Reading pages", 3)
    AccessFlags = parameters(flags.AccessFlags, ACCESS_TITLE, 4)
    LimitFlags = parameters(flags.LimitFlags, f"Limits {_STORED}", 5)


def options_from(
    settings: SettingFlags | None,
    reading: ReadingFlags | None,
    access: AccessFlags | None,
    limits: LimitFlags | None,
    force: bool,
) -> Options:
    from nitpicker.application.inputs import read_text

    return flags.options_from(settings, reading, access, limits, force, read_text)
