"""Reads the small files that a user names."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from w3lib.encoding import resolve_encoding

from nitpicker.domain.errors import NitpickerError, UsageError
from nitpicker.domain.extraction.parsing import decode
from nitpicker.domain.urls.url_lists import UrlList, parse_url_list

if TYPE_CHECKING:
    from nitpicker.domain.analysis.flags import AnalysisFlags

_DEFAULT_CONFIG = ".nitpickerrc.json"


def read_bytes(file: str | Path) -> bytes:
    try:
        return Path(file).read_bytes()
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", error)).lower()
        raise NitpickerError(f"cannot read {file}: {cause}") from None


def read_text(file: str | Path) -> str:
    return decode(None, read_bytes(file))[1]


def read_url_list(data: bytes, name: str, encoding: str | None, paths: bool) -> UrlList:
    if encoding and not resolve_encoding(encoding):
        raise UsageError(f"--encoding {encoding!r} is unknown; try utf-8, shift_jis or euc-jp")
    _, text = decode(encoding and f"text/plain; charset={encoding}", data)
    return parse_url_list(text, name, paths)


def read_analysis_config(
    flags: "AnalysisFlags", folder: Path = Path()
) -> tuple[dict[str, Any], Any]:
    """Read the file that the flags name, or else the folder's default one."""
    from nitpicker.domain.analysis.options import parse_config

    default = folder / _DEFAULT_CONFIG
    file = flags.config or (default if default.is_file() else None)
    return parse_config(read_bytes(file), str(file)) if file else ({}, {})
