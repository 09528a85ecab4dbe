"""Bounds on what one run takes from the web and from an archive."""

from collections import Counter
from dataclasses import dataclass, fields

from nitpicker.domain.errors import UsageError
from nitpicker.domain.urls import path_of

MEGABYTE = 1024 * 1024


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Sizes are in megabytes and times in seconds. A limit lasts for one run."""

    max_body_size: float = 50
    timeout: float = 30
    max_wait: float = 120
    max_redirects: int = 20
    max_url_length: int = 8190
    max_sitemap_size: float = 100
    max_archive_size: float = 100_000
    max_pages: int = 1_000_000
    max_depth: int | None = None
    max_path_repeats: int = 5

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            may_be_zero = field.name in ("max_depth", "max_redirects", "max_wait")
            if value is not None and not (value >= 0 if may_be_zero else value > 0):
                bound = "0 or more" if may_be_zero else "more than 0"
                raise UsageError(f"--{field.name.replace('_', '-')} must be {bound}, not {value}")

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
