"""What one analysis is told."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.errors import UsageError

_ORIGINAL_PREFIX = "@nitpicker/analyze-"
_LONGEST_TIMEOUT = 86_400


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalysisOptions:
    """The settings of one analysis. `plugins` names the analyzers to run; None runs all that can.

    `config` holds each analyzer's options by its name, or False to keep it out of "all".
    `rules` holds, by a rule's name, "off", a severity, `{"severity": ..., "urls": [GLOB]}`, or a
    list of these.
    `expect` holds a site file's `[[expect]]` tables, which are checked whatever `plugins` says.
    None leaves their earlier findings as they are.
    With `axe_every_page`, axe judges each page whole, and no part answers for another.
    `workers` counts processes: None is one for each core, and 0 runs analyzers in the caller's.
    `page_timeout` is in seconds, and only a worker can be held to it.
    """

    plugins: Sequence[str] | None = None
    config: Mapping[str, Mapping[str, Any] | bool] = field(default_factory=dict)
    cache: bool = True
    axe_every_page: bool = False
    workers: int | None = None
    page_timeout: float = 120
    rules: Mapping[str, Any] = field(default_factory=dict)
    expect: Sequence[Mapping[str, Any]] | None = None

    def __post_init__(self) -> None:
        if self.plugins is not None:
            given = [self.plugins] if isinstance(self.plugins, str) else self.plugins
            object.__setattr__(self, "plugins", tuple(dict.fromkeys(map(short_name, given))))
            if not self.plugins:
                raise UsageError("--plugin needs the name of an analyzer")
        config = {short_name(name): _as_json(name, value) for name, value in self.config.items()}
        object.__setattr__(self, "config", config)
        if not isinstance(self.rules, Mapping):
            raise UsageError("`rules` must map the names of rules to their settings")
        if self.workers is not None and self.workers < 0:
            raise UsageError(f"--workers must be 0 or more, not {self.workers}")
        if not 0 < self.page_timeout <= _LONGEST_TIMEOUT:
            raise UsageError(f"--page-timeout must be above 0 and at most {_LONGEST_TIMEOUT:,}")

    def options_of(self, name: str) -> Mapping[str, Any]:
        options = self.config.get(name, {})
        return {} if isinstance(options, bool) else options


def short_name(name: str) -> str:
    return name.removeprefix(_ORIGINAL_PREFIX)


def parse_config(data: bytes, file_name: str) -> tuple[dict[str, Any], Any]:
    """Return the analyzers' options and the rules' settings from the original's settings file."""
    try:
        config = json.loads(data)
        refuse_unknown_keys(config.keys(), ("plugins", "rules", "$schema"), file_name)
        plugins = config.get("plugins", {})
        refuse_unknown_keys(plugins.keys(), ("analyze", "report"), f"`plugins` in {file_name}")
        analyzers = plugins.get("analyze", {})
        options = {short_name(name): options for name, options in analyzers.items()}
        return options, config.get("rules", {})
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file_name} is not JSON: {error}") from None
    except AttributeError:
        shape = '{"plugins": {"analyze": {NAME: OPTIONS}}}'
        raise UsageError(f"{file_name} must have the shape {shape}") from None


def _as_json(name: str, options: object) -> Any:
    if not isinstance(options, Mapping | bool):
        raise UsageError(f"the options of {name} must be an object, true or false")
    try:
        return options if isinstance(options, bool) else json.loads(json.dumps(dict(options)))
    except (TypeError, ValueError) as error:
        raise UsageError(f"the options of {name} must be JSON values: {error}") from None
