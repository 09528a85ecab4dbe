"""The FileHistory port, in memory."""

from collections.abc import Callable, Collection, Sequence

from nitpicker.adapters.memory.contents import MemoryTables
from nitpicker.domain.archive.file import File


class MemoryFiles:
    def __init__(self, contents: MemoryTables) -> None:
        self._files = contents.files

    def load(self, urls: Collection[str], run: int | None = None) -> dict[str, File]:
        return {
            url: self._files[url][max(runs)]
            for url in urls
            if (runs := [at for at in self._files.get(url, ()) if run is None or at <= run])
        }

    def save(self, run: int, files: Sequence[File]) -> None:
        for file in files:
            self._files[file.url] = self._files.get(file.url, {}) | {run: file}

    def loads(self) -> dict[str, Sequence[str]]:
        return {url: file.loads for url, file in self.load(self._files).items() if file.loads}

    def changed_since(self, run: int) -> list[str]:
        return [url for url, states in self._files.items() if max(states, default=0) > run]

    def forget(self, run: int, urls: Collection[str]) -> None:
        self.keep_only(lambda url, at: at != run or url not in urls)

    def keep_only(self, is_kept: Callable[[str, int], bool]) -> None:
        for url, states in self._files.items():
            self._files[url] = {at: file for at, file in states.items() if is_kept(url, at)}
