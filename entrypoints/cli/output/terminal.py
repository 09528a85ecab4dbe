"""Writing to a terminal or a pipe. Crawled text never sends control codes or shows a password."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, Protocol

from nitpicker.domain.text.passwords import masked

# C0 and C1 controls, line separators, and the marks that reorder text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class ExitCode(IntEnum):
    """What the process tells its caller. The numbers are part of the manual."""

    FINISHED = 0
    COULD_NOT_FINISH = 1
    WRONG_USAGE = 2
    CONDITION_MET = 3
    INTERRUPTED = 130


def inert(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), masked(text))


def say(line: str = "") -> None:
    print(inert(line))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    for line in aligned(rows):
        print(line)


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    from rich.cells import cell_len

    cells = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell + " " * (n - cell_len(cell)) for cell, n in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


def complain(label: str, message: str) -> None:
    print(f"{label}: {inert(message)}", file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    is_utf8 = (sys.stdout.encoding or "utf-8").lower() == "utf-8"
    text = masked(json.dumps(value, ensure_ascii=not is_utf8))
    print(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


class HasJson(Protocol):
    """A result that `--json` can print."""

    def as_json(self) -> dict[str, Any]: ...


def say_json_lines(records: Iterable[HasJson]) -> None:
    for record in records:
        say_json(record.as_json())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
