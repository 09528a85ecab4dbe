"""A misspelt key would leave its setting at the default without a word."""

from collections.abc import Collection, Iterable

from nitpicker.domain.errors import UsageError
from nitpicker.domain.text.nearest import nearest


def refuse_unknown_keys(keys: Iterable[str], known: Collection[str], where: str) -> None:
    for key in keys:
        if key not in known:
            near = nearest(key, known)
            takes = f"it takes {', '.join(known) or 'none'}"
            advice = f"the nearest is {near!r}" if near else takes
            raise UsageError(f"{where} has the unknown key {key!r}; {advice}")


def refuse_unknown(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            near = nearest(name, known, least_percent=1)
            raise UsageError(
                f"there is no {kind} {name!r}" + (f"; the nearest is {near!r}" if near else "")
            )
