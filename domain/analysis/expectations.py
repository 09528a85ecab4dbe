"""What a site file says must hold, in its `[[expect]]` tables."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from nitpicker.domain.analysis.rules.markup import compile_selector
from nitpicker.domain.config.unknown_keys import refuse_unknown_keys
from nitpicker.domain.errors import UsageError
from nitpicker.domain.text.excerpts import one_line

CONDITIONS = ("selector", "text", "not-selector", "not-text")


class Expectation(NamedTuple):
    """One condition on the pages whose path matches the glob `url`."""

    url: str
    condition: str
    value: str

    @property
    def name(self) -> str:
        return " ".join(self)


def parse_expectations(tables: Any) -> list[Expectation]:
    if not (isinstance(tables, list | tuple) and all(isinstance(t, Mapping) for t in tables)):
        raise UsageError("write each expectation as a table under [[expect]], with two brackets")
    numbered = (_parse(table, f"[[expect]] number {n}") for n, table in enumerate(tables, 1))
    return list(dict.fromkeys(one for ones in numbered for one in ones))


def _parse(table: Mapping[str, Any], place: str) -> Iterator[Expectation]:
    refuse_unknown_keys(table, ("url", *CONDITIONS), place)
    url = table.get("url")
    if not (isinstance(url, str) and url.startswith(("/", "**"))):
        given = f", not {url!r}" if "url" in table else ""
        raise UsageError(f'{place} needs a url that is a path glob, such as "/blog/**"{given}')
    if table.keys().isdisjoint(CONDITIONS):
        raise UsageError(f"{place} needs one of {', '.join(CONDITIONS)}")
    for condition in (name for name in CONDITIONS if name in table):
        values = table[condition] if isinstance(table[condition], list) else [table[condition]]
        if not (values and all(isinstance(value, str) and value.strip() for value in values)):
            raise UsageError(f"{condition} in {place} must be some text, or a list of texts")
        for value in values:
            if is_selector := condition.endswith("selector"):
                compile_selector(value, f"{condition} in {place}")
            yield Expectation(url, condition, value if is_selector else one_line(value))
