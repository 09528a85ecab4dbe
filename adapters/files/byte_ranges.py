"""Parts of files, so that a member is used where it lies instead of being unpacked."""

import io
from typing import BinaryIO, NamedTuple

_CHUNK = 1024 * 1024


class ByteRange(NamedTuple):
    file: BinaryIO
    start: int
    size: int

    @classmethod
    def whole(cls, file: BinaryIO) -> "ByteRange":
        return cls(file, 0, file.seek(0, io.SEEK_END))

    def part(self, start: int, size: int) -> "ByteRange":
        return ByteRange(self.file, self.start + start, max(0, min(size, self.size - start)))

    def read(self) -> bytes:
        self.file.seek(self.start)
        return self.file.read(self.size)

    def copy_to(self, output: BinaryIO) -> None:
        self.file.seek(self.start)
        left = self.size
        while left:
            chunk = self.file.read(min(left, _CHUNK))
            if not chunk:
                raise OSError("the file ended early")
            output.write(chunk)
            left -= len(chunk)


class Window(io.RawIOBase):
    """A range seen as a file of its own, which is what `zipfile` wants."""

    def __init__(self, view: ByteRange) -> None:
        self._view = view
        self._position = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._view.size)[whence]
        if position < 0:
            raise OSError("cannot seek before the start")
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def read(self, size: int = -1) -> bytes:
        data = self._view.part(self._position, self._view.size if size < 0 else size).read()
        self._position += len(data)
        return data
