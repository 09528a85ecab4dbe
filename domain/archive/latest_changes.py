"""The changes of an archive's latest update, in words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class LatestChange(NamedTuple):
    summary: str
    harmful: bool


class LatestChanges(NamedTuple):
    """A job keeps them, since finding the causes again would be most of the work of `status`.

    They hold only while `period` names the archive's latest runs.
    """

    period: str = ""
    by_language: Mapping[str, Sequence[LatestChange]] = {}
