"""What an archive remembers between runs, outside its `info` row."""

from dataclasses import asdict, dataclass, field

from nitpicker.domain.settings import RenderMode
from nitpicker.domain.storage import Notes

_KEY = "remembered"


@dataclass(slots=True, kw_only=True)
class Remembered:
    """An archive from the original has none of these until its first update."""

    starts: list[str] = field(default_factory=list)
    render: RenderMode | None = None
    ignore_selectors: list[str] = field(default_factory=list)
    twins: list[str] = field(default_factory=list)
    by_original: bool = True

    @classmethod
    def load(cls, notes: Notes) -> "Remembered":
        return cls(**(notes.get(_KEY) or {}))

    def save(self, notes: Notes) -> None:
        notes.set(_KEY, asdict(self))
