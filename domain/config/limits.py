"""Bounds on what one run takes from the web and from an archive."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Annotated, Any

from nitpicker.domain.config.flag import Flag
from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import path_of

MEGABYTE = 1024 * 1024


class _Default(int):
    """Tells a limit that was left alone from one that was set to the same number."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """The bounds of one run. Sizes are in megabytes and times in seconds."""

    max_pages: Annotated[int, Flag("Pages to read in full. Default 1,000,000.")] = _Default(
        1_000_000
    )
    max_depth: Annotated[
        int | None, Flag("Links to follow away from the start URL. Default: no limit.")
    ] = None
    timeout: Annotated[float, Flag("Seconds for one whole response. Default 30.")] = _Default(30)
    max_wait: Annotated[
        float, Flag("The longest Retry-After or Crawl-delay to wait for, in seconds. Default 120.")
    ] = _Default(120)
    max_redirects: Annotated[int, Flag("Hops in one chain. Default 20.")] = _Default(20)
    max_body_size: Annotated[float, Flag("Megabytes of one decoded page. Default 50.")] = _Default(
        50
    )
    max_sitemap_size: Annotated[float, Flag("Megabytes of one decoded sitemap. Default 100.")] = (
        _Default(100)
    )
    max_archive_size: Annotated[
        float, Flag("Megabytes that an archive may unpack to. Default 100,000.")
    ] = _Default(100_000)
    max_url_length: Annotated[int, Flag("Characters in a URL. Default 8,190.")] = _Default(8190)
    max_path_repeats: Annotated[
        int, Flag("Times that one segment may occur in a path. Default 5.")
    ] = _Default(5)

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            may_be_zero = field.name in ("max_depth", "max_redirects", "max_wait")
            if value is not None and not (value >= 0 if may_be_zero else value > 0):
                bound = "0 or more" if may_be_zero else "more than 0"
                raise UsageError(f"--{field.name.replace('_', '-')} must be {bound}, not {value}")

    def given(self) -> dict[str, Any]:
        """The limits that were set, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: value for name, value in values.items() if not isinstance(value, _Default | None)
        }

    def refusal(self, url: str) -> str | None:
        """Say why a URL is not to be requested, judging by its spelling alone."""
        if len(url) > self.max_url_length:
            return f"URL longer than {self.max_url_length} characters (--max-url-length)"
        segments = path_of(url).split("/")
        if len(segments) > self.max_path_repeats + 1:
            segment, count = Counter(filter(None, segments)).most_common(1)[0]
            if count > self.max_path_repeats:
                return f"crawler trap: the path repeats {segment!r} (--max-path-repeats)"
        return None


def in_bytes(megabytes: float) -> int:
    return int(min(megabytes * MEGABYTE, 2**62))
