"""Writing to a terminal or a pipe. Crawled text never gets to send control codes."""

import io
import json
import re
import sys
from enum import IntEnum
from typing import Any

# C0 and C1 controls, line separators, and the marks that reorder text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class ExitCode(IntEnum):
    FINISHED = 0
    COULD_NOT_FINISH = 1
    WRONG_USAGE = 2
    CONDITION_MET = 3
    INTERRUPTED = 130


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def inert(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(line: str = "") -> None:
    print(inert(line))


def complain(label: str, message: str) -> None:
    print(f"{label}: {inert(message)}", file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    is_utf8 = (sys.stdout.encoding or "utf-8").lower() == "utf-8"
    text = json.dumps(value, ensure_ascii=not is_utf8)
    print(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
