"""The LookRepository port, in memory."""

from collections.abc import Collection, Mapping, Sequence

from nitpicker.adapters.memory.contents import MemoryTables
from nitpicker.domain.archive.looks import Look, Sight


class MemoryLooks:
    def __init__(self, contents: MemoryTables) -> None:
        self._contents = contents

    def all(self) -> list[Look]:
        return [look for look, _ in self._contents.looks]

    def sight(self, look: Look) -> Sight | None:
        return next(sight for one, sight in self._contents.looks if one == look)

    def picture(self, digest: str) -> bytes:
        return self._contents.pictures.get(digest, b"")

    def add(self, looks: Sequence[tuple[Look, Sight]], pictures: Mapping[str, bytes]) -> None:
        self._contents.looks += looks
        self._contents.pictures |= pictures

    def keep_only(self, looks: Collection[Look]) -> None:
        contents = self._contents
        contents.looks = [pair for pair in contents.looks if pair[0] in looks]
        used = {look.picture.digest for look in self.all()}
        contents.pictures = {key: data for key, data in contents.pictures.items() if key in used}
