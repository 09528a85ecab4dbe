"""`${NAME}` in a site file stands for a variable of the environment."""

import re
from collections.abc import Mapping
from typing import Any

from nitpicker.domain.config.flag import Unknown
from nitpicker.domain.errors import UsageError

_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")
_SHORTEST_SECRET = 4


def expanded(value: Any, variables: Mapping[str, str] | None, key: str = "") -> Any:
    """Fill the variables into a value.

    `$${NAME}` is the text `${NAME}`. An empty variable counts as unset, as a CI's secret is.
    Without `variables`, a text that names one is `Unknown`.
    """
    if isinstance(value, dict):
        return {k: expanded(v, variables, f"{key}.{k}" if key else k) for k, v in value.items()}
    if isinstance(value, list):
        return [expanded(item, variables, key) for item in value]
    if variables is None:
        return Unknown(value) if isinstance(value, str) and _VARIABLE.search(value) else value

    def value_of(found: re.Match[str]) -> str:
        if not (found[1] or variables.get(found[2])):
            raise UsageError(f"{key} needs the variable {found[2]}, which is not set")
        return found[0][1:] if found[1] else variables[found[2]]

    return _VARIABLE.sub(value_of, value) if isinstance(value, str) else value


def named_in(value: Any, variables: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that are named anywhere in a value, the longest first."""
    names = {name for escape, name in _VARIABLE.findall(str(value)) if not escape}
    named = ((name, variables[name]) for name in names if variables.get(name))
    return dict(sorted(named, key=lambda pair: (-len(pair[1]), pair[0])))


def unexpanded(text: str, variables: Mapping[str, str]) -> str:
    """Put the names back where an error quotes a value. A very short one is no secret."""
    names = {value: name for name, value in variables.items() if len(value) >= _SHORTEST_SECRET}
    pattern = "|".join(map(re.escape, names))
    return re.sub(pattern, lambda found: f"${{{names[found[0]]}}}", text) if names else text
