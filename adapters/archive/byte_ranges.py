"""Parts of files, so that a member is used where it lies instead of being unpacked."""

import io
from typing import BinaryIO, NamedTuple

_CHUNK = 1024 * 1024


class ByteRange(NamedTuple):
    """A stretch of an open file, which can be read or copied without the rest."""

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
