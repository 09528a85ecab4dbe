"""`${NAME}` in a site file stands for a variable of the environment."""

import re
from collections.abc import Mapping
from typing import Any

from nitpicker.domain.errors import UsageError

_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")


def expanded(value: Any, variables: Mapping[str, str], key: str = "") -> Any:
    """`$${NAME}` is the text `${NAME}`. An empty variable counts as unset, as a CI's secret is."""
    if isinstance(value, dict):
        return {k: expanded(v, variables, f"{key}.{k}" if key else k) for k, v in value.items()}
    if isinstance(value, list):
        return [expanded(item, variables, key) for item in value]

    def value_of(found: re.Match[str]) -> str:
        if not (found[1] or variables.get(found[2])):
            raise UsageError(f"{key} needs the variable {found[2]}, which is not set")
        return found[0][1:] if found[1] else variables[found[2]]

    return _VARIABLE.sub(value_of, value) if isinstance(value, str) else value
