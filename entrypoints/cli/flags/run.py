"""The flags of a crawl or an update."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from nitpicker.domain.config import flags
from nitpicker.domain.config.settings import Options
from nitpicker.entrypoints.cli.flags.groups import parameters

_STORED = "(a crawl stores them; an update overrides them for one run)"
ACCESS_TITLE = "Protected and staging sites"

if TYPE_CHECKING:
    SettingFlags = Any
    ReadingFlags = Any
    AccessFlags = Any
    LimitFlags = Any
else:
    SettingFlags = parameters(flags.SETTING_FLAGS, f"Settings {_STORED}", 2)
    ReadingFlags = parameters(flags.READING_FLAGS, "Reading pages", 3)
    AccessFlags = parameters(flags.ACCESS_FLAGS, ACCESS_TITLE, 4)
    LimitFlags = parameters(flags.LIMIT_FLAGS, f"Limits {_STORED}", 5)


def options_from(*groups: Any, force: bool = False) -> Options:
    """Make Options of groups of flags. None stands for a group of which none was given."""
    from nitpicker.application.inputs import read_text

    values = {name: value for one in groups if one for name, value in asdict(one).items()}
    return flags.options_from(values | {"force": force}, read_text)
