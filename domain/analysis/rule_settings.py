"""The user's word on rules: off, or another severity, everywhere or for some URLs."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nitpicker.domain.analysis.analyzer import Finding, Severity
from nitpicker.domain.analysis.built_in import PageFinding
from nitpicker.domain.analysis.catalogue import RULES, RULES_OF
from nitpicker.domain.config.unknown_keys import refuse_unknown, refuse_unknown_keys
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls.exclusions import PathGlobs

OFF = "off"


class _Setting(NamedTuple):
    """One level for a rule, and the URLs that it holds for."""

    level: str
    globs: PathGlobs | None


class RuleSettings:
    """The levels that the user has given to rules.

    A rule is named `RULE` or `ANALYZER/RULE`. The last setting that matches a page holds.
    """

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings = {
            name: [_setting(name, item) for item in (value if isinstance(value, list) else [value])]
            for name, value in settings.items()
        }

    def check_names(self, rules_of: Mapping[str, Collection[str] | None]) -> None:
        """Refuse a setting that names no rule.

        `rules_of` has every analyzer, with None if its rules are not known.
        """
        rules_of = {**rules_of, **RULES_OF}
        for name in self._settings:
            analyzer, slash, rule = name.rpartition("/")
            if slash:
                refuse_unknown("analyzer", [analyzer], rules_of)
            if not slash:
                refuse_unknown("rule", [rule], [*RULES, *(rules_of.get("axe") or ())])
            elif known := rules_of[analyzer]:
                refuse_unknown("rule", [rule], known)

    def level(self, analyzer: str, rule: str, url: str) -> str | None:
        named = (*self._settings.get(rule, ()), *self._settings.get(f"{analyzer}/{rule}", ()))
        matching = (s.level for s in reversed(named) if s.globs is None or s.globs.match(url))
        return next(matching, None)

    def applied(self, analyzer: str, found: Iterable[PageFinding]) -> Iterator[PageFinding]:
        for url, finding in found:
            level = self.level(analyzer, finding.rule, url) if self._settings else None
            if level != OFF:
                yield url, _with_severity(finding, level)


def _with_severity(finding: Finding, level: str | None) -> Finding:
    return replace(finding, severity=Severity(level)) if level else finding


def _setting(name: str, value: Any) -> _Setting:
    if not isinstance(value, Mapping):
        value = {"severity": value}
    refuse_unknown_keys(value, ("severity", "urls"), f"the rule {name}")
    level, globs = value.get("severity"), value.get("urls")
    level = OFF if level is False else level
    if level not in (OFF, *Severity):
        raise UsageError(f"the rule {name} takes off, info, warning or error, not {level!r}")
    globs = [globs] if isinstance(globs, str) else globs
    if globs is not None and not (
        isinstance(globs, list) and all(isinstance(g, str) for g in globs)
    ):
        raise UsageError(f"the urls of the rule {name} must be a list of path globs")
    return _Setting(level, None if globs is None else PathGlobs(globs))
