"""Messages on a pipe between two of our processes: a length, and a pickle."""

import pickle
import struct
from collections.abc import Iterator
from io import BytesIO
from typing import Any, BinaryIO

from nitpicker.domain.archive.page import make_link
from nitpicker.domain.fetching.visits import Reading

_LENGTH = struct.Struct("<Q")


def framed(message: object) -> bytes:
    _Pickler(data := BytesIO(), pickle.HIGHEST_PROTOCOL).dump(message)
    return _LENGTH.pack(data.tell()) + data.getvalue()


def take_messages(received: bytearray) -> Iterator[Any]:
    """Remove the messages that have arrived whole."""
    while len(received) >= _LENGTH.size:
        end = _LENGTH.size + _LENGTH.unpack_from(received)[0]
        if len(received) < end:
            return
        message = pickle.loads(received[_LENGTH.size : end])
        del received[:end]
        yield message


def read_messages(pipe: BinaryIO) -> Iterator[Any]:
    while length := pipe.read(_LENGTH.size):
        yield pickle.loads(pipe.read(*_LENGTH.unpack(length)))


def _reduced(reading: Reading) -> tuple[Any, ...]:
    """Links travel as plain tuples. Named ones take a tenth of a crawl to pickle."""
    return _reading, (reading._replace(links=())[:], list(map(tuple, reading.links)))


def _reading(fields: tuple[Any, ...], links: list[tuple[Any, ...]]) -> Reading:
    return Reading(*fields)._replace(links=tuple(map(make_link, links)))


class _Pickler(pickle.Pickler):
    dispatch_table = {Reading: _reduced}
