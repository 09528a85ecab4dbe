"""What a form submits: the HTML standard's entry list, and the request body made of it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from math import floor
from typing import NamedTuple
from unicodedata import bidirectional
from urllib.parse import quote_plus

from w3lib.encoding import resolve_encoding

from nitpicker.domain.extraction.form_controls import Control, number_of, numbers
from nitpicker.domain.urls.legacy_queries import encoded

SUBMIT_BUTTONS = ("submit", "image")
_BUTTONS = (*SUBMIT_BUTTONS, "button", "reset")
_SPACE = " \t\n\f\r"
_SPACES = re.compile(f"[{_SPACE}]+")
_FLOAT = r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_MONTH, _TIME = r"\d{4,}-(?:0[1-9]|1[0-2])", r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,3})?)?"
_DATE = rf"{_MONTH}-(?:0[1-9]|[12]\d|3[01])"
# A value that does not fit its type is dropped.
_FORMATS = {
    "number": _FLOAT,
    "month": _MONTH,
    "date": _DATE,
    "week": r"\d{4,}-W(?:0[1-9]|[1-4]\d|5[0-3])",
    "time": _TIME,
    "datetime-local": f"{_DATE}[T ]{_TIME}",
    "color": r"#[0-9A-Fa-f]{6}",
}
_WITHOUT_DIRECTION = ("select", "checkbox", "radio", "file", "range", *_FORMATS)
_NEWLINE = re.compile(r"\r\n?|\n")
_CHARSETS = {
    "cp932": "Shift_JIS",
    "cp949": "EUC-KR",
    "cp874": "windows-874",
    "big5hkscs": "Big5",
    "gb18030": "gb18030",
    "iso2022_jp": "ISO-2022-JP",
}


class FormEntry(NamedTuple):
    """One name and value that a form submits."""

    name: str
    value: str
    is_file: bool = False  # a file input, in which no file is chosen


def entries_of(
    controls: Sequence[Control], submitter: Control | None, typed: Mapping[str, str], charset: str
) -> Iterator[FormEntry]:
    """Yield what a form submits.

    A `typed` value stands for all the controls of its name, even for disabled ones.
    """
    checked = {c.name: c for c in controls if c.kind == "radio" and "checked" in c.attributes}
    waiting = dict(typed)
    for control in controls:
        name, kind = control.name, control.kind
        if control is submitter and kind == "image":
            yield from (FormEntry(f"{name}.{axis}" if name else axis, "0") for axis in "xy")
            continue
        if name in typed:
            values = [waiting.pop(name)] if name in waiting else []
        elif not name or (control is not submitter and (control.is_disabled or kind in _BUTTONS)):
            continue
        elif kind == "hidden" and name.lower() == "_charset_":
            values = [charset]
        elif kind == "radio" and checked.get(name) is not control:
            continue
        else:
            values = _values(control)
        yield from (
            FormEntry(name, value, kind == "file" and name not in typed) for value in values
        )
        if values and (dirname := control.get("dirname")) and kind not in _WITHOUT_DIRECTION:
            yield FormEntry(dirname, _direction(control, values[0]))


def _values(control: Control) -> list[str]:
    value, has_value = control.get("value"), "value" in control.attributes
    match control.kind:
        case "select":
            return _selected(control)
        case "textarea":
            return [control.element.text()]
        case "checkbox" | "radio":
            return [value if has_value else "on"] if "checked" in control.attributes else []
        case "submit":
            return [value if has_value or control.element.tag == "button" else "Submit"]
        case "hidden":
            return [value]
        case "file":
            return [""]
        case "range":
            return [_in_range(control)]
    return [_sanitized(control, value)]


def _sanitized(control: Control, value: str) -> str:
    kind = control.kind
    if kind in _FORMATS:
        value = value if re.fullmatch(_FORMATS[kind], value, re.ASCII) else ""
        return (value.lower() or "#000000") if kind == "color" else value.replace(" ", "T")
    value = value.replace("\r", "").replace("\n", "")
    if kind == "email" and "multiple" in control.attributes:
        return ",".join(address.strip(_SPACE) for address in value.split(","))
    return value.strip(_SPACE) if kind in ("email", "url") else value


def _in_range(control: Control) -> str:
    def number(attribute: str, default: float) -> float:
        text = control.get(attribute)
        is_valid = re.fullmatch(_FLOAT, text, re.ASCII) and abs(float(text)) < 1e100
        return round(float(text), 15) if is_valid else default

    low = number("min", 0)
    high = max(low, number("max", 100))
    value = min(max(number("value", (low + high) / 2), low), high)
    if control.get("step").lower() != "any":
        step, base = max(number("step", 1), 0) or 1, number("min", number("value", 0))
        value = base + floor((value - base) / step + 0.5) * step
        value += step * ((value < low) - (value > high))
    return f"{value:.15g}"


def _selected(control: Control) -> list[str]:
    select = control.element
    options = select.css("option")
    disabled = numbers(select.css("option[disabled], optgroup[disabled] option"))
    chosen = [option for option in options if "selected" in option.attributes]
    if "multiple" not in control.attributes:
        is_drop_down = not re.match(r"\s*0*(?:[2-9]|[1-9]\d)", control.get("size"))
        usable = [option for option in options if number_of(option) not in disabled]
        chosen = chosen[-1:] or (usable[:1] if is_drop_down else [])
    return [
        option.attributes.get("value", _SPACES.sub(" ", option.text()).strip(_SPACE)) or ""
        for option in chosen
        if number_of(option) not in disabled
    ]


def _direction(control: Control, value: str) -> str:
    if control.direction != "auto":
        return "rtl" if control.direction == "rtl" else "ltr"
    strong = (kind for kind in map(bidirectional, value) if kind in ("L", "R", "AL"))
    return "ltr" if next(strong, "L") == "L" else "rtl"


def encoding_for(accept_charset: str, of_document: str) -> str:
    labels = accept_charset.replace(",", " ").split()
    encoding = next(filter(None, map(resolve_encoding, labels)), of_document)
    return "utf-8" if encoding.startswith("utf") else encoding


def charset_of(encoding: str) -> str:
    """Return the name that browsers have for one of Python's codecs."""
    name = encoding.upper().replace("_", "-").replace("ISO8859", "ISO-8859")
    return _CHARSETS.get(encoding) or name.replace("CP125", "windows-125")


def body_of(entries: Iterable[FormEntry], enctype: str, encoding: str) -> tuple[str, bytes]:
    """Return the content type and the body."""

    def written(text: str) -> bytes:
        return encoded(_NEWLINE.sub("\r\n", text), encoding)

    fields = [(written(name), written(value), is_file) for name, value, is_file in entries]
    match enctype.lower():
        case "multipart/form-data":
            parts = [_part(*field) for field in fields]
            boundary = sha256(b"".join(parts)).hexdigest()[:32]
            line = b"--" + boundary.encode()
            body = b"".join(b"%b\r\n%b\r\n" % (line, part) for part in parts) + line + b"--\r\n"
            return f"multipart/form-data; boundary={boundary}", body
        case "text/plain":
            return "text/plain", b"".join(b"%b=%b\r\n" % field[:2] for field in fields)
    query = "&".join(f"{_quoted(name)}={_quoted(value)}" for name, value, _ in fields)
    return "application/x-www-form-urlencoded", query.encode()


def _part(name: bytes, value: bytes, is_file: bool) -> bytes:
    name = name.replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")
    file = b'; filename=""\r\nContent-Type: application/octet-stream' if is_file else b""
    return b'Content-Disposition: form-data; name="%b"%b\r\n\r\n%b' % (name, file, value)


def _quoted(data: bytes) -> str:
    return quote_plus(data, safe="*").replace("~", "%7E")
